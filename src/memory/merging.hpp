#pragma once

// The scheduler's lock must be held. `bytes` are whole elements of the policy's.

#include "memory/merge_policy.hpp"
#include "memory/transfer_manager.hpp"

namespace yoke::detail {

/// A scratch array for one device to write, whose bytes start as the policy says.
[[nodiscard]] ArrayPtr make_private_copy(TransferManager& transfers, ArrayState& array,
                                         Interval bytes, const MergePolicy& policy, Tasks& tasks);

/// Takes the private copies' bytes into the array, in order, on the host.
void merge(TransferManager& transfers, std::span<const ArrayPtr> copies, ArrayState& array,
           Interval bytes, const MergePolicy& policy, Tasks& tasks);

}  // namespace yoke::detail
