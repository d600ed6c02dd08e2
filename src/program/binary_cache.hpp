#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace yoke::detail {

/// Checksummed entries in a folder that threads and processes may share. Nothing here throws: a
/// fault is a miss. When the entries pass a bound, those that were used longest ago are deleted.
class BinaryCache {
public:
    static constexpr std::uint64_t default_max_bytes = std::uint64_t{2} << 30;

    /// With an empty path, nothing is kept.
    explicit BinaryCache(std::filesystem::path folder, std::uint64_t max_bytes = default_max_bytes)
        : folder_(std::move(folder)), max_bytes_(max_bytes), untrimmed_bytes_(max_bytes) {}

    /// A key that differs whenever any part does, or the parts' boundaries do.
    [[nodiscard]] static std::string key(std::initializer_list<std::string_view> parts);

    [[nodiscard]] bool enabled() const { return !folder_.empty(); }

    /// A hit counts as a use.
    [[nodiscard]] std::optional<std::string> load(const std::string& key) const;

    /// Replaces the entry atomically, and says whether it could.
    [[nodiscard]] bool store(const std::string& key, std::string_view contents) const;

private:
    std::filesystem::path folder_;
    std::uint64_t max_bytes_;
    /// Stored since the folder was last trimmed. It starts high, so that the first store trims.
    mutable std::atomic<std::uint64_t> untrimmed_bytes_;
};

}  // namespace yoke::detail
