#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <yoke/error.hpp>

namespace yoke::detail {

/// Twice what yoke writes.
inline constexpr int max_json_depth = 12;

/// Throws Error if a JSON text nests deeper. Its parser has no such limit.
inline void check_json_nesting(std::string_view text, std::string_view what) {
    int depth = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '\\') ++at;
        if (c == '"') in_string = !in_string;
        if (in_string) continue;
        if ((c == ']' || c == '}') && depth > 0) --depth;
        if ((c == '[' || c == '{') && ++depth > max_json_depth) {
            throw Error(std::string(what) + " nests deeper than the limit of " +
                        std::to_string(max_json_depth) + " levels");
        }
    }
}

}  // namespace yoke::detail
