#include "device/opencl/api.hpp"

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail::opencl {
namespace {

std::string_view constant_for(cl_int code) {
#define YOKE_NAME(constant) \
    case constant:          \
        return #constant
    switch (code) {
        YOKE_NAME(CL_DEVICE_NOT_FOUND);
        YOKE_NAME(CL_DEVICE_NOT_AVAILABLE);
        YOKE_NAME(CL_COMPILER_NOT_AVAILABLE);
        YOKE_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        YOKE_NAME(CL_OUT_OF_RESOURCES);
        YOKE_NAME(CL_OUT_OF_HOST_MEMORY);
        YOKE_NAME(CL_PROFILING_INFO_NOT_AVAILABLE);
        YOKE_NAME(CL_MEM_COPY_OVERLAP);
        YOKE_NAME(CL_BUILD_PROGRAM_FAILURE);
        YOKE_NAME(CL_MAP_FAILURE);
        YOKE_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        YOKE_NAME(CL_DEVICE_PARTITION_FAILED);
        YOKE_NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
        YOKE_NAME(CL_INVALID_VALUE);
        YOKE_NAME(CL_INVALID_PLATFORM);
        YOKE_NAME(CL_INVALID_DEVICE);
        YOKE_NAME(CL_INVALID_CONTEXT);
        YOKE_NAME(CL_INVALID_QUEUE_PROPERTIES);
        YOKE_NAME(CL_INVALID_COMMAND_QUEUE);
        YOKE_NAME(CL_INVALID_HOST_PTR);
        YOKE_NAME(CL_INVALID_MEM_OBJECT);
        YOKE_NAME(CL_INVALID_BINARY);
        YOKE_NAME(CL_INVALID_BUILD_OPTIONS);
        YOKE_NAME(CL_INVALID_PROGRAM);
        YOKE_NAME(CL_INVALID_PROGRAM_EXECUTABLE);
        YOKE_NAME(CL_INVALID_KERNEL_NAME);
        YOKE_NAME(CL_INVALID_KERNEL_DEFINITION);
        YOKE_NAME(CL_INVALID_KERNEL);
        YOKE_NAME(CL_INVALID_ARG_INDEX);
        YOKE_NAME(CL_INVALID_ARG_VALUE);
        YOKE_NAME(CL_INVALID_ARG_SIZE);
        YOKE_NAME(CL_INVALID_KERNEL_ARGS);
        YOKE_NAME(CL_INVALID_WORK_DIMENSION);
        YOKE_NAME(CL_INVALID_WORK_GROUP_SIZE);
        YOKE_NAME(CL_INVALID_WORK_ITEM_SIZE);
        YOKE_NAME(CL_INVALID_GLOBAL_OFFSET);
        YOKE_NAME(CL_INVALID_EVENT_WAIT_LIST);
        YOKE_NAME(CL_INVALID_EVENT);
        YOKE_NAME(CL_INVALID_OPERATION);
        YOKE_NAME(CL_INVALID_BUFFER_SIZE);
        YOKE_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
        YOKE_NAME(CL_INVALID_DEVICE_PARTITION_COUNT);
        YOKE_NAME(CL_PLATFORM_NOT_FOUND_KHR);
        default:
            return "an error of the driver's own";
    }
#undef YOKE_NAME
}

}  // namespace

std::string error_name(cl_int code) {
    return fmt::format("{} ({})", constant_for(code), code);
}

void check(cl_int code, std::string_view what, std::string_view device) {
    if (code == CL_SUCCESS) return;
    throw DeviceError(fmt::format("{} failed on {} with {}", what, device, error_name(code)), code);
}

}  // namespace yoke::detail::opencl
