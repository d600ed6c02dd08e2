#pragma once

#include "recovery/redo_log.hpp"

namespace yoke::detail {

/// A launch that was not analysed is logged as writing whole arrays. This analyses those that have
/// failed, and leaves in the history only what they can have written, so that the rest is not lost.
void narrow_failed_writes(RedoHistory& history);

}  // namespace yoke::detail
