#pragma once

#include "recovery/redo_log.hpp"

namespace yoke::detail {

/// A launch that was not analysed is on record as writing whole arrays. This analyses it after all,
/// so that a failure costs only what it could really write: the rest of each use is `unchanged`.
void narrow_writes(RedoHistory& history);

/// Leaves only what it takes to restore the unchanged bytes of failed work.
void keep_only_unchanged(RedoHistory& history);

}  // namespace yoke::detail
