#pragma once

// Interval arithmetic on 64-bit integers. Each function gives a range that holds its result for
// any values of its operands. Arithmetic wraps, so a range that would overflow is `all`.

#include <algorithm>
#include <bit>
#include <compare>
#include <cstdint>
#include <limits>

namespace yoke::detail::bounds {

/// [low, high]. It has no default, so that an array of them costs nothing to make.
struct IntRange {
    std::int64_t low;
    std::int64_t high;

    [[nodiscard]] constexpr bool empty() const { return high < low; }
    [[nodiscard]] constexpr bool is_point() const { return low == high; }
    [[nodiscard]] constexpr bool within(IntRange other) const {
        return empty() || (other.low <= low && high <= other.high);
    }

    // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparison with 0 that this implies.
    friend constexpr auto operator<=>(const IntRange&, const IntRange&) = default;
};

inline constexpr IntRange all{std::numeric_limits<std::int64_t>::min(),
                              std::numeric_limits<std::int64_t>::max()};
inline constexpr IntRange none{1, 0};
/// No launch could run more iterations of a loop.
inline constexpr IntRange any_iteration{0, std::int64_t{1} << 62};

constexpr IntRange point(std::int64_t value) {
    return {value, value};
}

/// The values of a type. Those of `ulong` from 2^63 up are kept as negative numbers.
constexpr IntRange type_range(unsigned bits, bool is_signed) {
    if (bits == 64) return all;
    const std::int64_t half = std::int64_t{1} << (bits - 1);
    return is_signed ? IntRange{-half, half - 1} : IntRange{0, half - 1 + half};
}

/// The values of a type in which a comparison is followed. Sums of a few of them do not overflow.
constexpr IntRange usable(unsigned bits, bool is_signed) {
    constexpr std::int64_t limit = std::int64_t{1} << 60;
    return bits <= 60 ? type_range(bits, is_signed) : IntRange{is_signed ? -limit : 0, limit};
}

constexpr std::int64_t wrap(std::int64_t value, unsigned bits, bool is_signed) {
    const std::uint64_t top = static_cast<std::uint64_t>(value) << (64 - bits);
    return is_signed ? static_cast<std::int64_t>(top) >> (64 - bits)
                     : static_cast<std::int64_t>(top >> (64 - bits));
}

constexpr IntRange wrap(IntRange a, unsigned bits, bool is_signed) {
    const IntRange type = type_range(bits, is_signed);
    if (a.within(type)) return a;
    const IntRange ends{wrap(a.low, bits, is_signed), wrap(a.high, bits, is_signed)};
    const auto width = static_cast<std::uint64_t>(a.high) - static_cast<std::uint64_t>(a.low);
    return width >> bits == 0 && !ends.empty() ? ends : type;
}

constexpr IntRange intersect(IntRange a, IntRange b) {
    return {std::max(a.low, b.low), std::min(a.high, b.high)};
}

constexpr IntRange hull(IntRange a, IntRange b) {
    if (a.empty()) return b;
    return b.empty() ? a : IntRange{std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// `a` without `b`, where that is one value at an end.
constexpr IntRange exclude(IntRange a, IntRange b) {
    if (!b.is_point() || a.empty()) return a;
    if (a == b) return none;
    return {a.low == b.low ? a.low + 1 : a.low, a.high == b.low ? a.high - 1 : a.high};
}

constexpr IntRange add(IntRange a, IntRange b) {
    if (a.empty() || b.empty()) return none;
    const bool overflows = __builtin_add_overflow(a.low, b.low, &a.low) ||
                           __builtin_add_overflow(a.high, b.high, &a.high);
    return overflows ? all : a;
}

constexpr IntRange scale(std::int64_t factor, IntRange a) {
    if (a.empty()) return none;
    if (__builtin_mul_overflow(factor, a.low, &a.low) ||
        __builtin_mul_overflow(factor, a.high, &a.high)) {
        return all;
    }
    return factor < 0 ? IntRange{a.high, a.low} : a;
}

constexpr IntRange multiply(IntRange a, IntRange b) {
    if (a.is_point()) return scale(a.low, b);
    return a.empty() ? none : hull(scale(a.low, b), scale(a.high, b));
}

/// `by` is positive.
constexpr std::int64_t round_down(std::int64_t value, std::int64_t by) {
    return value / by - (value % by < 0 ? 1 : 0);
}

/// The values of `x` whose product with `factor` is in `target`.
constexpr IntRange solve(IntRange x, IntRange factor, IntRange target) {
    if (!factor.is_point() || factor.low == all.low) return x;
    const IntRange product = scale(factor.low, x);
    if (product.low == all.low || product.within(target)) return x;
    IntRange kept = intersect(product, target);
    if (kept.empty()) return none;
    if (factor.low < 0) kept = {-kept.high, -kept.low};
    const std::int64_t by = factor.low < 0 ? -factor.low : factor.low;
    return by == 1 ? kept : IntRange{-round_down(-kept.low, by), round_down(kept.high, by)};
}

/// Rounded towards zero.
constexpr IntRange divide(IntRange a, IntRange by, bool is_signed) {
    if (a.empty() || by.empty()) return none;
    if (by.low <= 0 || (!is_signed && a.low < 0)) return all;
    return {a.low / (a.low < 0 ? by.low : by.high), a.high / (a.high < 0 ? by.high : by.low)};
}

constexpr IntRange divide_down(IntRange a, IntRange by) {
    if (a.empty() || by.empty()) return none;
    if (by.low <= 0) return all;
    return {round_down(a.low, a.low < 0 ? by.low : by.high),
            round_down(a.high, a.high < 0 ? by.high : by.low)};
}

constexpr IntRange remainder(IntRange a, IntRange by, bool is_signed) {
    if (a.empty() || by.empty()) return none;
    if (by.low <= 0) return all;
    if (!is_signed && a.low < 0) return {0, by.high - 1};
    if (by.is_point() && a.low / by.low == a.high / by.low)
        return {a.low % by.low, a.high % by.low};
    return intersect(hull(a, point(0)), {1 - by.high, by.high - 1});
}

/// 2 to the power of `a`.
constexpr IntRange power(IntRange a) {
    if (a.empty()) return none;
    if (!a.within({0, 62})) return all;
    return {std::int64_t{1} << a.low, std::int64_t{1} << a.high};
}

/// A value that is not negative, with every bit below its highest set too.
constexpr std::int64_t fill_bits(std::int64_t value) {
    const auto width = std::bit_width(static_cast<std::uint64_t>(value));
    return static_cast<std::int64_t>((std::uint64_t{1} << width) - 1);
}

constexpr IntRange mask_bits(IntRange a, std::int64_t mask) {
    const auto is_low_bits = [](std::int64_t bits) { return bits >= 0 && fill_bits(bits) == bits; };
    const bool in_one_block = (a.low & ~mask) == (a.high & ~mask);
    if (a.is_point() || is_low_bits(~mask) || (is_low_bits(mask) && in_one_block))
        return {a.low & mask, a.high & mask};
    if (a.low >= 0) return {0, (a.high | fill_bits(a.high & ~mask)) & mask};
    return mask >= 0 ? IntRange{0, mask} : all;
}

constexpr IntRange bit_and(IntRange a, IntRange b) {
    if (a.empty() || b.empty()) return none;
    if (b.is_point()) return mask_bits(a, b.low);
    if (a.is_point()) return mask_bits(b, a.low);
    const auto limit = [](IntRange by) { return by.low >= 0 ? IntRange{0, by.high} : all; };
    return intersect(limit(a), limit(b));
}

/// `a` without the values at its ends that have a bit below the lowest of `mask`.
constexpr IntRange align(IntRange a, IntRange mask) {
    if (!mask.is_point() || mask.low <= 0 || a.empty() || !a.within({0, mask.low})) return a;
    const std::int64_t below = (mask.low & -mask.low) - 1;
    return {(a.low + below) & ~below, a.high & ~below};
}

/// For `|` and `^`: only the bits that the smaller operand can have are unknown.
constexpr IntRange change_low_bits(IntRange a, IntRange b) {
    if (a.empty() || b.empty()) return none;
    if (b.low < 0 || (a.low >= 0 && a.high < b.high)) std::swap(a, b);
    if (b.low < 0) return all;
    const std::int64_t bits = fill_bits(b.high);
    return {a.low & ~bits, std::min(a.high | bits, add(a, b).high)};
}

constexpr IntRange bit_or(IntRange a, IntRange b) {
    return a.is_point() && b.is_point() ? point(a.low | b.low) : change_low_bits(a, b);
}

constexpr IntRange bit_xor(IntRange a, IntRange b) {
    return a.is_point() && b.is_point() ? point(a.low ^ b.low) : change_low_bits(a, b);
}

/// The iterations t, from 0, up to the first in which `start + step * t` is surely negative.
constexpr IntRange iterations(IntRange start, IntRange step) {
    if (start.empty() || step.empty() || start.high < 0) return point(0);
    if (step.high >= 0 || step.high == all.low || start.high >= any_iteration.high) return all;
    return {0, (step.high == -1 ? start.high : start.high / -step.high) + 1};
}

}  // namespace yoke::detail::bounds
