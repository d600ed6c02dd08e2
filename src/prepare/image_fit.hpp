#pragma once

// Whether devices can take a launch's images: whole, or else as windows; see add_image_windows().

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "prepare/device_table.hpp"
#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// Which format a device lacks, or empty.
[[nodiscard]] std::string format_lack(const LaunchArguments& launch, const ImageSupport& support);

/// Sets each use's `max_extent`, by the devices that may run the launch.
void note_image_limits(const DeviceTable& table, PreparedLaunch& launch);

/// The box that a piece's packed window has.
[[nodiscard]] PixelBox window_box(const ImageShape& image, const AccessRegions& regions);

/// What a window must know of the samplers that an image is read with.
struct WindowSampling {
    std::optional<Sampler> normalising{};
    std::string_view obstacle{};  ///< Why no window would do, or empty.
};
[[nodiscard]] WindowSampling window_sampling(const LaunchArguments& launch, std::size_t parameter);

/// Why a device can hold no window of a use, or empty.
[[nodiscard]] std::string_view window_obstacle(const LaunchArguments& launch, std::size_t use,
                                               std::size_t device);

}  // namespace yoke::detail
