#pragma once

// OpenCL's image and sampler objects, and the commands that move their pixels.

#include "device/command.hpp"
#include "device/image_support.hpp"
#include "device/opencl/api.hpp"
#include "device/opencl/queue.hpp"

namespace yoke::detail::opencl {

/// Sets the formats and the sizes.
void query_image_support(const cl::Context& context, const cl::Device& device,
                         ImageSupport& support);

/// One that kernels may use in every way that the device has for its format. An image1d_buffer_t
/// is made on `buffer`.
[[nodiscard]] cl::Memory make_image(const cl::Context& context, const ImageSupport& support,
                                    const ImageShape& image, cl_mem buffer, cl_int& code);

[[nodiscard]] cl::Sampler make_sampler(const cl::Context& context, Sampler sampler, cl_int& code);

/// A buffer, or an image if it has a shape.
struct MemoryObject {
    cl_mem handle = nullptr;
    const ImageShape* image = nullptr;
};

// These give OpenCL's code. Each may take several of its commands, of which the first waits and the
// last has the event. A Copy has an image on one side at least.

[[nodiscard]] cl_int enqueue_on_image(const Queue::Target& target, MemoryObject to,
                                      const Upload& upload);
[[nodiscard]] cl_int enqueue_on_image(const Queue::Target& target, MemoryObject from,
                                      const Download& download);
[[nodiscard]] cl_int enqueue_on_image(const Queue::Target& target, MemoryObject to,
                                      const Fill& fill);
[[nodiscard]] cl_int enqueue_on_image(const Queue::Target& target, MemoryObject from,
                                      MemoryObject to, const Copy& copy);

}  // namespace yoke::detail::opencl
