#include "infer/affine.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::detail {
namespace {

/// Four units in a float's last place. OpenCL allows a division 2.5.
constexpr double relative_float_error = 0x1p-21;
/// A device may take what is smaller for zero.
constexpr double min_normal_float = 0x1p-126;

Affine narrower(const Affine& a, const Affine& b) {
    if (!b.is_known()) return a;
    return a.is_known() && a.offset.width() <= b.offset.width() ? a : b;
}

}  // namespace

double RealSpan::magnitude() const {
    return std::max(std::abs(low), std::abs(high));
}

RealSpan RealSpan::overlap(RealSpan other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
}

RealSpan operator*(RealSpan a, RealSpan b) {
    const auto [low, high] =
        std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    return {low, high};
}

Affine AffineArithmetic::narrowed(Affine value) const {
    if (!(value.offset.magnitude() <= Affine::max_magnitude)) return {};
    RealSpan sum = value.offset;
    for (std::size_t d = 0; d < 3; ++d) {
        const RealSpan term = ids_[d] * value.slopes[d];
        if (!(term.magnitude() <= Affine::max_magnitude)) return {};
        sum = sum + term;
    }
    // The two can miss each other by a rounding error.
    const RealSpan both = value.range.overlap(sum);
    value.range = {std::min(both.low, both.high), std::max(both.low, both.high)};
    return value.range.width() < value.offset.width() ? Affine::within(value.range) : value;
}

Affine AffineArithmetic::add(const Affine& a, const Affine& b) const {
    Affine sum{{}, a.offset + b.offset, a.range + b.range};
    for (std::size_t d = 0; d < 3; ++d) sum.slopes[d] = a.slopes[d] + b.slopes[d];
    return narrowed(sum);
}

Affine AffineArithmetic::scale(const Affine& a, double by) const {
    if (!a.is_known()) return {};
    Affine product{a.slopes, a.offset * by, a.range * by};
    for (double& slope : product.slopes) slope *= by;
    return narrowed(product);
}

/// One factor is taken for a constant, give or take the rest of its range.
Affine AffineArithmetic::multiply(const Affine& a, const Affine& b) const {
    const auto following = [&](const Affine& moving, RealSpan factor) {
        Affine product = scale(moving, factor.middle());
        product.offset = product.offset.widened(moving.range.magnitude() * factor.width() / 2);
        product.range = moving.range * factor;
        return narrowed(product);
    };
    return narrower(following(a, b.range), following(b, a.range));
}

Affine AffineArithmetic::divide(const Affine& a, const Affine& b) const {
    if (b.range.low < min_normal_float && b.range.high > -min_normal_float) return {};
    return multiply(a, Affine::within({1 / b.range.high, 1 / b.range.low}));
}

/// It is one operand, plus as much as the other may exceed that.
Affine AffineArithmetic::max(const Affine& a, const Affine& b) const {
    const auto following = [&](const Affine& one, const Affine& other) {
        const RealSpan gap = add(other, scale(one, -1)).range;
        return narrowed(
            {one.slopes,
             one.offset + RealSpan{std::max(gap.low, 0.0), std::max(gap.high, 0.0)},
             {std::max(a.range.low, b.range.low), std::max(a.range.high, b.range.high)}});
    };
    return narrower(following(a, b), following(b, a));
}

Affine AffineArithmetic::either(const Affine& a, const Affine& b) const {
    const RealSpan gap = add(b, scale(a, -1)).range;
    return narrowed({a.slopes,
                     a.offset + RealSpan{std::min(gap.low, 0.0), std::max(gap.high, 0.0)},
                     {std::min(a.range.low, b.range.low), std::max(a.range.high, b.range.high)}});
}

Affine AffineArithmetic::as_computed(const Affine& value) const {
    if (!value.is_known()) return {};
    const double error = value.range.magnitude() * relative_float_error + min_normal_float;
    return narrowed({value.slopes, value.offset.widened(error), value.range.widened(error)});
}

}  // namespace yoke::detail
