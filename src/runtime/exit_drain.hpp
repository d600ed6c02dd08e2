#pragma once

#include <memory>

namespace yoke::detail {

struct Core;

/// Has the process finish the runtime's queued work as it exits, if the runtime is alive then. A
/// handle in a global may end after a driver's compiler has, which the work would still need.
void drain_at_exit(const std::shared_ptr<Core>& core);

}  // namespace yoke::detail
