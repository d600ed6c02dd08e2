// Arrays that are handed to plain OpenCL code, and taken back.

#include <yoke/opencl.hpp>

#include "support/rig.hpp"

namespace yoke::test::interop_test {
namespace {

using testing::Each;
using Words = std::vector<std::uint32_t>;

constexpr std::size_t n = 4096;

/// With nothing of yoke's but its handles.
void enqueue_tripling(cl_context context, cl_command_queue queue, cl_mem buffer) {
    const char* source = "kernel void triple(global uint* y) { y[get_global_id(0)] *= 3; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    ASSERT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "triple", nullptr);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer));
    EXPECT_EQ(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, nullptr, 0, nullptr, nullptr),
              CL_SUCCESS);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

TEST(Interop, AnArrayGoesToPlainOpenclAndComesBack) {
    for (const bool zero_copy : {false, true}) {
        const Runtime rt({cpu(), strongest()}, {.shares = {{1, 1}}, .zero_copy = zero_copy});
        const Kernel shift = common_kernels(rt).kernel("shift");
        const auto y = rt.array(Words(n, 1));
        shift(Range(n), split(y), split(y));
        {
            const opencl::Loan loan = opencl::lend(y, 1);
            enqueue_tripling(opencl::context(rt, 1), opencl::queue(rt, 1), loan.buffer());
            EXPECT_THAT([&] { (void)y.read(); }, refuses("lent"));
            EXPECT_THAT([&] { (void)opencl::lend(y, 0); }, refuses("loan"));
            EXPECT_THROW(shift(Range(n), split(y), split(y)), ArgumentError);
        }
        shift(Range(n), split(y), split(y));
        EXPECT_THAT(y.to_vector(), Each(7));
    }
}

TEST(Interop, AnArrayIsLentAsAnyTypeButOnlyWhole) {
    const Runtime rt(cpu());
    const auto y = rt.array(Words(n, 2));
    EXPECT_THAT([&] { (void)opencl::lend(y.part(1), 0); }, refuses("lend the whole array"));
    enqueue_tripling(opencl::context(rt, 0), opencl::queue(rt, 0),
                     opencl::lend(y.as<float>(), 0).buffer());
    EXPECT_THAT(y.to_vector(), Each(6));
}

TEST(Interop, ALentBufferIsNeverEvicted) {
    const Runtime rt(cpu(), {.shares = {{1}}, .zero_copy = false, .memory_limit = 8 * n});
    const Kernel shift = common_kernels(rt).kernel("shift");
    const auto y = rt.array<std::uint32_t>(n);
    y.fill(5);
    {
        const opencl::Loan loan = opencl::lend(y, 0);
        for (int round = 0; round < 2; ++round) {
            const auto other = rt.array<std::uint32_t>(n);
            shift(Range(n), split(other), split(other)).wait();
        }
        const auto large = rt.array<std::uint32_t>(2 * n);
        EXPECT_THAT([&] { shift(Range(2 * n), split(large), split(large)).wait(); },
                    refuses<Error>("lent"));
        enqueue_tripling(opencl::context(rt, 0), opencl::queue(rt, 0), loan.buffer());
    }
    EXPECT_THAT(y.to_vector(), Each(15));
}

}  // namespace
}  // namespace yoke::test::interop_test
