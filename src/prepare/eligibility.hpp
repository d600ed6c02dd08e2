#pragma once

#include <string>

#include "prepare/device_table.hpp"
#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// The most items that a group of the kernel may have on a device that it is not excluded from.
/// Zero if not even one item can run there.
[[nodiscard]] std::uint64_t max_group_items(const KernelState& kernel, std::size_t device,
                                            const Backend& backend);

/// Which of a device's limits the launch is past, its arrays' room aside. Empty if none.
[[nodiscard]] std::string ineligible_reason(const PreparedLaunch& launch, std::size_t device,
                                            const Backend& backend);

/// Makes a device ineligible. Throws ArgumentError if it was the last.
void leave_out(const DeviceTable& table, const KernelState& kernel, DeviceSet& devices,
               std::size_t device, std::string_view why);

/// Such as "16 x 8".
[[nodiscard]] std::string describe_sizes(const Sizes& sizes, std::size_t dimensions);

}  // namespace yoke::detail
