#include "device/opencl/backend.hpp"
#include "device/opencl/source.hpp"

// After the bindings, which set the OpenCL version.
#include <yoke/opencl.hpp>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "runtime/core.hpp"
#include "runtime/internals.hpp"

namespace yoke::opencl {
namespace {

using detail::Internals;

template <class Opencl, class Any>
Opencl& as_opencl(Any& object, const Device& device) {
    if (auto* found = dynamic_cast<Opencl*>(&object)) return *found;
    throw ArgumentError(fmt::format("{} has no OpenCL handles in this process", device.name()));
}

const detail::opencl::OpenclSource& source_of(const Device& device) {
    return as_opencl<const detail::opencl::OpenclSource>(Internals::source(device), device);
}

detail::opencl::OpenclBackend& backend_of(const Runtime& runtime, std::size_t index) {
    const Device& device = runtime.devices()[index];
    return as_opencl<detail::opencl::OpenclBackend>(*Internals::core(runtime).backends[index],
                                                    device);
}

}  // namespace

cl_platform_id platform(const Device& device) {
    return source_of(device).platform()();
}

cl_device_id device(const Device& device) {
    return source_of(device).device()();
}

cl_context context(const Runtime& runtime, std::size_t index) {
    return backend_of(runtime, index).raw_context();
}

cl_command_queue queue(const Runtime& runtime, std::size_t index) {
    return backend_of(runtime, index).raw_queue();
}

}  // namespace yoke::opencl
