// Each driver's limits and history.

#include <chrono>
#include <future>
#include <thread>

#include "drivers/fixture.hpp"
#include "runtime/core.hpp"

namespace yoke::test::traits {
namespace {

using testing::Each;
using testing::ElementsAre;

using Traits = Simulated;

/// One text for all, so that PoCL's cache serves most builds.
constexpr const char* source = R"(
    kernel void ids(ulong first, global ulong* y) { y[get_global_id(0) - first] = get_global_id(0); }
    kernel void bump(global int* y) { y[get_global_id(0)] += 1; }
    kernel void mark(global int* y) { *y = 1; })";

TEST_F(Traits, IdsPast32BitsAreTrueOnAnIntelGpu) {
    const Runtime rt = runtime_on({intel_gpu()});
    constexpr std::uint64_t first = (std::uint64_t{5} << 32) + 3;
    const auto y = rt.array<std::uint64_t>(64);
    rt.compile(source).kernel("ids")(Range(64).offset(first), first, whole(y));
    EXPECT_EQ(y.to_vector(), iota<std::uint64_t>(64, first));
}

TEST_F(Traits, AnIntelGpuWorksInPlaceOnlyWhereItsDriverDoes) {
    const Runtime rt = runtime_on({intel_gpu()}, {.zero_copy = true});
    const Kernel bump = rt.compile(source).kernel("bump");
    const auto own = rt.array(std::vector<int>(1001, 1));
    EXPECT_TRUE(bump(Range(1001).group(1), own).report().devices[0].in_place);
    EXPECT_THAT(own.to_vector(), Each(2));

    struct alignas(4096) Page {
        std::array<int, 1024> values{};
    };
    for (const std::size_t count : {1001, 1008}) {
        const auto page = std::make_unique<Page>();
        const std::span values(page->values.data(), count);
        EXPECT_EQ(bump(Range(count).group(1), values).report().devices[0].in_place, count == 1008);
        EXPECT_EQ(std::ranges::count(page->values, 1), count);
    }
}

TEST_F(Traits, NoCommandIsPastTheDriversLimits) {
    constexpr std::uint64_t limit = std::uint64_t{1} << 32;
    for (SimulatedDriver each : {SimulatedDriver(), amd_gpu()}) {
        each.skips_kernels = true;
        const Runtime rt = runtime_on({each});
        const Kernel mark = rt.compile(source).kernel("mark").bind(rt.array<int>(1));
        for (const Range& range : {Range(256 * limit), Range(3, 2 * limit).group(1, 64),
                                   Range(1 << 14, 1 << 14, 1 << 14)}) {
            driver(0).commands.clear();
            mark(range).wait();
            std::uint64_t items = 0;
            for (const auto& [offset, size, group] : driver(0).commands) {
                items += detail::product(size);
                ASSERT_LT(detail::product(size) / detail::product(group), limit);
                ASSERT_TRUE(!each.is_gpu || std::ranges::max(size) < limit);
            }
            EXPECT_EQ(items, detail::product(range.sizes()));
        }
        EXPECT_THAT([&] { mark(Range(std::uint64_t{1} << 62)); }, refuses("the driver's commands"));
    }
}

TEST_F(Traits, RusticlRunsLargeGroupsAndIsTimedByTheHost) {
    const Runtime rt = runtime_on({rusticl()});
    const Kernel bump = rt.compile(source).kernel("bump");
    const auto y = rt.array<int>(1 << 20);
    // No processor adds to a million numbers in a microsecond.
    for (int round = 0; round < 3; ++round)
        EXPECT_GT(bump(Range(y.size()).group(64), y).report().devices[0].kernel_seconds, 1e-6);
    EXPECT_EQ(std::ranges::count(y.read(), 3), y.size());
}

TEST_F(Traits, AKernelWithNoParametersRunsOnNvidia) {
    const Runtime rt =
        runtime_on({{.platform = "NVIDIA CUDA", .is_gpu = true, .needs_a_parameter = true}});
    const Program program = rt.compile(R"(
        kernel void first(void);
        kernel void first(void) {}
        kernel void second() { first(); })");
    for (const char* name : {"first", "second"})
        EXPECT_THAT(items(program.kernel(name)(Range(4))), ElementsAre(4));
}

TEST_F(Traits, ABuildThatPoclLosesToAnotherProcessIsMadeAgain) {
    const char* const seven = "kernel void seven(global int* y) { y[0] = 7; }";
    std::vector<int> y(1);
    runtime_on({{.lost_builds = 2}}).compile(seven).kernel("seven")(Range(1), y);
    EXPECT_EQ(y[0], 7);
    EXPECT_THAT([&] { (void)runtime_on({{.lost_builds = 99}}).compile(seven); },
                refuses<BuildError>("failed to build"));
}

TEST_F(Traits, ALinkThatPoclLosesToAnotherProcessIsMadeAgain) {
    const std::vector<detail::TranslationUnit> units{
        {"int seven(void); kernel void k(global int* y) { y[0] = seven(); }", ""},
        {"int seven(void) { return 7; }", ""}};
    const auto backend = discover({{.lost_builds = 2}}).devices.at(0)->open();
    EXPECT_THAT(backend->link(units, "", detail::LinkStage::executable)->kernels(),
                ElementsAre(testing::Field(&detail::BuiltKernel::name, "k")));
    EXPECT_EQ(driver(0).lost_builds, 0);
}

TEST_F(Traits, APinCoversItsArrayOnAnIntelCardAndEndsWithoutTheLock) {
    constexpr std::size_t bytes = 4 << 20;
    SimulatedDriver card = intel_gpu();
    card.is_discrete = true;
    card.in_place_multiple = 1;
    const Runtime rt = runtime_on({card}, {.memory_limit = 3 * bytes, .pin_limit = bytes});
    std::vector<std::future<void>> lockers;
    int unpinned = 0;
    const auto pin = [&](const Array<char>& array) {
        for (int trip = 0; trip < 3; ++trip) {
            array.write()[0] = 1;
            array.prefetch(rt.devices()[0]).wait();
        }
        EXPECT_EQ(std::ranges::count(driver(0).mapped_bytes, bytes), unpinned + 1);
    };
    driver(0).before_unmap = [&] {
        ++unpinned;
        // The thread is kept until the test ends, so that a held lock fails it and does not hang.
        lockers.push_back(std::async(std::launch::async, [&] {
            const auto guard = detail::Internals::core(rt).scheduler.lock();
        }));
        EXPECT_EQ(lockers.back().wait_for(std::chrono::seconds(10)), std::future_status::ready);
    };
    std::vector<char> memory(bytes);
    pin(rt.wrap(memory));
    EXPECT_EQ(unpinned, 1);

    const auto evicted = rt.wrap(memory);
    pin(evicted);
    rt.array<char>(2 * bytes).prefetch(rt.devices()[0]).wait();
    EXPECT_EQ(unpinned, 2);
    driver(0).before_unmap = nullptr;
}

}  // namespace
}  // namespace yoke::test::traits
