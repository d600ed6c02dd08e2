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
    item,       ///< a[b].
    // Values, which become variables if they are stored to.
    constant,  ///< It is compiled in, unless it has been seen to change.
    size,      ///< A constant that is never compiled in.
    index,
    array,    ///< A new fixed array. The detail is its Layout.
    convert,  ///< Also a copy.
    unary,    ///< The detail is the operator's or the function's name.
    binary,
    call,
    select,
    // Statements.
    store,  ///< a = b.
    result,
    if_,
    else_,
    loop,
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

}  // namespace yoke::detail
