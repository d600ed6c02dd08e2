#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string_view>

namespace yoke::detail {

/// What every version's entries start with.
inline constexpr std::string_view cache_magic = "yoke cache ";
/// An entry is written under its key, this, and six more characters, and is then renamed.
inline constexpr std::string_view cache_temporary_suffix = ".tmp-";

/// What an entry counts for. The minimum bounds their number, and so the time of a trim.
[[nodiscard]] inline std::uint64_t counted_cache_bytes(std::uint64_t file_bytes) {
    return std::max<std::uint64_t>(file_bytes, 32768);
}

/// Deletes entries, by their modification times from the oldest, until the rest count for at most
/// `max_bytes`. It also deletes temporary files that their writers have abandoned. It touches only
/// files whose names and first bytes are both yoke's. Other processes may use the folder meanwhile.
void trim_cache(const std::filesystem::path& folder, std::uint64_t max_bytes);

}  // namespace yoke::detail
