#pragma once

#include <vector>

#include "prepare/launch.hpp"

namespace yoke::detail {

/// Gives a launch's uses their footprints, and decides whether and where it can be cut.
/// Throws ArgumentError for a launch or a declaration that is known to be wrong.
void find_footprints(const Range& range, const std::vector<Binding>& bindings, Launch& launch);

}  // namespace yoke::detail
