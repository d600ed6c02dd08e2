#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace yoke::detail {

/// Checksummed entries in a folder that threads and processes may share. Nothing here throws: a
/// fault is a miss.
class BinaryCache {
public:
    /// With an empty path, nothing is kept.
    explicit BinaryCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// A key that differs whenever any part does, or the parts' boundaries do.
    [[nodiscard]] static std::string key(std::initializer_list<std::string_view> parts);

    [[nodiscard]] bool enabled() const { return !folder_.empty(); }
    [[nodiscard]] std::optional<std::string> load(const std::string& key) const;

    /// Replaces the entry atomically, and says whether it could.
    [[nodiscard]] bool store(const std::string& key, std::string_view contents) const;

private:
    std::filesystem::path folder_;
};

}  // namespace yoke::detail
