#pragma once

// Small questions about the IR that clang makes of OpenCL C.

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include "builtin.hpp"

namespace yoke::analyser {

/// SPIR's address spaces.
inline constexpr unsigned global_space = 1;
inline constexpr unsigned constant_space = 2;

struct Place {
    std::string file;
    std::uint32_t line = 0;
};

[[nodiscard]] Place place_of(const llvm::Function& function);
/// An instruction that has no line of its own gets its function's.
[[nodiscard]] Place place_of(const llvm::Instruction& instruction);

/// The analysis of a kernel cannot go on. The message is "file:line: why".
class Unsupported : public std::runtime_error {
public:
    Unsupported(const Place& place, const std::string& why);
};

/// The built-in that a value is a call of, if any. A function with a body is the user's own.
[[nodiscard]] std::optional<Builtin> called_builtin(const llvm::Value& value);

/// How many coordinates a kernel's image parameter has. 0 for any other value.
[[nodiscard]] unsigned image_axes(const llvm::Value& value);
[[nodiscard]] bool is_sampler_parameter(const llvm::Value& value);

/// 1 for a scalar.
[[nodiscard]] unsigned lane_count(const llvm::Type& type);

/// The width of a node for one lane of a type, or 0 if there can be none. A pointer's node is its
/// offset in bytes from the start of whatever it points into.
[[nodiscard]] unsigned node_bits(const llvm::Type& type);

/// A scalar, or one element of a vector.
struct Lane {
    const llvm::Value* value = nullptr;
    unsigned index = 0;

    /// The same lane of an instruction's operand. A scalar operand stands for every lane.
    [[nodiscard]] Lane operand(unsigned number) const;
    /// Where the lane was before any shuffles, insertions and extractions moved it here.
    [[nodiscard]] Lane source() const;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads a defaulted <=>.
    friend auto operator<=>(const Lane&, const Lane&) = default;
};

}  // namespace yoke::analyser
