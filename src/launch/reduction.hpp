#pragma once

#include "launch/launch.hpp"
#include "runtime/mover.hpp"

namespace yoke::detail {

/// A stand-in for the array on one device, which starts at the reduction's identity.
[[nodiscard]] ArrayPtr private_copy(Mover& mover, const ArrayState& array, Launch::Reduce reduce,
                                    Tasks& tasks);

/// Folds a private copy into the array, on the host.
void merge(Mover& mover, ArrayState& copy, ArrayState& array, Launch::Reduce reduce, Tasks& tasks);

}  // namespace yoke::detail
