#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <yoke/kernel.hpp>

#include "io/value_conversion.hpp"

namespace yoke::cli {

/// Decimal digits and nothing else, within 64 bits.
[[nodiscard]] std::optional<std::uint64_t> parse_count(std::string_view text);

/// A number as it was typed, in any locale: -3, 0xff, 2.5, 1e-3, inf or nan.
class Number {
public:
    [[nodiscard]] static std::optional<Number> parse(std::string_view text);

    /// The value to pass for a parameter. Throws ArgumentError if an integer would not be exact.
    [[nodiscard]] io::Value value_for(const Parameter& parameter) const;

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    std::string text_;
    std::optional<double> real_;        ///< Unset beyond the range of a double.
    std::optional<io::Value> integer_;  ///< Set if it was typed as one, and fits 64 bits.
};

}  // namespace yoke::cli
