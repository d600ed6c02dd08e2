#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace yoke::fl::detail {

/// An FL number: nine decimal places, and a magnitude up to about 9.2 * 10^9. Results are rounded
/// to the nearest; what would overflow, or divide by zero, gives nothing.
class Decimal {
public:
    constexpr Decimal() = default;
    /// It must be in range.
    static constexpr Decimal of(std::int64_t whole) { return Decimal(whole * one); }

    /// Whether the word is spelt as a literal, even one that is too large.
    [[nodiscard]] static bool is_literal(std::string_view word);
    [[nodiscard]] static std::optional<Decimal> parse(std::string_view word);

    [[nodiscard]] std::optional<Decimal> plus(Decimal other) const;
    [[nodiscard]] std::optional<Decimal> minus(Decimal other) const;
    [[nodiscard]] std::optional<Decimal> times(Decimal other) const;
    [[nodiscard]] std::optional<Decimal> over(Decimal other) const;

    [[nodiscard]] std::int64_t truncated() const { return billionths_ / one; }
    /// Ties go to even.
    [[nodiscard]] std::int64_t rounded() const;
    /// The nearest.
    [[nodiscard]] float to_float() const;
    [[nodiscard]] double to_double() const;
    /// With no trailing zeros.
    [[nodiscard]] std::string text() const;

    friend auto operator<=>(Decimal, Decimal) = default;

private:
    static constexpr std::int64_t one = 1'000'000'000;
    constexpr explicit Decimal(std::int64_t billionths) : billionths_(billionths) {}
    template <class Integer>
    static std::optional<Decimal> checked(Integer billionths);

    std::int64_t billionths_ = 0;
};

}  // namespace yoke::fl::detail
