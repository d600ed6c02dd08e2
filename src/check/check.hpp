#pragma once

#include <vector>

#include "prepare/binding.hpp"
#include "prepare/launch.hpp"

namespace yoke::detail {

/// Tries pieces of a launch on copies of its arrays, and throws ArgumentError if one is seen to
/// touch an element outside its footprint. It waits for earlier work on the arrays, and leaves
/// their contents as they are. The mutex must not be held.
void check_declarations(Core& core, const Launch& launch, const std::vector<Binding>& bindings);

}  // namespace yoke::detail
