#pragma once

#include "typed/recorder.hpp"

namespace yoke::detail {

/// Traces the call again along other paths, with bodies left out or repeated. Throws ArgumentError
/// if the rest of the tape then changes, which means that a plain variable carries a body's effect.
/// This finds the lambda's own variables on the heap, such as the elements of a local vector.
void require_same_on_all_paths(const TracedCall& call, const Tape& tape);

}  // namespace yoke::detail
