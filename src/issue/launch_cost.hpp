#pragma once

#include "memory/buffer_manager.hpp"
#include "plan/cost.hpp"
#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

// The scheduler's lock must be held. `arrays` are by use.

/// What a launch would ask of each device, given where its arrays are now. New arrays are taken to
/// serve `launches_per_arrays` such launches.
[[nodiscard]] LaunchCost cost_of_launch(const BufferManager& buffers, const PreparedLaunch& launch,
                                        const SplitAnalysis& split,
                                        std::span<const ArrayPtr> arrays,
                                        std::uint64_t launches_per_arrays);

/// The same, of one that runs whole and moves nothing.
[[nodiscard]] LaunchCost cost_of_resident_launch(const PreparedLaunch& launch);

/// The bytes of an array that the host will want as soon as the launch has written them.
[[nodiscard]] inline Region wanted_on_host(const LaunchArguments& launch, std::size_t use,
                                           const ArrayState& array) {
    if (launch.returns_results) return array.all();
    // While a launch is being issued it counts as deferred itself, so this is the very next step.
    const Interval awaited = array.deferred.size() == 2 ? array.awaited : Interval{};
    return Region(launch.uses[use].returned) | array.history.expected_read() | awaited;
}

}  // namespace yoke::detail
