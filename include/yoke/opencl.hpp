#pragma once

// The OpenCL objects under yoke's. They are lent: retain one to keep it past its runtime.
// Link OpenCL yourself to use them.

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <cstddef>

#include <yoke/device.hpp>
#include <yoke/runtime.hpp>

namespace yoke::opencl {

[[nodiscard]] cl_platform_id platform(const Device& device);
[[nodiscard]] cl_device_id device(const Device& device);

/// The context of `runtime.devices()[index]`. Each device has its own.
[[nodiscard]] cl_context context(const Runtime& runtime, std::size_t index);

/// One of that device's in-order queues. yoke has others, so call Runtime::wait() before enqueuing
/// what must come after its work, and clFinish() before launching what must come after yours.
[[nodiscard]] cl_command_queue queue(const Runtime& runtime, std::size_t index);

}  // namespace yoke::opencl
