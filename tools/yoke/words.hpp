#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace yoke::cli {

/// Empty parts are kept.
[[nodiscard]] inline std::vector<std::string_view> split_at(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

}  // namespace yoke::cli
