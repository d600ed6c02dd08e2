#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include <yoke/error.hpp>

namespace yoke::detail {

/// Twice what yoke writes.
inline constexpr int max_json_depth = 12;

/// As nlohmann::json::parse(), but throws Error, which names `what`, if the text nests too deep.
[[nodiscard]] inline nlohmann::json parse_json(std::string_view text, std::string_view what) {
    using Event = nlohmann::json::parse_event_t;
    return nlohmann::json::parse(text, [what](int depth, Event event, const nlohmann::json&) {
        if (depth < max_json_depth || (event != Event::array_start && event != Event::object_start))
            return true;
        throw Error(std::string(what) + " nests deeper than the limit of " +
                    std::to_string(max_json_depth) + " levels");
    });
}

}  // namespace yoke::detail
