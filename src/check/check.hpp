#pragma once

#include "issue/launcher.hpp"

namespace yoke::detail {

/// Tries pieces of an analysed launch on copies of its arrays, and throws ArgumentError if one is
/// seen to touch an element outside its footprint. It waits for earlier work on the arrays, and
/// leaves their contents as they are. The scheduler's lock must not be held.
void check_footprints(Scheduler& scheduler, PieceIssuer& pieces, Launcher& launcher,
                      const LaunchOnArrays& prepared, const Log& log);

}  // namespace yoke::detail
