#pragma once

#include <vector>

#include "launch/launch.hpp"

namespace yoke::detail {

/// Whether the caller or the kernel, and not yoke, sets the group size.
[[nodiscard]] bool has_given_group(const KernelState& kernel, const Range& range);

/// Settles the group size and the padding. Throws ArgumentError for a range that no device could
/// run.
[[nodiscard]] Grid choose_grid(const Core& core, const KernelState& kernel, const Range& range,
                               const std::vector<bool>& allowed);

/// Sets which of the allowed devices the launch fits. Throws ArgumentError if it fits none.
void choose_eligible(const Core& core, const std::vector<bool>& allowed, Launch& launch);

}  // namespace yoke::detail
