#include "support/text.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace yoke::detail {

std::string_view trim(std::string_view text) {
    constexpr std::string_view blank(" \t\r\n\0", 5);
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(blank)));
    return text.substr(0, text.find_last_not_of(blank) + 1);
}

std::vector<std::string_view> split_commas(std::string_view text) {
    std::vector<std::string_view> parts;
    for (std::size_t at = 0; at <= text.size();) {
        const std::size_t comma = std::min(text.size(), text.find(',', at));
        parts.push_back(trim(text.substr(at, comma - at)));
        at = comma + 1;
    }
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts) {
        if (&part != &parts.front()) text += separator;
        text += part;
    }
    return text;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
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
