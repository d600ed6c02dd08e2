#pragma once

// Debian 12's bindings compile only if the two versions are equal.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <string>
#include <string_view>

#include "device/opencl/codes.hpp"

namespace yoke::detail::opencl {

/// Throws a DeviceError that says what failed, unless `code` is success.
void check(cl_int code, std::string_view what, std::string_view device);

}  // namespace yoke::detail::opencl
