#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "prepare/launch.hpp"

namespace yoke::detail {

/// Whether the caller or the kernel, and not yoke, sets the group size.
[[nodiscard]] bool has_given_group(const KernelState& kernel, const Range& range);

/// Settles the group size and the padding, for devices of which one at least has the kernel. Throws
/// ArgumentError for a range that no device could run.
[[nodiscard]] Grid choose_grid(const Core& core, const KernelState& kernel, const Range& range,
                               const std::vector<bool>& allowed);

/// Sets which of the allowed devices can run the launch's groups, and agree on its results. Throws
/// as leave_out() does.
void choose_eligible(const Core& core, const std::vector<bool>& allowed, Launch& launch);

/// Makes a device ineligible. Throws ArgumentError if it was the last.
void leave_out(const Core& core, Launch& launch, std::size_t device, std::string_view why);

}  // namespace yoke::detail
