#include "wrapping_driver.hpp"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>

#include <cstring>
#include <span>
#include <string_view>

namespace yoke::test {
namespace {

cl_icd_dispatch pocl;
cl_icd_dispatch hooks;
cl_context second_context = nullptr;

void hook(void* object) {
    *static_cast<const cl_icd_dispatch**>(object) = &hooks;
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
    const cl_int code = pocl.clGetDeviceIDs(platform, type, room, devices, count);
    for (cl_device_id device : std::span(devices, code == CL_SUCCESS ? room : 0)) hook(device);
    return code;
}

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t room, void* value,
                       std::size_t* size) {
    const cl_int code = pocl.clGetDeviceInfo(device, name, room, value, size);
    if (value != nullptr && name == CL_DEVICE_TYPE)
        *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
    if (value != nullptr && name == CL_DEVICE_HOST_UNIFIED_MEMORY)
        *static_cast<cl_bool*>(value) = CL_FALSE;
    return code;
}

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices,
                          void (*notify)(const char*, const void*, std::size_t, void*), void* data,
                          cl_int* code) {
    cl_context context = pocl.clCreateContext(properties, count, devices, notify, data, code);
    if (context != nullptr) hook(context);
    if (++wrapping_driver().contexts == 2) second_context = context;
    return context;
}

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties properties, cl_int* code) {
    cl_command_queue queue = pocl.clCreateCommandQueue(context, device, properties, code);
    if (queue != nullptr) hook(queue);
    return queue;
}

template <auto Entry, class... Parameters>
cl_int enqueue(cl_command_queue queue, Parameters... arguments) {
    cl_context context = nullptr;
    pocl.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
                               static_cast<void*>(&context), nullptr);
    WrappingDriver& driver = wrapping_driver();
    if (context == second_context && driver.commands_until_failure-- == 1) {
        ++driver.failures;
        return CL_OUT_OF_RESOURCES;
    }
    return (pocl.*Entry)(queue, arguments...);
}

template <class... Parameters>
void* map_buffer(Parameters... arguments) {
    void* const mapped = pocl.clEnqueueMapBuffer(arguments...);
    wrapping_driver().last_mapped = mapped;
    return mapped;
}

/// As on a card, what was mapped is read.
cl_int unmap(cl_command_queue queue, cl_mem buffer, void* mapped, cl_uint count,
             const cl_event* waits, cl_event* event) {
    [[maybe_unused]] const char first = *static_cast<const volatile char*>(mapped);
    return pocl.clEnqueueUnmapMemObject(queue, buffer, mapped, count, waits, event);
}

cl_int get_platform_ids(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    void* const library = dlopen("libpocl.so.2", RTLD_LAZY);
    if (library == nullptr) return CL_PLATFORM_NOT_FOUND_KHR;
    const auto find =
        reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
    const cl_int code = reinterpret_cast<decltype(&get_platform_ids)>(
        find("clIcdGetPlatformIDsKHR"))(room, platforms, count);
    if (platforms == nullptr || hooks.clGetDeviceIDs != nullptr) return code;
    // Every version of PoCL has the entries up to OpenCL 2.1.
    std::memcpy(&pocl, *reinterpret_cast<void**>(*platforms),
                offsetof(cl_icd_dispatch, clSetProgramReleaseCallback));
    hooks = pocl;
    hooks.clGetDeviceIDs = get_device_ids;
    hooks.clGetDeviceInfo = get_device_info;
    hooks.clCreateContext = create_context;
    hooks.clCreateCommandQueue = create_queue;
    hooks.clEnqueueNDRangeKernel = enqueue<&cl_icd_dispatch::clEnqueueNDRangeKernel>;
    hooks.clEnqueueReadBuffer = enqueue<&cl_icd_dispatch::clEnqueueReadBuffer>;
    hooks.clEnqueueWriteBuffer = enqueue<&cl_icd_dispatch::clEnqueueWriteBuffer>;
    hooks.clEnqueueCopyBuffer = enqueue<&cl_icd_dispatch::clEnqueueCopyBuffer>;
    hooks.clEnqueueMapBuffer = map_buffer;
    hooks.clEnqueueUnmapMemObject = unmap;
    hook(*platforms);
    return code;
}

}  // namespace

WrappingDriver& wrapping_driver() {
    static WrappingDriver only;
    return only;
}

}  // namespace yoke::test

extern "C" void* clGetExtensionFunctionAddress(const char* func_name) {
    const bool is_known = std::string_view(func_name) == "clIcdGetPlatformIDsKHR";
    return is_known ? reinterpret_cast<void*>(yoke::test::get_platform_ids) : nullptr;
}
