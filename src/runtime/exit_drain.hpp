#pragma once

// A driver's compiler makes statics as it runs, and at exit those end before any handler that was
// registered earlier is called. Queued work may still need them, so it is finished before that.

#include <functional>
#include <memory>

namespace yoke::detail {

struct Core;

/// Has the process finish the runtime's queued work as it exits, if the runtime is alive then.
void drain_at_exit(const std::shared_ptr<Core>& core);

/// Does some work that needs a compiler, and that an exit waits for; or nothing, if one has begun.
void unless_exiting(const std::function<void()>& work);

/// Puts that before the end of all statics that have been made so far.
void drain_first_at_exit();

/// Puts it before the end of any static, if it is this thread that calls exit().
void drain_at_exit_of_this_thread();

}  // namespace yoke::detail
