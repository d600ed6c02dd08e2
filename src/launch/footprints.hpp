#pragma once

#include <vector>

#include "launch/launch.hpp"

namespace yoke::detail {

/// Gives a launch's uses their footprints, and decides whether it can be divided.
/// Throws ArgumentError for a declaration that does not fit its array or the range.
void find_footprints(const Range& range, const std::vector<Binding>& bindings, Launch& launch);

}  // namespace yoke::detail
