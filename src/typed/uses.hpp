#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "typed/recorder.hpp"

namespace yoke::detail {

/// What a tape does with each of its records, and with each of its call's arguments.
class TapeUses {
public:
    /// Throws ArgumentError if a value is used outside the branch or the loop that made it.
    TapeUses(const Tape& tape, std::span<const Operand> operands);

    [[nodiscard]] bool is_used(std::uint32_t value) const { return values_[value].uses > 0; }
    [[nodiscard]] bool is_assigned(std::uint32_t value) const { return values_[value].assigned; }

    /// Whether a value is written out where it is used.
    [[nodiscard]] bool is_inline(std::uint32_t value) const { return values_[value].is_inline; }

    /// Whether a place is read ahead of the `&&`, `||` or select() that may guard its indices. They
    /// are then variables, and the read must test them itself.
    [[nodiscard]] bool needs_bounds_check(std::uint32_t place) const {
        return values_[place].is_speculative;
    }

    [[nodiscard]] bool writes(std::size_t operand) const {
        return !operands_[operand].stores.empty();
    }
    /// Whether every item sets all of its element, and none reads it.
    [[nodiscard]] bool overwrites(std::size_t operand) const {
        return operands_[operand].overwritten;
    }

private:
    struct Value {
        std::uint32_t statements_before = 0;
        std::uint32_t block_end = 0;
        std::uint32_t uses = 0;
        std::uint32_t user = 0;
        std::uint32_t nesting = 0;  ///< Of the expression that it is written out in.
        bool assigned = false;
        bool is_inline = false;
        bool is_conditional = false;  ///< It goes into an operand that a condition may discard.
        bool is_speculative = false;  ///< And it is computed before that condition is tested.
    };
    struct OperandUse {
        bool read = false;
        bool overwritten = false;
        std::vector<std::uint32_t> stores;
    };

    void mark_blocks();
    void use(std::uint32_t used, std::uint32_t user, bool is_target);
    void read(std::uint32_t operand, std::uint32_t user, bool is_discardable);
    [[nodiscard]] std::uint32_t root_of(std::uint32_t place) const;
    [[nodiscard]] bool covers(const OperandUse& use, const Layout& layout) const;

    std::span<const Tape::Record> records_;
    std::vector<Value> values_;
    std::vector<OperandUse> operands_;
};

}  // namespace yoke::detail
