#include "device/opencl/backend.hpp"
#include "device/opencl/source.hpp"

// After the bindings, which set the OpenCL version.
#include <yoke/opencl.hpp>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "runtime/api_scope.hpp"
#include "runtime/arrays.hpp"
#include "runtime/core.hpp"
#include "runtime/external_access.hpp"
#include "support/internals.hpp"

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

detail::opencl::OpenclBackend& backend_of(const detail::Core& core, std::size_t index) {
    detail::refuse_if_forked();
    const Device& device = core.devices[index];
    return as_opencl<detail::opencl::OpenclBackend>(*core.backends[index], device);
}

/// A loan that waits for the borrower's commands as it ends.
class QueuedLoan : public detail::ExternalAccess {
public:
    QueuedLoan(const std::shared_ptr<detail::ArrayHandle>& handle, std::size_t index,
               cl_command_queue queue)
        : ExternalAccess(handle, index), queue_(queue) {}
    QueuedLoan(const QueuedLoan&) = delete;
    QueuedLoan& operator=(const QueuedLoan&) = delete;
    ~QueuedLoan() {
        if (const cl_int code = clFinish(queue_); code != CL_SUCCESS)
            fail(std::make_exception_ptr(DeviceError("the commands of a loan", code)));
    }

private:
    cl_command_queue queue_;
};

}  // namespace

cl_platform_id platform(const Device& device) {
    return source_of(device).platform()();
}

cl_device_id device(const Device& device) {
    return source_of(device).device()();
}

cl_context context(const Runtime& runtime, std::size_t index) {
    return backend_of(Internals::core(runtime), index).raw_context();
}

cl_command_queue queue(const Runtime& runtime, std::size_t index) {
    return backend_of(Internals::core(runtime), index).raw_queue();
}

Loan lend(const AnyArray& array, std::size_t index) {
    const detail::ApiScope scope;
    const auto& handle = Internals::handle(array);
    if (!handle) throw ArgumentError("the array is a handle to nothing; make it with a Runtime");
    detail::opencl::OpenclBackend& backend = backend_of(*detail::core_of(*handle), index);
    const auto loan = detail::make_fork_safe<QueuedLoan>(handle, index, backend.raw_queue());
    return {backend.raw_buffer(loan->buffer()), loan};
}

}  // namespace yoke::opencl
