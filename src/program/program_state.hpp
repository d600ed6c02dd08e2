#pragma once

#include "program/outline.hpp"

namespace yoke::detail {

/// Whether the program may define a writable variable that outlives a launch: one at program scope,
/// or a static one in a function. Both are `global` even when they do not say so.
[[nodiscard]] bool may_hold_state(const Outline& outline);

}  // namespace yoke::detail
