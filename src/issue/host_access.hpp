#pragma once

// How the caller's own reads and writes of an array take their place among its operations.

#include "issue/scheduler.hpp"
#include "memory/transfer_manager.hpp"

namespace yoke::detail {

/// Queues bringing the bytes to the host. Once the job has ended they are there, or it has failed.
/// The lock must be held.
JobPtr fetch_for_host(Scheduler& scheduler, TransferManager& transfers, const ArrayPtr& array,
                      Interval bytes);

/// Blocks until no work that has been submitted uses the bytes on the host, and then calls `action`
/// with the lock, which must not be held now.
void when_unused_on_host(Scheduler& scheduler, Executor& executor, const ArrayPtr& array,
                         Interval bytes, const std::function<void()>& action);

/// Takes a failure that has kept an array's bytes from the host, and gives one that names the
/// array. The lock must be held.
[[nodiscard]] std::shared_ptr<Failure> as_loss_of(const ArrayState& array, Failure& failure);

/// The part of a region that is current on the host, and whose writer has ended well. One that is
/// still on its way may yet fail. The scheduler's lock must not be held.
[[nodiscard]] Region sound_on_host(Scheduler& scheduler, const ArrayState& array,
                                   const Region& region);

}  // namespace yoke::detail
