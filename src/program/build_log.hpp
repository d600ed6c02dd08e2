#pragma once

#include <string>
#include <string_view>

namespace yoke::detail {

/// For a compiler that ignores `#line`: replaces each `NAME:LINE` in its log of `text` by the file
/// and line that the directives give. With no name, the log stays as it is.
[[nodiscard]] std::string with_users_lines(std::string_view log, std::string_view name,
                                           std::string_view text);

}  // namespace yoke::detail
