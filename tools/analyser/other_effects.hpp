#pragma once

#include "control_flow.hpp"
#include "pointers.hpp"

namespace yoke::analyser {

/// See KernelSummary::other_effects. Whatever is not known to be harmless counts.
[[nodiscard]] bool has_other_effects(const ControlFlow& flow, Pointers& pointers);

}  // namespace yoke::analyser
