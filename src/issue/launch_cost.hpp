#pragma once

#include "plan/cost.hpp"
#include "prepare/launch.hpp"

namespace yoke::detail {

/// What a launch would ask of each device, given where its arrays are now. The mutex must be held.
[[nodiscard]] LaunchCost cost_of_launch(const Core& core, const Launch& launch);

/// The bytes of an array that the host will want as soon as the launch has written them.
[[nodiscard]] Region wanted_on_host(const Launch::Use& use);

}  // namespace yoke::detail
