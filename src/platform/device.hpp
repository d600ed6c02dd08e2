#pragma once

#include "platform/object.hpp"

namespace yoke::detail::platform {

// The platform and its device are made once, and never end.

[[nodiscard]] cl_platform_id the_platform();
[[nodiscard]] cl_device_id the_device();

// These throw ApiError.

/// A null platform is taken for this one.
void require_platform(cl_platform_id platform);
void require_device(cl_device_id device);
/// For a list that may be empty.
void require_devices(cl_uint count, const cl_device_id* devices);
/// Whether the device is of that type.
[[nodiscard]] bool has_type(cl_device_type type);

}  // namespace yoke::detail::platform
