#pragma once

#include <span>

#include "accesses.hpp"
#include "control_flow.hpp"
#include "infer/summary.hpp"
#include "pointers.hpp"

namespace yoke::analyser {

/// What a flattened kernel needs if it is to be inlined beside others and give the same bits.
[[nodiscard]] detail::Folding folding_of(const ControlFlow& flow, Pointers& pointers,
                                         std::span<const Site> sites);

}  // namespace yoke::analyser
