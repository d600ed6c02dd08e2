#pragma once

#include "prepare/device_table.hpp"
#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// Whether the caller or the kernel, and not yoke, sets the group size.
[[nodiscard]] bool has_given_group(const KernelState& kernel, const Range& range);

/// Settles a launch's grid, and which of the chosen devices can run it. Gives whether its arrays
/// plainly fit each of them. Throws ArgumentError for a range that none could run.
bool choose_geometry(const DeviceTable& table, const std::vector<bool>& chosen,
                     PreparedLaunch& launch);

/// Keeps those of the eligible devices that can run the launch's groups, and agree on its results.
/// Throws as leave_out() does.
void keep_able_devices(const DeviceTable& table, const PreparedLaunch& launch, DeviceSet& devices);

}  // namespace yoke::detail
