#pragma once

#include "runtime/core.hpp"

namespace yoke::detail {

// The scheduler's lock must not be held. These throw ArgumentError, with nothing run.

/// Checks a launch and queues it, to follow the given jobs too. With plain vectors it returns once
/// the results are in them.
JobPtr launch_kernel(Core& core, const BoundLaunch& launch, std::vector<JobPtr> dependencies = {});
/// The same, for a caller that has been through Scheduler::admit(), or must not wait for room.
JobPtr launch_admitted(Core& core, const BoundLaunch& launch, std::vector<JobPtr> dependencies);

/// Tests an analysed launch's footprints, if the runtime is to.
void check_if_asked(Core& core, const LaunchOnArrays& prepared);

}  // namespace yoke::detail
