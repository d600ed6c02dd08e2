#pragma once

#include <vector>

#include "prepare/launch.hpp"

namespace yoke::detail {

/// Fills in a launch's uses and slots, so that arguments which share memory share an array. Plain
/// memory inside a wrap is that wrap; other plain memory is lent. The mutex must be held.
void resolve_arrays(Core& core, const std::vector<Binding>& bindings, Launch& launch);

}  // namespace yoke::detail
