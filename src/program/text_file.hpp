#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace yoke::detail {

inline constexpr std::size_t max_text_mebibytes = 16;
inline constexpr std::size_t max_text_bytes = max_text_mebibytes << 20;

/// Stops once the text is over the limit, so that an endless file is refused too.
/// Throws BuildError.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);

/// Without a byte order mark, and with every line ended by "\n". Throws BuildError, with `name`,
/// for what is too long or is no text.
[[nodiscard]] std::string normalised(std::string_view bytes, std::string_view name);

}  // namespace yoke::detail
