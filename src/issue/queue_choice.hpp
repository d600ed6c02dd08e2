#pragma once

#include "memory/access_tracker.hpp"

namespace yoke::detail {

// The scheduler's lock must be held.

/// The queue for a launch on one device: that of the latest launch which it must wait for, since a
/// wait across queues is costly; or else one where it can overlap the others. A tiny launch is over
/// before the next could start, so it gains nothing by a queue of its own.
[[nodiscard]] std::size_t choose_queue(const Executor& executor, std::size_t device,
                                       ArrayAccesses accesses, bool is_tiny);

/// Whether another of the device's queues may be running a kernel.
[[nodiscard]] bool has_concurrent_kernel(const Executor& executor, std::size_t device,
                                         std::size_t queue);

}  // namespace yoke::detail
