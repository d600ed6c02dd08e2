#pragma once

#include "device/backend.hpp"
#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// A launch's grid without the work-groups that its guards prove idle, as far as the kernel cannot
/// tell and the driver does not mind. At least one group is left, and groups are as wide as a whole
/// launch may have them.
[[nodiscard]] Grid active_grid(const PreparedLaunch& launch, const DriverTraits& driver);

}  // namespace yoke::detail
