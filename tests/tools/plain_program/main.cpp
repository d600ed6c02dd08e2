// A plain OpenCL program. It prints its threads before it has a context, its platforms, its
// device's name and a sum. It releases nothing before main() has returned.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <numeric>
#include <vector>

namespace {

cl_context context = nullptr;
cl_mem buffer = nullptr;

void release_late() {
    if (buffer != nullptr &&
        (clReleaseMemObject(buffer) != CL_SUCCESS || clReleaseContext(context) != CL_SUCCESS))
        std::abort();
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): that would fail the test.
int main() {
    (void)std::atexit(release_late);
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    cl_uint platforms = 0;
    clGetPlatformIDs(1, &platform, &platforms);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr) != CL_SUCCESS)
        return 1;
    std::cout << "threads "
              << std::distance(std::filesystem::directory_iterator("/proc/self/task"), {})
              << "\nplatforms " << platforms << '\n';
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    if (context == nullptr) return 1;
    std::array<char, 256> name{};
    clGetDeviceInfo(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr);

    const char* source = R"(
        kernel void count(global int* a) { a[get_global_id(0)] = get_global_id(0) % 7; }
        kernel void follow(global int* a) { a[get_global_id(0)] += a[get_global_id(0) / 2] / 100; })";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    std::vector<int> values(1 << 16);
    const std::size_t items = values.size();
    buffer = clCreateBuffer(context, 0, 4 * items, nullptr, nullptr);
    for (const char* const kernel_name : {"count", "follow"}) {
        cl_kernel kernel = clCreateKernel(program, kernel_name, nullptr);
        clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&buffer));
        const cl_int code =
            clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
        if (code != CL_SUCCESS) std::cout << kernel_name << " gives " << code << '\n';
    }
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4 * items, values.data(), 0, nullptr, nullptr);
    std::cout << name.data() << "\nsum " << std::accumulate(values.begin(), values.end(), 0)
              << '\n';
}
