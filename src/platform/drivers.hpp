#pragma once

// The real drivers. The loader is never called: it lists only yoke, and may be starting.

#include <string_view>
#include <vector>

#include "platform/opencl.hpp"

namespace yoke::detail::platform {

/// Those of every registered driver. The first call opens the drivers.
[[nodiscard]] const std::vector<cl_platform_id>& real_platforms();

/// The function of an object's driver that has this place in a dispatch table, and this name.
[[nodiscard]] void* driver_function(const void* object, std::size_t offset, const char* name);

}  // namespace yoke::detail::platform
