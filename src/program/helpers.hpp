#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace yoke::detail {

/// The text of a helper header, by a name such as "<yoke/random.h>".
[[nodiscard]] std::optional<std::string_view> helper_text(std::string_view header);

/// Whether the name is reserved for them, be there such a helper or not.
[[nodiscard]] inline bool is_helper_name(std::string_view header) {
    return header.starts_with("<yoke/");
}

/// The names of all, for a message.
[[nodiscard]] std::string helper_names();

}  // namespace yoke::detail
