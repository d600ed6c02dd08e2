#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace yoke::detail::platform {

/// What the platform takes from the environment, besides a runtime's options.
struct Settings {
    std::optional<std::uint64_t> memory;  ///< YOKE_MEMORY: what the device says that it has.
    bool is_cpu = false;                  ///< YOKE_TYPE
    std::filesystem::path report;         ///< YOKE_REPORT; empty for none.
};

/// It is read once. Throws ApiError for a bad value.
[[nodiscard]] const Settings& settings();

}  // namespace yoke::detail::platform
