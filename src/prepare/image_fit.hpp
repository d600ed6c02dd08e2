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
    /// Why a window must have all of each side, and so only fewer layers. Empty if it need not.
    std::string_view obstacle{};
};
[[nodiscard]] WindowSampling window_sampling(const LaunchArguments& launch, std::size_t parameter);

/// Why a device can hold no window of a use, or empty. With `cuts_sides`, no window that has only a
/// part of a layer.
[[nodiscard]] std::string_view window_obstacle(const LaunchArguments& launch, std::size_t use,
                                               std::size_t device, bool cuts_sides);

}  // namespace yoke::detail
