#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>

#include "fl/run/instance.hpp"

namespace yoke::fl::detail {

/// Thrown where a dry run reads an element that only a real run can know.
struct UnknownElement : std::exception {};

/// The numbers that one instruction sees, and what it does to them. Faults throw ScriptError at the
/// operand that has them.
class Scope {
public:
    Scope(Instance& instance, std::size_t function, const Instruction& instruction)
        : instance_(&instance), function_(function), instruction_(&instruction) {}

    [[nodiscard]] Instance& instance() const { return *instance_; }

    [[nodiscard]] Decimal number(const Operand& operand) const;
    /// Nothing for a variable that is not defined.
    [[nodiscard]] std::optional<Decimal> number_if_any(const Operand& operand) const;
    [[nodiscard]] std::uint8_t channel(const Operand& operand, Decimal value) const;

    // The instructions of these names.
    [[nodiscard]] bool branches() const;
    void define() const;
    void update() const;
    void arrset() const;
    [[nodiscard]] std::string print() const;

    [[noreturn]] void fail(const Operand& operand, std::string message) const;

private:
    [[nodiscard]] std::size_t checked_index(const Operand& array, const Operand& where,
                                            Decimal index) const;
    [[nodiscard]] std::uint8_t element(const Operand& operand, Decimal index) const;

    Instance* instance_;
    std::size_t function_;
    const Instruction* instruction_;
};

}  // namespace yoke::fl::detail
