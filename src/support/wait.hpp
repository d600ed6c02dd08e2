#pragma once

#include <functional>

namespace yoke::detail {

/// What a step must wait for before it is tried again; empty once the step is done.
///
/// It blocks, so it is called with no lock held. It may also be dropped uncalled, and the step then
/// gives another.
using Wait = std::function<void()>;

}  // namespace yoke::detail
