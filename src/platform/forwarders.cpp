// OpenCL's functions, as the core calls them. They do a loader's job for the real drivers, and are
// hidden, so that the library neither links a loader nor stands in a client's way.

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <type_traits>

#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>

#include "platform/drivers.hpp"

namespace yoke::detail::platform {
namespace {

template <class Function>
struct Prototype;

template <class Returned, class... Parameters>
struct Prototype<Returned(Parameters...)> {
    using Result = Returned;
    template <std::size_t Index>
    using Parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;

    static Result call(const void* object, std::size_t offset, const char* name,
                       Parameters... arguments) {
        void* const function = object != nullptr ? driver_function(object, offset, name) : nullptr;
        if (function != nullptr)
            return reinterpret_cast<Result(CL_API_CALL*)(Parameters...)>(function)(arguments...);
        if constexpr (std::is_pointer_v<Result>) {
            return nullptr;
        } else {
            return CL_INVALID_VALUE;
        }
    }
};

}  // namespace
}  // namespace yoke::detail::platform

#define YOKE_PROTOTYPE(name) yoke::detail::platform::Prototype<decltype(name)>
#define YOKE_PARAMETER(unused, index, name) YOKE_PROTOTYPE(name)::Parameter<index> a##index

/// Defines a function of so many parameters, a0 and on, that goes to the driver of `object`.
#define YOKE_FORWARD_BY(name, count, object)                                              \
    extern "C" YOKE_PROTOTYPE(name)::Result CL_API_CALL name(                             \
        BOOST_PP_ENUM(count, YOKE_PARAMETER, name)) {                                     \
        return YOKE_PROTOTYPE(name)::call(object, offsetof(cl_icd_dispatch, name), #name, \
                                          BOOST_PP_ENUM_PARAMS(count, a));                \
    }
#define YOKE_FORWARD(name, count) YOKE_FORWARD_BY(name, count, a0)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
YOKE_FORWARD_BY(clCreateContext, 6, a2[0])
YOKE_FORWARD_BY(clWaitForEvents, 2, a1[0])
YOKE_FORWARD(clBuildProgram, 6)
YOKE_FORWARD(clCompileProgram, 9)
YOKE_FORWARD(clCreateBuffer, 5)
YOKE_FORWARD(clCreateCommandQueue, 4)
YOKE_FORWARD(clCreateImage, 6)
YOKE_FORWARD(clCreateKernelsInProgram, 4)
YOKE_FORWARD(clCreateProgramWithBinary, 7)
YOKE_FORWARD(clCreateProgramWithSource, 5)
YOKE_FORWARD(clCreateSampler, 5)
YOKE_FORWARD(clCreateSubBuffer, 5)
YOKE_FORWARD(clCreateSubDevices, 5)
YOKE_FORWARD(clEnqueueCopyBuffer, 9)
YOKE_FORWARD(clEnqueueCopyBufferRect, 13)
YOKE_FORWARD(clEnqueueCopyBufferToImage, 9)
YOKE_FORWARD(clEnqueueCopyImage, 9)
YOKE_FORWARD(clEnqueueCopyImageToBuffer, 9)
YOKE_FORWARD(clEnqueueFillBuffer, 9)
YOKE_FORWARD(clEnqueueFillImage, 8)
YOKE_FORWARD(clEnqueueMapBuffer, 10)
YOKE_FORWARD(clEnqueueMarkerWithWaitList, 4)
YOKE_FORWARD(clEnqueueNDRangeKernel, 9)
YOKE_FORWARD(clEnqueueReadBuffer, 9)
YOKE_FORWARD(clEnqueueReadBufferRect, 14)
YOKE_FORWARD(clEnqueueReadImage, 11)
YOKE_FORWARD(clEnqueueUnmapMemObject, 6)
YOKE_FORWARD(clEnqueueWriteBuffer, 9)
YOKE_FORWARD(clEnqueueWriteBufferRect, 14)
YOKE_FORWARD(clEnqueueWriteImage, 11)
YOKE_FORWARD(clFinish, 1)
YOKE_FORWARD(clFlush, 1)
YOKE_FORWARD(clGetContextInfo, 5)
YOKE_FORWARD(clGetDeviceIDs, 5)
YOKE_FORWARD(clGetDeviceInfo, 5)
YOKE_FORWARD(clGetEventInfo, 5)
YOKE_FORWARD(clGetEventProfilingInfo, 5)
YOKE_FORWARD(clGetExtensionFunctionAddressForPlatform, 2)
YOKE_FORWARD(clGetKernelArgInfo, 6)
YOKE_FORWARD(clGetKernelInfo, 5)
YOKE_FORWARD(clGetKernelSubGroupInfo, 8)
YOKE_FORWARD(clGetKernelWorkGroupInfo, 6)
YOKE_FORWARD(clGetPlatformInfo, 5)
YOKE_FORWARD(clGetProgramBuildInfo, 6)
YOKE_FORWARD(clGetProgramInfo, 5)
YOKE_FORWARD(clGetSupportedImageFormats, 6)
YOKE_FORWARD(clLinkProgram, 9)
YOKE_FORWARD(clReleaseCommandQueue, 1)
YOKE_FORWARD(clReleaseContext, 1)
YOKE_FORWARD(clReleaseDevice, 1)
YOKE_FORWARD(clReleaseEvent, 1)
YOKE_FORWARD(clReleaseKernel, 1)
YOKE_FORWARD(clReleaseMemObject, 1)
YOKE_FORWARD(clReleaseProgram, 1)
YOKE_FORWARD(clReleaseSampler, 1)
YOKE_FORWARD(clRetainCommandQueue, 1)
YOKE_FORWARD(clRetainContext, 1)
YOKE_FORWARD(clRetainDevice, 1)
YOKE_FORWARD(clRetainEvent, 1)
YOKE_FORWARD(clRetainKernel, 1)
YOKE_FORWARD(clRetainMemObject, 1)
YOKE_FORWARD(clRetainProgram, 1)
YOKE_FORWARD(clRetainSampler, 1)
YOKE_FORWARD(clSetEventCallback, 4)
YOKE_FORWARD(clSetKernelArg, 4)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

extern "C" cl_int CL_API_CALL clGetPlatformIDs(cl_uint num_entries, cl_platform_id* platforms,
                                               cl_uint* num_platforms) {
    const std::vector<cl_platform_id>& all = yoke::detail::platform::real_platforms();
    if (platforms != nullptr)
        std::copy_n(all.begin(), std::min<std::size_t>(num_entries, all.size()), platforms);
    if (num_platforms != nullptr) *num_platforms = static_cast<cl_uint>(all.size());
    return all.empty() ? CL_PLATFORM_NOT_FOUND_KHR : CL_SUCCESS;
}
