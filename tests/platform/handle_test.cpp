#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "client.hpp"

namespace yoke::test {
namespace {

using testing::HasSubstr;
using Handles = Client;

TEST_F(Handles, ThereIsOnePlatformWithOneDevice) {
    cl_uint count = 0;
    ASSERT_CL(clGetPlatformIDs(0, nullptr, &count));
    EXPECT_EQ(count, 1U);
    auto* const platform = ask<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    EXPECT_EQ(ask<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME), "yoke");
    EXPECT_THAT(ask<std::string>(clGetDeviceInfo, device, CL_DEVICE_VERSION),
                testing::StartsWith("OpenCL 1.2 yoke "));
    EXPECT_EQ(ask<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE), 1U << 30);
    EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, nullptr, &count),
              CL_DEVICE_NOT_FOUND);
}

TEST_F(Handles, EveryEntryOfTheTableIsFilledAndLaterVersionsAreRefused) {
    const auto* const table = *reinterpret_cast<void* const* const*>(device);
    EXPECT_THAT(std::vector(table, table + sizeof(cl_icd_dispatch) / sizeof(void*)),
                testing::Each(testing::NotNull()));
    EXPECT_EQ(code_of(clCreateCommandQueueWithProperties, context, device, nullptr),
              CL_INVALID_OPERATION);
    EXPECT_EQ(clSVMAlloc(context, 0, 64, 0), nullptr);
    EXPECT_EQ(clGetHostTimer(device, nullptr), CL_INVALID_OPERATION);
}

TEST_F(Handles, ThatAreWrongAreRefusedWithTheirCause) {
    cl_mem released = clCreateBuffer(context, 0, 64, nullptr, nullptr);
    ASSERT_CL(clReleaseMemObject(released));
    cl_kernel kernel = make_kernel(program, "add");
    int stranger = 0;
    testing::internal::CaptureStderr();
    EXPECT_EQ(clReleaseMemObject(released), CL_INVALID_MEM_OBJECT);
    EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(context)), CL_INVALID_COMMAND_QUEUE);
    for (void* wrong : std::vector<void*>{released, queue, &stranger}) {
        EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(wrong), static_cast<void*>(&wrong)),
                  CL_INVALID_MEM_OBJECT);
        EXPECT_EQ(
            clEnqueueMarkerWithWaitList(queue, 1, reinterpret_cast<cl_event*>(&wrong), nullptr),
            CL_INVALID_EVENT_WAIT_LIST);
    }
    const std::string told = testing::internal::GetCapturedStderr();
    EXPECT_THAT(told, HasSubstr("clFinish: CL_INVALID_COMMAND_QUEUE"));
    EXPECT_THAT(told, HasSubstr("has been released"));
}

TEST_F(Handles, BadArgumentsGetTheSpecificationsCodes) {
    cl_mem buffer = make_buffer(4096, CL_MEM_HOST_WRITE_ONLY);
    cl_kernel kernel = make_kernel(program, "add", buffer);
    const std::size_t items = 100;
    const std::size_t group = 7;
    Ints room(2000);
    const cl_buffer_region unaligned{4, 8};
    testing::internal::CaptureStderr();
    EXPECT_EQ(launch(kernel, items), CL_INVALID_KERNEL_ARGS);
    EXPECT_EQ(clSetKernelArg(kernel, 1, 8, &items), CL_INVALID_ARG_SIZE);
    EXPECT_EQ(clSetKernelArg(kernel, 2, 4, &items), CL_INVALID_ARG_INDEX);
    EXPECT_CL(clSetKernelArg(kernel, 1, 4, &items));
    EXPECT_EQ(
        clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr),
        CL_INVALID_WORK_GROUP_SIZE);
    EXPECT_EQ(
        clEnqueueNDRangeKernel(queue, kernel, 4, nullptr, &items, nullptr, 0, nullptr, nullptr),
        CL_INVALID_WORK_DIMENSION);
    EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, room.data(), 0, nullptr, nullptr),
              CL_INVALID_OPERATION);
    EXPECT_EQ(
        clEnqueueWriteBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 2, room.data(), 0, nullptr, nullptr),
        CL_INVALID_VALUE);
    EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer, make_part(buffer, 1024, 1024), 1000, 0, 100, 0,
                                  nullptr, nullptr),
              CL_MEM_COPY_OVERLAP);
    EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, room.data(), 0, nullptr, nullptr),
              CL_INVALID_VALUE);
    EXPECT_EQ(code_of(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &unaligned),
              CL_MISALIGNED_SUB_BUFFER_OFFSET);
    EXPECT_EQ(code_of(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, nullptr),
              CL_INVALID_HOST_PTR);
    EXPECT_EQ(code_of(clCreateBuffer, context, 0, (1U << 30) + 1, nullptr), CL_INVALID_BUFFER_SIZE);
    EXPECT_EQ(code_of(clCreateKernel, program, "absent"), CL_INVALID_KERNEL_NAME);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_INVALID_OPERATION);
    EXPECT_EQ(std::ranges::count(testing::internal::GetCapturedStderr(), '\n'), 14);
}

TEST_F(Handles, ContextsDoNotMixAndAreToldOfTheirErrors) {
    std::string told;
    const auto tell = [](const char* text, const void*, std::size_t, void* to) {
        *static_cast<std::string*>(to) = text;
    };
    cl_context other =
        keep(clCreateContext(nullptr, 1, &device, tell, &told, nullptr), clReleaseContext);
    cl_command_queue others =
        keep(clCreateCommandQueue(other, device, 0, nullptr), clReleaseCommandQueue);
    EXPECT_EQ(launch(make_kernel(program, "add", make_buffer(64), 1), 16, {}, nullptr, others),
              CL_INVALID_CONTEXT);
    EXPECT_THAT(told, HasSubstr("different contexts"));
}

TEST_F(Handles, CountsAreTheClientsAndChildrenKeepTheirParents) {
    const Ints values = count_from(0, 512);
    cl_mem parent = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 2048,
                                   const_cast<int*>(values.data()), nullptr);
    cl_mem part = make_part(parent, 1024, 1024);
    ASSERT_CL(launch(make_kernel(program, "add", part, 1), 256));
    EXPECT_EQ(ask<cl_uint>(clGetMemObjectInfo, parent, CL_MEM_REFERENCE_COUNT), 1U);
    ASSERT_CL(clReleaseMemObject(parent));
    EXPECT_EQ(ask<cl_mem>(clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT), parent);
    EXPECT_EQ(read(part), count_from(257, 256));
}

TEST_F(Handles, AForkedChildIsRefusedButMayRelease) {
    const pid_t child = fork();
    if (child == 0)
        _exit(clFinish(queue) != CL_SUCCESS && clReleaseCommandQueue(queue) == CL_SUCCESS ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace yoke::test
