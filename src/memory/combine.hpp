#pragma once

// What each Reduction does to numbers.

#include <cstddef>
#include <limits>
#include <span>
#include <type_traits>

#include <yoke/argument.hpp>

namespace yoke::detail {

template <class T>
T identity_of(Reduction op) {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_floating_point_v<T>) {
        if (op == Reduction::sum) return -T{0};  // Adding +0 would turn a -0 into +0.
        return op == Reduction::min ? Limits::infinity() : -Limits::infinity();
    } else {
        if (op == Reduction::min) return Limits::max();
        if (op == Reduction::max) return Limits::min();
        return op == Reduction::bit_and ? static_cast<T>(-1) : T{0};
    }
}

template <class T>
T combine(Reduction op, T old, T part) {
    if (op == Reduction::min) return part < old ? part : old;
    if (op == Reduction::max) return part > old ? part : old;
    if constexpr (std::is_floating_point_v<T>) {
        return old + part;
    } else {
        if (op == Reduction::bit_and) return old & part;
        if (op == Reduction::bit_or) return old | part;
        if (op == Reduction::bit_xor) return old ^ part;
        using Bits = std::make_unsigned_t<T>;  // Wraps, as an atomic does.
        return static_cast<T>(static_cast<Bits>(old) + static_cast<Bits>(part));
    }
}

/// What to combine with, in place of a total that has `old` in it, so that this counts only once.
template <class T>
T without(Reduction op, T total, T old) {
    if constexpr (std::is_floating_point_v<T>) {
        return op == Reduction::sum ? total - old : total;
    } else {
        if (op == Reduction::bit_xor) return total ^ old;
        using Bits = std::make_unsigned_t<T>;
        return op == Reduction::sum
                   ? static_cast<T>(static_cast<Bits>(total) - static_cast<Bits>(old))
                   : total;
    }
}

/// Pairwise, so that a long sum loses little. There must be at least one value.
template <class T>
T combine_all(Reduction op, std::span<const T> values) {
    if (values.size() == 1) return values[0];
    const std::size_t half = values.size() / 2;
    return combine(op, combine_all(op, values.first(half)), combine_all(op, values.subspan(half)));
}

}  // namespace yoke::detail
