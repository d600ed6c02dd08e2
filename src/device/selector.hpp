#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <yoke/device.hpp>

namespace yoke::detail {

struct Pick {
    std::size_t index = 0;
    std::size_t parts = 1;  ///< How many devices it is to be cut into.
};

/// What a selector picks, in its order; see Devices::select(). A kind or a name passes over devices
/// that are already picked, and an index does not.
///
/// Duplicates are numbered after the devices. A term picks one if it names its platform, or if it
/// names it and none of the devices.
[[nodiscard]] std::vector<Pick> pick_devices(const Devices& devices, std::string_view selector,
                                             std::span<const Device> duplicates = {});

}  // namespace yoke::detail
