#pragma once

// Straight-line programs whose values are ranges of integers.

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "infer/argument_bounds.hpp"
#include "infer/int_range.hpp"
#include "plan/grid.hpp"

namespace yoke::detail::bounds {

/// The operands are called a, b and c. A range also serves as a truth: false is the empty one.
enum class Code : std::uint8_t {
    constant,

    // Inputs, whose operands are plain numbers. For the first five, a is a dimension.
    ids,
    global_offset,
    global_size,
    local_size,
    num_groups,
    work_dim,
    value,       ///< The signed `bits` at byte b of argument a.
    array_size,  ///< Of argument a.
    // Of argument a's declaration, and for dimension b. With none, they allow anything.
    id_step,
    group_step,
    writable,     ///< From the first byte to past the last.
    readable,     ///< Likewise.
    overwritten,  ///< A truth.

    // The functions of int_range.hpp.
    wrap,
    power,
    add,
    intersect,
    hull,
    exclude,
    divide,
    divide_down,
    remainder,
    bit_and,
    align,
    bit_or,
    bit_xor,
    iterations,

    outside,  ///< Whether a has a value that is not from 0 to b.
    if_any,   ///< a, or nothing if b is empty.
    if_none,  ///< a, or nothing unless b is empty.
    if_many,  ///< a, or nothing unless b has several values.

    if_within,     ///< a if b is within c, else anything.
    up_to,         ///< From b to a.high + c.
    from,          ///< From a.low + c to b.
    multiply_add,  ///< a * b + c.
    solve,
};

/// The number of a value in a graph, or of a register in a program.
using Slot = std::uint32_t;

struct Instruction {
    Code code = Code::constant;
    std::uint8_t bits = 64;
    bool is_signed = true;
    std::array<Slot, 3> operands{};

    // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparison with 0 that this implies.
    friend auto operator<=>(const Instruction&, const Instruction&) = default;
};

/// What a program reads.
struct Inputs {
    const Grid& grid;
    const Piece& items;  ///< Not empty, and below 2^63.
    std::span<const ArgumentBounds> arguments;
};

class RangeProgram {
public:
    static constexpr std::size_t max_outputs = 4;
    using Outputs = std::array<IntRange, max_outputs>;

    /// One that has been given no instructions knows nothing: each output is `all`.
    [[nodiscard]] Outputs run(const Inputs& inputs) const;

private:
    friend class RangeGraph;

    /// They are on the stack.
    static constexpr std::size_t max_registers = 1024;

    struct Step {
        Instruction instruction;
        Slot result;
    };

    std::vector<IntRange> constants_{all};  ///< The first registers.
    std::vector<Step> steps_;
    std::array<Slot, max_outputs> outputs_{};
};

/// Builds programs. It folds constants, and makes each value only once.
class RangeGraph {
public:
    RangeGraph();

    Slot constant(IntRange range);
    Slot emit(const Instruction& instruction);
    Slot emit(Code code, Slot a, Slot b = 0, Slot c = 0) {
        return emit({.code = code, .operands = {a, b, c}});
    }

    /// Null unless the value is a constant.
    [[nodiscard]] const IntRange* known(Slot slot) const;

    /// The instructions that some values need. It knows nothing if they need too many registers.
    [[nodiscard]] RangeProgram program(std::span<const Slot> outputs) const;

private:
    [[nodiscard]] std::optional<Slot> simplify(const Instruction& instruction);

    std::vector<Instruction> values_;  ///< A constant's first operand is its place in constants_.
    std::vector<IntRange> constants_;
    std::map<Instruction, Slot> slots_;
    std::map<IntRange, Slot> constant_slots_;
};

}  // namespace yoke::detail::bounds
