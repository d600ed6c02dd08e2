#pragma once

#include <span>

#include "memory/merge_policy.hpp"
#include "memory/transfer_manager.hpp"
#include "plan/footprint.hpp"

namespace yoke::detail {

// The scheduler's lock must be held. The array must not change until its copies are merged.

/// A scratch array that one device writes in place of the real one.
struct PrivateCopy {
    ArrayPtr array;
    Region started{};  ///< Has been given what the policy says that it starts as.
    Region written{};
};

/// Readies a copy for work that touches these regions, in the given memory.
void extend_private_copy(TransferManager& transfers, ArrayState& array, const MergePolicy& policy,
                         const AccessRegions& regions, MemoryId memory, PrivateCopy& own,
                         Tasks& tasks);

/// Takes what the copies have written into the array. Where several have, that is done on the host.
void merge(TransferManager& transfers, std::span<const PrivateCopy> copies, ArrayState& array,
           const MergePolicy& policy, Tasks& tasks);

}  // namespace yoke::detail
