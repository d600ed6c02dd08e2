#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>

#include "exec/task.hpp"
#include "support/worker.hpp"

namespace yoke::detail {

/// A line of tasks that run in order: one of a device's queues, or a host thread.
struct Lane {
    Backend* backend = nullptr;  ///< Null on the host.
    std::size_t queue = 0;       ///< Or, on the host, its number.

    /// What its driver was given since the last command whose end is tracked.
    struct Untracked {
        std::uint64_t commands = 0;
        double seconds = 0;
    };

    Untracked untracked;        ///< The submitter's.
    std::size_t held_back = 0;  ///< Tasks that wait for the worker.
    std::uint64_t held_back_starts = 0;
    /// Waits that may keep others from the driver's queue; see Tracking::none_short.
    std::atomic<std::size_t> exclusive_waits = 0;
    std::deque<TaskPtr> in_flight;
    TaskPtr last;  ///< Only a submitter changes it, so a submitter may read it.
    std::condition_variable progress;
    Worker worker;
};

}  // namespace yoke::detail
