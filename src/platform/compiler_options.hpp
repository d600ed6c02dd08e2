#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/program.hpp>

namespace yoke::detail::platform {

/// The words of a client's options, as drivers take them: double quotes join words and are dropped,
/// unless a backslash comes first. Nothing if a quote is never closed.
[[nodiscard]] std::optional<std::vector<std::string>> split_options(std::string_view text);

/// Takes -D, -U and -I out of them. Nothing if only a driver could tell what they mean.
[[nodiscard]] std::optional<BuildOptions> parse_options(std::string_view text);

/// The same options, for OpenCL C 1.2 unless they name a version.
[[nodiscard]] std::string with_default_language(std::string_view flags);

}  // namespace yoke::detail::platform
