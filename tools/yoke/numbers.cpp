#include "numbers.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

namespace yoke::cli {
namespace {

/// As std::from_chars, but the whole text must match.
template <class T, class Format>
std::errc parse_all(std::string_view text, T& value, Format format) {
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), value, format);
    return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

}  // namespace

std::optional<std::uint64_t> parse_count(std::string_view text) {
    std::uint64_t count = 0;
    if (parse_all(text, count, 10) != std::errc()) return std::nullopt;
    return count;
}

std::optional<Number> Number::parse(std::string_view text) {
    Number number;
    number.text_ = text;

    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    const bool hex = text.starts_with("0x") || text.starts_with("0X");
    if (hex) text.remove_prefix(2);
    if (text.starts_with('-')) return std::nullopt;

    double real = 0;
    const std::errc error =
        parse_all(text, real, hex ? std::chars_format::hex : std::chars_format::general);
    if (error == std::errc::invalid_argument) return std::nullopt;
    if (error == std::errc()) number.real_ = negative ? -real : real;

    std::uint64_t magnitude = 0;
    if (parse_all(text, magnitude, hex ? 16 : 10) == std::errc()) {
        if (!negative) {
            number.integer_ = magnitude;
        } else if (magnitude <= std::uint64_t{1} << 63) {
            number.integer_ = static_cast<std::int64_t>(0 - magnitude);
        }
    }
    return number;
}

io::Value Number::value_for(const Parameter& parameter) const {
    const Scalar scalar = parameter.type.scalar;
    const bool wants_real = scalar == Scalar::f16 || scalar == Scalar::f32 || scalar == Scalar::f64;
    if (!wants_real && integer_) return *integer_;

    // From 2^53 up, a double may be only the neighbour of what was typed.
    if (real_ && (wants_real || std::abs(*real_) < 0x1p53)) return *real_;
    throw ArgumentError(fmt::format(
        "argument '{}': {} is out of range for {}{}", parameter.name, text_, parameter.type_name,
        wants_real ? "" : ", or too large to be exact without writing all its digits"));
}

}  // namespace yoke::cli
