#pragma once

// How traced values tell the library what is done to them. Nothing here is for programs to use.

#include <cstddef>
#include <cstdint>

#include <yoke/element.hpp>

namespace yoke::detail {

/// One record of the tape that this thread is writing.
enum class Ref : std::uint64_t { none };

/// What a record is, with its operands and its `detail`.
enum class Action : std::uint8_t {
    // Places in memory.
    element,    ///< The item's own, of argument `number`.
    argument,   ///< All of argument `number`.
    field,      ///< a's field `number`. The detail is a's Layout.
    component,  ///< Of the vector a.
    byte,       ///< Of the variable a.
    promoted,   ///< The enum a, which is read as another type than it is stored as.
    item,       ///< a[b]. A table's size is c, and a fixed array's Layout is the detail.
    // Values, which become variables if they are stored to.
    constant,  ///< It is compiled in, unless it has been seen to change.
    size,      ///< A constant that is never compiled in.
    index,
    array,    ///< A new fixed array. The detail is its Layout.
    zeros,    ///< A new struct of zeros. The detail is its Layout.
    gaps,     ///< A new struct with a copy of a's undescribed bytes. The detail is its Layout.
    mark,     ///< Where the right operand of && or || starts.
    convert,  ///< Also a copy.
    unary,    ///< The detail is the operator's or the function's name.
    binary,
    call,
    select,
    // Statements.
    store,  ///< a = b. If the detail is a Layout, only its undescribed bytes are stored.
    result,
    if_,
    else_,
    loop,
    and_,  ///< A branch on a, for a right operand that has statements.
    or_,   ///< The same on !a.
    exit_unless,
    end,
};

/// In a record, the type of a truth value, and of what is no number.
inline constexpr Scalar boolean = Scalar::opaque;

// These throw ArgumentError if no lambda is being traced, or an operand is of another trace.

Ref record(Action op, Scalar type, Ref a = {}, Ref b = {}, Ref c = {},
           const void* detail = nullptr);
Ref record_place(Action op, Scalar type, Ref parent, std::size_t number,
                 const void* detail = nullptr);
Ref record_constant(Action op, Scalar type, std::uint64_t bits);

/// Memory that lasts as long as the trace, aligned for a Ref.
[[nodiscard]] void* keep_for_trace(std::size_t bytes);

/// Records a branch or a loop, whose contents are what `body(context)` records.
void record_block(Action op, Ref condition, void (*body)(void*), void* context);

/// Starts the right operand of && or ||, and gives its mark. `left` is a new truth value.
Ref record_left_operand(Ref left);

/// Ends it, and gives the result. `op` is Action::and_ or Action::or_.
Ref record_logical(Action op, Ref mark, Ref right);

/// The same for a plain left operand, which leaves no mark. Throws ArgumentError if that decides
/// the result, and the right operand may have had effects.
Ref record_plain_logical(Action op, bool left, Ref right);

}  // namespace yoke::detail
