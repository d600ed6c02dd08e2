#include "client.hpp"

namespace yoke::test {
namespace {

constexpr const char* client_kernels =
#include "kernels.cl.inc"
    ;

}  // namespace

Client::Client() {
    cl_platform_id platform = nullptr;
    EXPECT_CL(clGetPlatformIDs(1, &platform, nullptr));
    EXPECT_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr));
    static auto* const shared_context =
        clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    context = shared_context;
    static auto* const shared_program = [&] {
        cl_program made = make_program(client_kernels);
        EXPECT_CL(clBuildProgram(made, 0, nullptr, nullptr, nullptr, nullptr));
        clRetainProgram(made);
        return made;
    }();
    program = shared_program;
    queue = make_queue();
}

Client::~Client() {
    for (cl_event event : events_) {
        if (event != nullptr) clReleaseEvent(event);
    }
    for (const auto& release : std::views::reverse(releases_)) EXPECT_CL(release());
}

cl_command_queue Client::make_queue(cl_command_queue_properties properties) {
    return keep(clCreateCommandQueue(context, device, properties, nullptr), clReleaseCommandQueue);
}

cl_mem Client::make_buffer(std::size_t bytes, cl_mem_flags flags, const void* host) {
    return keep(clCreateBuffer(context, flags, bytes, const_cast<void*>(host), nullptr),
                clReleaseMemObject);
}

cl_mem Client::make_part(cl_mem buffer, std::size_t origin, std::size_t size) {
    const cl_buffer_region region{origin, size};
    return keep(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr),
                clReleaseMemObject);
}

cl_program Client::make_program(std::string_view source) {
    const char* text = source.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
    const std::size_t size = source.size();
    return keep(clCreateProgramWithSource(context, 1, &text, &size, nullptr), clReleaseProgram);
}

cl_event Client::make_user_event() {
    return keep(clCreateUserEvent(context, nullptr), clReleaseEvent);
}

Ints Client::read(cl_mem buffer, cl_command_queue on) const {
    Ints values(ask<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / 4);
    EXPECT_CL(clEnqueueReadBuffer(on != nullptr ? on : queue, buffer, CL_TRUE, 0, 4 * values.size(),
                                  values.data(), 0, nullptr, nullptr));
    return values;
}

}  // namespace yoke::test
