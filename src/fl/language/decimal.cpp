#include "fl/language/decimal.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <limits>

namespace yoke::fl::detail {
namespace {

using Wide = __int128_t;

constexpr std::size_t places = 9;
constexpr Wide largest = std::numeric_limits<std::int64_t>::max();

Wide magnitude(Wide value) {
    return value < 0 ? -value : value;
}

/// Ties go to even.
Wide nearest_quotient(Wide dividend, Wide divisor) {
    Wide quotient = magnitude(dividend) / magnitude(divisor);
    const Wide twice_rest = 2 * (magnitude(dividend) % magnitude(divisor));
    if (twice_rest + quotient % 2 > magnitude(divisor)) ++quotient;
    return (dividend < 0) == (divisor < 0) ? quotient : -quotient;
}

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/// Through text, since a division would round twice.
template <class Real>
Real nearest_real(std::int64_t billionths) {
    constexpr std::string_view exponent = "e-9";
    std::array<char, 32> text{};
    char* end = std::to_chars(text.data(), text.data() + 24, billionths).ptr;
    end = std::ranges::copy(exponent, end).out;
    Real real = 0;
    std::from_chars(text.data(), end, real);
    return real;
}

}  // namespace

template <class Integer>
std::optional<Decimal> Decimal::checked(Integer billionths) {
    if (magnitude(billionths) > largest) return std::nullopt;
    return Decimal(static_cast<std::int64_t>(billionths));
}

bool Decimal::is_literal(std::string_view word) {
    if (word.starts_with('-')) word.remove_prefix(1);
    const auto digits = static_cast<std::size_t>(std::ranges::count_if(word, is_digit));
    const bool has_point = word.find('.') != std::string_view::npos;
    return digits > 0 && digits + (has_point ? 1 : 0) == word.size();
}

std::optional<Decimal> Decimal::parse(std::string_view word) {
    if (!is_literal(word)) return std::nullopt;
    const bool is_negative = word.starts_with('-');
    if (is_negative) word.remove_prefix(1);
    const std::size_t point = std::min(word.find('.'), word.size());
    const std::string_view fraction = word.substr(std::min(point + 1, word.size()));

    Wide value = 0;
    for (const char digit : word.substr(0, point)) {
        value = value * 10 + (digit - '0');
        if (value > largest) return std::nullopt;
    }
    // Two places more decide the rounding: the next digit, and whether anything follows that.
    for (std::size_t place = 0; place <= places; ++place) {
        value = value * 10 + (place < fraction.size() ? fraction[place] - '0' : 0);
    }
    const bool has_more = fraction.find_first_not_of('0', places + 1) != std::string_view::npos;
    value = nearest_quotient(value * 10 + (has_more ? 1 : 0), 100);
    return checked(is_negative ? -value : value);
}

std::optional<Decimal> Decimal::plus(Decimal other) const {
    return checked(Wide{billionths_} + other.billionths_);
}

std::optional<Decimal> Decimal::minus(Decimal other) const {
    return checked(Wide{billionths_} - other.billionths_);
}

std::optional<Decimal> Decimal::times(Decimal other) const {
    return checked(nearest_quotient(Wide{billionths_} * other.billionths_, one));
}

std::optional<Decimal> Decimal::over(Decimal other) const {
    if (other.billionths_ == 0) return std::nullopt;
    return checked(nearest_quotient(Wide{billionths_} * one, other.billionths_));
}

std::int64_t Decimal::rounded() const {
    return static_cast<std::int64_t>(nearest_quotient(billionths_, one));
}

float Decimal::to_float() const {
    return nearest_real<float>(billionths_);
}

double Decimal::to_double() const {
    return nearest_real<double>(billionths_);
}

std::string Decimal::text() const {
    const std::int64_t size = std::abs(billionths_);
    std::string text = billionths_ < 0 ? "-" : "";
    text += std::to_string(size / one);
    if (size % one == 0) return text;
    text += '.';
    text += std::to_string(one + size % one).substr(1);
    text.erase(text.find_last_not_of('0') + 1);
    return text;
}

}  // namespace yoke::fl::detail
