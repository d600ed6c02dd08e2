#pragma once

#include "exec/task.hpp"
#include "support/trace.hpp"

namespace yoke::detail {

/// Puts a task that has just ended on its lane's row.
void record(const Trace& trace, const Task& task);

}  // namespace yoke::detail
