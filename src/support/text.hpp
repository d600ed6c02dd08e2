#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::detail {

[[nodiscard]] std::string_view trim(std::string_view text);

/// The parts between commas, trimmed.
[[nodiscard]] std::vector<std::string_view> split_commas(std::string_view text);

/// "a, b, c".
[[nodiscard]] std::string join(const std::vector<std::string>& parts,
                               std::string_view separator = ", ");

/// In ASCII, whatever the locale.
[[nodiscard]] std::string lower_case(std::string_view text);

/// Of a text such as "4096", "512M" or "1.5 GiB".
[[nodiscard]] std::optional<std::uint64_t> parse_bytes(std::string_view text);

/// "1.5 MiB".
[[nodiscard]] std::string format_bytes(std::uint64_t bytes);

/// The number that is the whole text, whatever the locale.
template <class Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return number;
}

}  // namespace yoke::detail
