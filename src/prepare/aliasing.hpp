#pragma once

#include "memory/wraps.hpp"
#include "prepare/bound_launch.hpp"
#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// Fills in blank `arguments`, and gives their arrays by use, so that those which share memory
/// share an array. Plain memory inside a wrap is that wrap; other plain memory is borrowed. The
/// scheduler's lock must be held. Throws ArgumentError.
[[nodiscard]] ArrayList resolve_arrays(const BoundLaunch& launch, const Wraps& wraps,
                                       const std::shared_ptr<HostPool>& pool,
                                       LaunchArguments& arguments);

}  // namespace yoke::detail
