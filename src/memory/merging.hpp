#pragma once

#include "memory/transfer_manager.hpp"
#include "prepare/launch.hpp"

namespace yoke::detail {

/// A stand-in for the array on one device, which starts at the reduction's identity.
[[nodiscard]] ArrayPtr private_copy(TransferManager& transfers, const ArrayState& array,
                                    Launch::Reduce reduce, Tasks& tasks);

/// Folds a private copy into the array, on the host.
void merge(TransferManager& transfers, ArrayState& copy, ArrayState& array, Launch::Reduce reduce,
           Tasks& tasks);

}  // namespace yoke::detail
