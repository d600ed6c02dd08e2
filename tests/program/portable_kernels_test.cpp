// How a kernel is spelt makes no difference to how it is divided.

#include <cstdint>
#include <string>
#include <vector>

#include "infer/analyser.hpp"
#include "support/rig.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test::portable_kernels_test {
namespace {

/// Each kernel adds its input, its group's id and the range's size to its output.
constexpr std::string_view spellings = R"(
#define QUOTE(name) #name
#define HEADER(name) QUOTE(name.h)
#ifdef __OPENCL_VERSION__
#define FLAVOUR portable
#else
#define FLAVOUR missing
#endif
#include HEADER(FLAVOUR)

#ifdef SOME_CARD
#define get_group_id(d) card_group(d)
global int calls;
uint place(void) { uint id; asm("mov.u32 %0, %%ctaid.x;" : "=r"(id));
#else
uint place(void) { uint id = get_group_id(0);
#endif
    return id + get_global_size(0);
}

#define PASTE(a, b) a##_##b
#define NAMED(name, type) PASTE(name, type)
#define ARRAYS(type) global type* const in, global type* restrict out
#define APPLY(function) function()
#define BEGIN { const size_t i = get_global_id(0);
#define KERNEL(name, ...) kernel void NAMED(name, T)(__VA_ARGS__) BEGIN

KERNEL(made, ARRAYS(T)) out[i] += in[i] + APPLY(place); }

typedef global uint* Words;
#ifdef WITH_BIAS
kernel void untyped(global const void* in, const Words out, global uint* bias) {
#else
kernel void untyped(global const void* in, const Words out) {
#endif
#pragma OPENCL FP_CONTRACT OFF
    const size_t i = get_global_id(0);
    out[i] += ((global const uint*)in)[i] + place() * (__OPENCL_VERSION__ >= 100);
}

kernel void caller(global uint* in, global uint* out) { made_uint(in, out); })";

TEST(PortableKernels, AreStreamedInSlices) {
    if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
    constexpr std::uint32_t n = 1 << 15;
    constexpr std::uint32_t group = 64;
    const TempDir dir;
    dir.write("portable.h", "#define T uint\n");
    const Runtime rt(some_devices(2), {.shares = {{1, 1}}, .zero_copy = false, .memory_limit = n});
    const Program program = rt.compile_file(dir.write("main.cl", spellings));

    std::vector<std::uint32_t> expected(n);
    for (std::uint32_t i = 0; i < n; ++i) expected[i] = 7 + i + i / group + n;
    for (const char* name : {"made_uint", "untyped", "caller"}) {
        const Kernel kernel = program.kernel(name);
        const auto out = rt.array(std::vector<std::uint32_t>(n, 7));
        const Report report =
            kernel(Range(n).group(group), rt.array(iota<std::uint32_t>(n)), out).report();
        EXPECT_TRUE(out.to_vector() == expected) << name;
        EXPECT_THAT(each(report, &DeviceReport::items), testing::Each(n / 2)) << report;
        EXPECT_FALSE(kernel.may_write(0)) << name;
    }
}

TEST(PortableKernels, PiecesSeeTheLaunchThroughTheBuiltInsOfLaterVersions) {
    if (cpu().info().version < "OpenCL 3.0") GTEST_SKIP() << "it needs OpenCL 3.0";
    constexpr std::size_t width = 12;
    constexpr std::size_t height = 8;
    const Runtime rt({cpu(), cpu()}, {.shares = {{1, 1}}, .zero_copy = false});
    const Program program = rt.compile(R"(
        kernel void k(global uint4* out) {
            out[get_global_id(1) * 12 + get_global_id(0) - 5] =
                (uint4)(get_global_linear_id(), get_local_linear_id(), get_enqueued_local_size(0),
                        get_enqueued_local_size(1));
        })",
                                       {.flags = "-cl-std=CL3.0"});
    std::vector<std::uint32_t> expected;
    for (std::uint32_t i = 0; i < width * height; ++i)
        expected.insert(expected.end(),
                        {i, static_cast<std::uint32_t>(i / width % 2 * 3 + i % 3), 3, 2});
    std::vector<std::uint32_t> out(expected.size());
    const Report report =
        program.kernel("k")(Range(width, height).group(3, 2).offset(5, 0), split(out, width))
            .report();
    EXPECT_EQ(out, expected);
    EXPECT_THAT(each(report, &DeviceReport::items), testing::Each(width * height / 2)) << report;
}

}  // namespace
}  // namespace yoke::test::portable_kernels_test
