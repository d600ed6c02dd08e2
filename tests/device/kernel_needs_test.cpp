// Kernels that need more of a device, or of a launch, than their plain words show.

#include <sys/mman.h>

#include <cmath>

#include "support/page_buffer.hpp"
#include "support/rig.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test::kernel_needs {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

bool is_pocl(const Device& device) {
    return device.info().platform == "Portable Computing Language";
}

Runtime two_cpus() {
    return Runtime({cpu(), cpu()}, {.shares = {{1, 1}}, .zero_copy = true});
}

TEST(Cutting, AKernelThatAPreludeCannotReachRunsAsOneCommand) {
    constexpr int prime = 10007;
    const Runtime rt = two_cpus();
    std::vector<const char*> texts{"#undef get_global_size\n#define SIZE get_global_size(0)",
                                   "size_t yoke_get_global_size(uint d) { return "
                                   "get_global_size(d); }\n#define SIZE yoke_get_global_size(0)"};
    if (is_pocl(cpu()))
        texts.push_back("size_t _Z15get_global_sizej(uint);\n#define SIZE _Z15get_global_sizej(0)");
    for (const std::string text : texts) {
        std::vector<int> y(prime);
        const Report report =
            rt.compile(text + "\nkernel void k(global int* y) { y[get_global_id(0)] = SIZE; }")
                .kernel("k")(Range(prime), split(y))
                .report();
        EXPECT_EQ(std::ranges::count(y, prime), prime) << text;
        EXPECT_THAT(report.reason, HasSubstr("could tell a piece of the launch from the whole"));
    }
}

TEST(Cutting, WhatNoDeviceCompilesIsNoObstacle) {
    std::vector<int> y(512);
    const Event done = two_cpus()
                           .compile(R"(
        #ifndef __OPENCL_VERSION__
        #define get_global_size(d) __builtin_amdgcn_grid_size_x()
        #endif
        // These are words of the probe that tells which branches a device takes.
        #define YOKE_BRANCH_0
        #define yoke_unused )
        kernel void k(global int* y) { y[get_global_id(0)] = get_global_size(0); })")
                           .kernel("k")(Range(512), split(y));
    EXPECT_THAT(each(done.report(), &DeviceReport::items), ElementsAre(256, 256));
    EXPECT_THAT(y, Each(512));
}

TEST(Cutting, LinearIdsAreTrueInCxxForOpencl) {
    if (!cpu().info().platform.starts_with("Intel")) GTEST_SKIP() << "it needs Intel's runtime";
    std::vector<int> y(512);
    const Event done =
        two_cpus()
            .compile(
                "kernel void k(global int* y) { y[get_global_id(0)] = get_global_linear_id(); }",
                {.flags = "-cl-std=CLC++"})
            .kernel("k")(Range(512), split(y));
    EXPECT_THAT(each(done.report(), &DeviceReport::items), ElementsAre(256, 256));
    EXPECT_EQ(y, iota<int>(512));
}

TEST(Alignment, MemoryIsUsedInPlaceOnlyIfEveryAccessIsAligned) {
    struct alignas(128) Storage {
        std::array<float, 1024 + 32> values;
    };
    for (const bool has_analyser : {true, false}) {
        Options options{.shares = {{1}}, .zero_copy = true};
        if (!has_analyser) options.analyser = "off";
        const Kernel square = Runtime(cpu(), options)
                                  .compile(R"(
            typedef float quad __attribute__((mode(V4SF)));
            kernel void square(global float* x) {
                global quad* own = (global quad*)x + get_global_id(0);
                *own *= *own;
            })")
                                  .kernel("square");
        for (const std::size_t skipped_bytes : {0, 8, 16}) {
            Storage storage{};
            storage.values.fill(3);
            const std::span x(storage.values.data() + skipped_bytes / sizeof(float), 1024);
            const Report report = square(Range(256), x).report();
            EXPECT_EQ(std::ranges::count(x, 9), 1024);
            if (!is_pocl(cpu())) continue;
            EXPECT_EQ(
                report.devices[0].in_place,
                skipped_bytes == 0 || (skipped_bytes == 16 && report.arguments.at(0).inferred))
                << skipped_bytes;
        }
    }
}

TEST(PrivateMemory, IsHeldAgainstAThreadsStack) {
    if (!is_pocl(cpu())) GTEST_SKIP() << "only PoCL keeps it on a stack";
    constexpr std::size_t n = 16384;
    for (const bool has_analyser : {true, false}) {
        Options options{.shares = {{1}}};
        if (!has_analyser) options.analyser = "off";
        const Program program = Runtime(cpu(), options).compile(R"(
            #define PICK(length)                                \
                const int i = get_global_id(0);                 \
                int table[length];                              \
                for (int k = 0; k < (i < 2 ? length : 2); ++k) table[k] = k + i; \
                y[i] = table[y[i]];
            void pick(global int* y) { PICK(16 * 1024) }
            kernel void large(global int* y) { pick(y); }
            kernel void huge(global int* y) { PICK(1 << 28) })");
        std::vector<int> y(n, 1);
        program.kernel("large")(Range(n), y);
        EXPECT_EQ(y, iota<int>(n, 1));
        EXPECT_THAT([&] { program.kernel("large")(Range(n).group(4096), y); },
                    refuses("65536 bytes of private memory", "groups of at most"));
        EXPECT_THAT([&] { program.kernel("huge")(Range(4), y); },
                    refuses("private memory", "stack"));
    }
}

TEST(Warnings, AreSeenOnTheProgramAndInTheLogWhenBuiltAndWhenLoaded) {
    const TempDir cache;
    for (const int loads : {0, 1}) {
        const auto spy = std::make_shared<Spy>();
        std::string log;
        const Runtime rt(spied(cpu(), spy),
                         {.shares = {{1}},
                          .cache_dir = cache.path(),
                          .log_level = LogLevel::warning,
                          .log = [&](LogLevel, std::string_view line) { log += line; }});
        const std::string warnings =
            rt.compile("#warning mind the gap\nkernel void k(int n) {}").warnings();
        EXPECT_EQ(spy->loads, loads);
        EXPECT_THAT(warnings, testing::AllOf(HasSubstr(cpu().name()), HasSubstr("<source>:1"),
                                             HasSubstr("mind the gap")));
        EXPECT_THAT(log, HasSubstr("mind the gap"));
    }
    EXPECT_EQ(common_kernels(separate({1})).warnings(), "");
}

TEST(ExactRounding, GivesTheHostsBitsAndAKernelTellsWhatItMayWrite) {
    const Runtime rt(cpu(), {.shares = {{1}}});
    const Kernel kernel = rt.compile(R"(
        kernel void residue(global const float* x, global const float* cast, global float* y) {
            ((global float*)cast)[0] = sqrt(x[0]) / x[1];
            y[0] = x[0] * x[0] - x[1];
        })",
                                     {.exact_rounding = true})
                              .kernel("residue");
    // The square is 1 + 2^-12 + 2^-26, whose last term only a fused operation keeps.
    const Array<float> x = rt.array({1 + 0x1p-13F, 1 + 0x1p-12F});
    const Array<float> quotient = rt.array<float>(1);
    const Array<float> residue = rt.array<float>(1);
    kernel(Range(1), x, quotient, residue);
    EXPECT_EQ(residue.read()[0], 0);
    EXPECT_EQ(quotient.read()[0], std::sqrt(1 + 0x1p-13F) / (1 + 0x1p-12F));

    EXPECT_TRUE(kernel.may_write(1));
    EXPECT_TRUE(kernel.may_write(2));
    EXPECT_THAT([&] { (void)kernel.may_write(3); }, refuses("3 parameters", "index 3"));
}

TEST(HostPages, AnArrayStartsOnAPageOfAnySizeAndKeepsAllOfItsBytes) {
    constexpr std::size_t page = 64 << 10;
    for (std::size_t size = 2 << 20; size < (2 << 20) + 2 * page; size += 20000) {
        std::byte* const memory = detail::map_staggered(size, page);
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory) % page, 0U);
        const std::size_t mapped = (size + page - 1) / page * page;
        EXPECT_EQ(msync(memory, mapped, MS_ASYNC), 0) << "a part of it is not mapped";
        munmap(memory, mapped);
    }
}

}  // namespace
}  // namespace yoke::test::kernel_needs
