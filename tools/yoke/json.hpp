#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace yoke::cli {

using Json = nlohmann::ordered_json;

/// Indented, with a final newline. Drivers' strings need not be UTF-8, so bad bytes are replaced.
[[nodiscard]] inline std::string to_text(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace yoke::cli
