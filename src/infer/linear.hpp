#pragma once

#include <cstdint>

#include <yoke/detail/inline_vector.hpp>

#include "plan/footprint.hpp"

namespace yoke::detail {

/// An integer of which only some facts are known. The first three are the global ids.
using Atom = std::uint32_t;

/// [low, high].
struct Span {
    Wide low = 0;
    Wide high = 0;

    [[nodiscard]] bool is_point() const { return low == high; }
    [[nodiscard]] bool within(Span other) const { return low >= other.low && high <= other.high; }
    friend bool operator==(const Span&, const Span&) = default;
};

/// A constant plus a multiple of each of some atoms.
struct Linear {
    struct Term {
        Atom atom;
        Wide factor;
        friend bool operator==(const Term&, const Term&) = default;
    };

    Linear(Wide value = 0) : constant(value) {}
    static Linear of(Atom atom);

    [[nodiscard]] Wide factor(Atom atom) const;
    /// What divides every factor; zero if there is none.
    [[nodiscard]] Wide common_factor() const;
    /// The same modulo 2^bits, with its numbers as small as that allows.
    [[nodiscard]] Linear wrapped(unsigned bits) const;

    /// This plus a multiple of another.
    [[nodiscard]] Linear plus(const Linear& other, Wide times) const;

    friend Linear operator+(const Linear& a, const Linear& b) { return a.plus(b, 1); }
    friend Linear operator-(const Linear& a, const Linear& b) { return a.plus(b, -1); }
    friend Linear operator*(Linear a, Wide by);
    friend bool operator==(const Linear&, const Linear&) = default;

    Wide constant;
    InlineVector<Term, 3> terms;  ///< By atom, with no zero factor.
};

/// `by` is positive.
[[nodiscard]] constexpr Wide floor_divide(Wide value, Wide by) {
    if (by == 1) return value;
    return value / by - (value % by < 0 ? 1 : 0);
}

[[nodiscard]] constexpr Wide greatest_divisor(Wide a, Wide b) {
    return b == 0 ? absolute(a) : greatest_divisor(b, a % b);
}

[[nodiscard]] constexpr Wide power_of_two(unsigned exponent) {
    return Wide{1} << exponent;
}

}  // namespace yoke::detail
