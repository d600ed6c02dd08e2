#pragma once

#include "typed/recorder.hpp"

namespace yoke::detail {

/// Traces a call, and watches the variables outside the lambda that it could reach. Throws
/// ArgumentError if it changes one in a way that would depend on the items.
void trace_and_watch(const TracedCall& call, Recorder& recorder);

}  // namespace yoke::detail
