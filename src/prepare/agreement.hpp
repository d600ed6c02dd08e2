#pragma once

// A launch runs only on devices that would give the same results, but for rounding.

#include <functional>

#include "prepare/device_table.hpp"
#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// The first device of the best set of candidates that agree. Nothing that is measured counts, so
/// that every launch gets the same results.
[[nodiscard]] std::size_t preferred_device(
    const DeviceTable& table, const KernelState& kernel, const std::vector<std::size_t>& candidates,
    const std::function<bool(std::size_t, std::size_t)>& agree);

/// Leaves out the eligible devices that do not agree with the reference device, which it chooses if
/// there is none yet. Throws as leave_out() does.
void keep_agreeing_devices(const DeviceTable& table, const PreparedLaunch& launch,
                           DeviceSet& devices);

/// For a launch that none of its eligible devices can run after all. Makes those eligible that were
/// left out only for not agreeing with them. False if there are none.
[[nodiscard]] bool turn_to_disagreeing_devices(const DeviceTable& table,
                                               const PreparedLaunch& launch, DeviceSet& devices);

}  // namespace yoke::detail
