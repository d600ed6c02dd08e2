#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include "plan/packing.hpp"
#include "prepare/device_table.hpp"
#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// Whether a device works on a use's host memory, so that it takes none of the device's.
using InPlaceTest = std::function<bool(std::size_t use, std::size_t device)>;

/// How much of a launch a device has memory for.
struct Fit {
    Capacity capacity{};
    std::string ineligible_reason{};  ///< Why it cannot run even one piece, or empty.
};

// The launch must have its analysis for these three.

[[nodiscard]] bool fits_whole(const DeviceTable& table, const PreparedLaunch& launch,
                              std::size_t device, const InPlaceTest& in_place);

[[nodiscard]] Fit fit_of(const DeviceTable& table, const PreparedLaunch& launch, std::size_t device,
                         const InPlaceTest& in_place);
/// Sets the devices' capacities, and leaves out those that have none; see leave_out().
void fit_to_memory(const DeviceTable& table, const PreparedLaunch& launch, DeviceSet& devices,
                   const InPlaceTest& in_place);

/// How a launch's packed buffers are laid out. Its kernel must have been analysed.
[[nodiscard]] inline Packing::Rules packing_rules(const KernelState& kernel) {
    const MemoryNeeds needs = kernel.analysis.memory.value_or(MemoryNeeds{});
    return {std::max<std::uint64_t>(needs.alignment, 16), needs.copied_bytes};
}

/// For Variant::packed.
[[nodiscard]] std::uint64_t packed_parameters(const LaunchArguments& launch,
                                              const Capacity& capacity);

/// The bytes of a use that a device's buffer must hold for such an access. A kernel can ask an
/// image for its size, so one needs a buffer even if it is not touched.
[[nodiscard]] inline Interval window_of(const LaunchArguments& launch, std::size_t use,
                                        const AccessRegions& regions, const Capacity& capacity) {
    Interval bytes = regions.needed.hull().hull(regions.written.hull());
    if (const LaunchArguments::Use& array = launch.uses[use]; array.is_image_argument) {
        if (!capacity.has_windows_of(use)) return array.all();
        return array.on_granule(bytes.empty() ? Interval{0, array.type.size} : bytes);
    }
    if (!launch.kernel->can_rebase) bytes.begin = 0;
    return bytes;
}

}  // namespace yoke::detail
