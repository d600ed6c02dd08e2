#pragma once

// The OpenCL objects under yoke's. They are lent: retain one to keep it past its runtime.
// Link OpenCL yourself to use them.

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <cstddef>
#include <memory>
#include <utility>

#include <yoke/array.hpp>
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

/// An array that plain OpenCL code may read and write. Until the last copy of the loan ends,
/// launches on the array and views of it are refused. Its end waits for queue(), and the buffer's
/// contents are then the array's. Work on any other queue must have ended before.
class Loan {
public:
    [[nodiscard]] cl_mem buffer() const { return buffer_; }

private:
    friend Loan lend(const AnyArray& array, std::size_t index);
    Loan(cl_mem buffer, std::shared_ptr<void> hold) : buffer_(buffer), hold_(std::move(hold)) {}

    cl_mem buffer_;
    std::shared_ptr<void> hold_;
};

/// Waits for the array's work, and brings all of it to its runtime's `devices()[index]`. Nothing
/// moves if it is there already. Refused for a part that lacks some of the whole array.
[[nodiscard]] Loan lend(const AnyArray& array, std::size_t index);

}  // namespace yoke::opencl
