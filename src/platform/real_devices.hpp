#pragma once

#include <yoke/device.hpp>

namespace yoke::detail::platform {

/// Those that the platform's device stands for. Each library of the platform has its own way to
/// find them. Throws Error if there are none.
[[nodiscard]] Devices find_real_devices();

}  // namespace yoke::detail::platform
