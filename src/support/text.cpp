#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <locale>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

namespace yoke::detail {

std::string_view trim(std::string_view text) {
    // Drivers end some strings with a null.
    static constexpr std::string_view blanks(" \t\r\n\0", 5);
    return boost::trim_copy_if(text,
                               [](char c) { return blanks.find(c) != std::string_view::npos; });
}

std::vector<std::string_view> split_commas(std::string_view text) {
    std::vector<std::string_view> parts;
    boost::split(parts, text, [](char c) { return c == ','; });
    std::ranges::transform(parts, parts.begin(), trim);
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    return fmt::format("{}", fmt::join(parts, separator));
}

std::string lower_case(std::string_view text) {
    return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::optional<std::uint64_t> parse_bytes(std::string_view text) {
    const std::string lower = lower_case(trim(text));
    const std::size_t digits = std::min(lower.size(), lower.find_first_not_of("0123456789."));
    const auto number = parse_number<double>(std::string_view(lower).substr(0, digits));
    const std::string_view suffix = trim(std::string_view(lower).substr(digits));
    const std::size_t power = suffix.empty() ? 0 : std::string_view("bkmgt").find(suffix[0]);
    if (!number || power == std::string_view::npos) return std::nullopt;
    if (suffix.size() > 1 && suffix.substr(1) != "b" && suffix.substr(1) != "ib")
        return std::nullopt;
    const double bytes = std::ldexp(*number, static_cast<int>(10 * power));
    return bytes < 0x1p63 ? std::optional(static_cast<std::uint64_t>(bytes)) : std::nullopt;
}

std::string format_bytes(std::uint64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
    double amount = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
    return fmt::format("{:.1f} {}", amount, units[unit]);
}

}  // namespace yoke::detail
