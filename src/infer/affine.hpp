#pragma once

#include <array>
#include <limits>

namespace yoke::detail {

/// [low, high], of real numbers.
struct RealSpan {
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();

    [[nodiscard]] double width() const { return high - low; }
    [[nodiscard]] double middle() const { return low + width() / 2; }
    [[nodiscard]] double magnitude() const;
    [[nodiscard]] RealSpan widened(double by) const { return {low - by, high + by}; }
    [[nodiscard]] RealSpan overlap(RealSpan other) const;

    friend RealSpan operator+(RealSpan a, RealSpan b) { return {a.low + b.low, a.high + b.high}; }
    friend RealSpan operator*(RealSpan a, RealSpan b);
    friend RealSpan operator*(RealSpan a, double by) { return a * RealSpan{by, by}; }
};

/// More than all the errors of arithmetic on an Affine's own doubles.
inline constexpr double pixel_tolerance = 0x1p-8;

/// What is known of a float: it is a multiple of each global id plus something in `offset`, and it
/// is in `range`. By default nothing is known, and it may be a NaN.
struct Affine {
    /// Doubles stay exact to far under a pixel while no term is larger.
    static constexpr double max_magnitude = 0x1p40;

    std::array<double, 3> slopes{};
    RealSpan offset{};
    RealSpan range{};

    [[nodiscard]] static Affine within(RealSpan span) { return {{}, span, span}; }
    [[nodiscard]] bool is_known() const { return range.magnitude() <= max_magnitude; }
};

/// Exact arithmetic on values that are known, for the items whose ids are in some ranges. A result
/// covers every value that the operation can give, and may be unknown.
class AffineArithmetic {
public:
    explicit AffineArithmetic(const std::array<RealSpan, 3>& ids) : ids_(ids) {}

    /// With the range that its other parts allow.
    [[nodiscard]] Affine narrowed(Affine value) const;

    [[nodiscard]] Affine add(const Affine& a, const Affine& b) const;
    [[nodiscard]] Affine scale(const Affine& a, double by) const;
    [[nodiscard]] Affine multiply(const Affine& a, const Affine& b) const;
    [[nodiscard]] Affine divide(const Affine& a, const Affine& b) const;
    [[nodiscard]] Affine max(const Affine& a, const Affine& b) const;
    [[nodiscard]] Affine either(const Affine& a, const Affine& b) const;

    /// With the error that a device may make in the last operation.
    [[nodiscard]] Affine as_computed(const Affine& value) const;

private:
    std::array<RealSpan, 3> ids_;
};

}  // namespace yoke::detail
