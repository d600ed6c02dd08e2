#pragma once

#include "program/parsed_text.hpp"

namespace yoke::detail {

/// Whether the program may define a writable variable that outlives a launch: one at program scope,
/// or a static one in a function. Both are `global` even when they do not say so. A macro that has
/// not been expanded is taken to define one wherever it could.
[[nodiscard]] bool may_hold_state(const ParsedText& text);

}  // namespace yoke::detail
