#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <tuple>

#include "platform/entry.hpp"
#include "platform/object.hpp"

namespace yoke::detail::platform {
namespace {

constexpr std::string_view unsupported =
    "yoke has OpenCL 1.2, without native kernels or sharing with graphics";

/// For each function that gives a code. It reads no argument, so it serves whatever they are.
cl_int CL_API_CALL refuse_call() {
    print_error(fmt::format("a call failed with {}: {}", opencl::error_name(CL_INVALID_OPERATION),
                            unsupported));
    return CL_INVALID_OPERATION;
}

/// For one that gives a pointer or nothing, and may take a place for its code last.
template <class Result, class... Parameters>
Result CL_API_CALL refuse_to_make(Parameters... arguments) {
    const cl_int code = refuse_call();
    auto last = std::get<sizeof...(Parameters) - 1>(std::tuple(arguments...));
    if constexpr (std::is_same_v<decltype(last), cl_int*>) {
        if (last != nullptr) *last = code;
    }
    return Result();
}

template <class... Entries>
void refuse_makers(Entries&... entries) {
    ((entries = refuse_to_make), ...);
}

void* CL_API_CALL extension_function(const char* name) {
    const std::string_view wanted = name != nullptr ? name : "";
    if (wanted == "clIcdGetPlatformIDsKHR")
        return reinterpret_cast<void*>(dispatch_table().clGetPlatformIDs);
    return wanted == "clGetPlatformInfo"
               ? reinterpret_cast<void*>(dispatch_table().clGetPlatformInfo)
               : nullptr;
}

void* CL_API_CALL extension_function_for(cl_platform_id platform, const char* name) {
    return Object::find(platform) != nullptr ? extension_function(name) : nullptr;
}

/// A loader calls any entry without looking, so none is left null.
cl_icd_dispatch make_dispatch_table() {
    std::array<cl_int(CL_API_CALL*)(), sizeof(cl_icd_dispatch) / sizeof(void*)> refusals{};
    refusals.fill(refuse_call);
    auto table = std::bit_cast<cl_icd_dispatch>(refusals);
    refuse_makers(table.clCreateFromGLBuffer, table.clCreateFromGLTexture2D,
                  table.clCreateFromGLTexture3D, table.clCreateFromGLRenderbuffer,
                  table.clCreateEventFromGLsyncKHR, table.clCreateFromGLTexture,
                  table.clCreateFromEGLImageKHR, table.clCreateEventFromEGLSyncKHR,
                  table.clCreateCommandQueueWithProperties, table.clCreatePipe, table.clSVMAlloc,
                  table.clSVMFree, table.clCreateSamplerWithProperties, table.clCloneKernel,
                  table.clCreateProgramWithIL, table.clCreateBufferWithProperties,
                  table.clCreateImageWithProperties);
    for (const auto add :
         {add_device_entries, add_context_entries, add_queue_entries, add_event_entries,
          add_memory_entries, add_image_entries, add_sampler_entries, add_buffer_command_entries,
          add_image_command_entries, add_map_entries, add_program_entries, add_kernel_entries,
          add_launch_entries})
        add(table);
    table.clGetExtensionFunctionAddress = extension_function;
    table.clGetExtensionFunctionAddressForPlatform = extension_function_for;
    return table;
}

}  // namespace

const cl_icd_dispatch& dispatch_table() {
    static const cl_icd_dispatch table = make_dispatch_table();
    return table;
}

}  // namespace yoke::detail::platform

// What a loader looks for. It also finds clGetPlatformInfo(), which is among the forwarders.

extern "C" void* CL_API_CALL clGetExtensionFunctionAddress(const char* func_name) {
    return yoke::detail::platform::extension_function(func_name);
}

extern "C" cl_int CL_API_CALL clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id* platforms,
                                                     cl_uint* num_platforms) {
    return yoke::detail::platform::dispatch_table().clGetPlatformIDs(num_entries, platforms,
                                                                     num_platforms);
}
