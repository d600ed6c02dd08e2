// A divided launch gives what one device would, and moves only what it must.

#include <algorithm>

#include "support/rig.hpp"

namespace yoke::test::division_test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Gt;
using testing::HasSubstr;
using Words = std::vector<std::uint32_t>;

Program id_kernels(const Runtime& runtime) {
    return runtime.compile(
#include "ids.cl.inc"
    );
}

std::vector<std::uint64_t> items(const Event& event) {
    return each(event.report(), &DeviceReport::items);
}

std::size_t devices_used(const Event& event) {
    return static_cast<std::size_t>(
        std::ranges::count_if(items(event), [](auto n) { return n > 0; }));
}

/// The built-ins' values, as OpenCL defines them.
std::vector<std::uint64_t> expected_ids(const Range& range) {
    const auto& size = range.sizes();
    const auto& group = range.group_sizes();
    const auto& offset = range.offsets();
    const std::size_t last = range.dimensions() - 1;
    const std::uint64_t count = size[0] * size[1] * size[2];
    std::vector<std::uint64_t> out(24 * offset[last] * (count / size[last]));
    for (std::uint64_t i = 0; i < count; ++i) {
        const Range::Sizes at{i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
        for (std::size_t d = 0; d < 3; ++d) {
            out.insert(out.end(), {offset[d] + at[d], at[d] % group[d], at[d] / group[d], size[d],
                                   group[d], size[d] / group[d], offset[d], range.dimensions()});
        }
    }
    return out;
}

TEST(Division, EveryBuiltInReadsAsInOneLaunch) {
    const Runtime rt = separate({2, 1, 3});
    const Kernel ids = id_kernels(rt).kernel("ids");
    for (const Range& range :
         {Range(288).group(48).offset(7), Range(6, 18).group(3, 3).offset(2, 5),
          Range(4, 3, 12).group(2, 1, 2).offset(1, 2, 3)}) {
        const auto expected = expected_ids(range);
        const std::size_t last = range.dimensions() - 1;
        const auto out = rt.array<std::uint64_t>(expected.size());
        const Event done =
            ids(range, split(out, expected.size() / (range.offsets()[last] + range.sizes()[last])));
        EXPECT_EQ(out.to_vector(), expected);
        EXPECT_THAT(items(done), Each(Gt(0)));
    }
}

TEST(Division, GroupsKeepTheirNumbersInASmallFarPiece) {
    const std::size_t n = 48 * 2800;
    const Runtime rt = separate({2780, 20});
    const auto x = rt.array(iota<std::uint32_t>(n));
    const auto sums = rt.array<std::uint32_t>(n / 48);
    const Event done = id_kernels(rt).kernel("group_sums")(
        Range(n).group(48), split(x), overwrite(per_group(sums)), local<std::uint32_t>(48));
    EXPECT_THAT(items(done), ElementsAre(133440, 960));
    const auto got = sums.read();
    for (std::uint32_t g = 0; g < n / 48; ++g) ASSERT_EQ(got[g], 48 * 48 * g + 47 * 24) << g;
}

TEST(Division, PerGroupNumbersGroupsRowByRow) {
    const Runtime rt = separate({1, 1});
    const auto out = rt.array<std::uint32_t>(12);
    const Event done =
        id_kernels(rt).kernel("number_groups")(Range(6, 8).group(2, 2), per_group(out));
    EXPECT_THAT(out.to_vector(), ElementsAre(0, 1, 2, 100, 101, 102, 200, 201, 202, 300, 301, 302));
    EXPECT_THAT(each(rt.report(), &DeviceReport::downloaded), ElementsAre(24, 24));
    EXPECT_EQ(devices_used(done), 2U);
}

TEST(Division, AnySizeRunsEachItemOnce) {
    const Runtime rt = separate({1, 2, 1});
    const Kernel axpy = common_kernels(rt).kernel("axpy");
    for (const std::size_t n : {1, 2, 3, 97, 1021, 20011}) {
        Words y(n, 1);
        const Event done = axpy(Range(n), 3, split(iota<std::uint32_t>(n)), split(y));
        for (std::size_t i = 0; i < n; ++i) ASSERT_EQ(y[i], 1 + 3 * i) << i << " of " << n;
        EXPECT_EQ(total(done.report(), &DeviceReport::items), n);
    }
}

TEST(Division, EachDeviceGetsAndHoldsOnlyItsSlice) {
    const auto spy = std::make_shared<Spy>();
    const Runtime rt({spied(cpu()), spied(cpu(), spy)}, {.shares = {{3, 1}}, .zero_copy = false});
    const std::size_t n = 1 << 16;
    const auto x = rt.array(iota<std::uint32_t>(n));
    const auto y = rt.array(Words(n, 9));
    common_kernels(rt).kernel("scale")(Range(n), 2, split(x), overwrite(split(y)), n);
    EXPECT_EQ(y.read()[n - 1], 2 * (n - 1) + 1);

    EXPECT_THAT(each(rt.report(), &DeviceReport::uploaded), ElementsAre(3 * n, n));
    EXPECT_THAT(each(rt.report(), &DeviceReport::downloaded), ElementsAre(3 * n, n));
    EXPECT_LT(spy->allocated_bytes, 2 * n * 4 / 3);
}

TEST(Division, WhatAKernelLeavesAloneIsKept) {
    const Runtime rt = separate({1, 1});
    const auto y = rt.array(iota<std::uint32_t>(512));
    common_kernels(rt).kernel("mark_odd")(Range(512), split(y), 0);
    const auto got = y.read();
    for (std::uint32_t i = 0; i < 512; ++i) ASSERT_EQ(got[i], i % 2 == 0 ? i : 0);
}

TEST(Division, PaddingOverwritesNothing) {
    const Runtime rt = separate({1, 1});
    const auto x = rt.array(iota<std::uint32_t>(100));
    const auto y = rt.array(Words(128, 7));
    common_kernels(rt).kernel("scale")(Range(100).group(32).round_up(), 1, split(x),
                                       overwrite(split(y, 1)), 100);
    Words expected = iota<std::uint32_t>(100, 1);
    expected.resize(128, 7);
    EXPECT_EQ(y.to_vector(), expected);
}

TEST(Division, AStencilMovesOnlyItsMarginsBetweenSteps) {
    const int w = 37;
    const int h = 96;
    const Runtime rt = separate({1, 1, 1});
    const Kernel cross = common_kernels(rt).kernel("cross2d");
    Words expected = iota<std::uint32_t>(std::size_t{w} * h);
    auto in = rt.array(expected);
    auto out = rt.array<std::uint32_t>(expected.size());
    for (int step = 0; step < 5; ++step) {
        const Report report = cross(Range(w, h), halo(in, 1), overwrite(split(out)), w, h).report();
        std::swap(in, out);
        const Words old = expected;
        const auto at = [&](int x, int y) {
            return old[std::clamp(y, 0, h - 1) * w + std::clamp(x, 0, w - 1)];
        };
        for (int i = 0; i < w * h; ++i) {
            const int x = i % w;
            const int y = i / w;
            expected[i] = at(x - 1, y) + 3 * at(x + 1, y) + 5 * at(x, y - 1) + 7 * at(x, y + 1);
        }
        if (step == 0) continue;
        EXPECT_THAT(each(report, &DeviceReport::uploaded), ElementsAre(4 * w, 8 * w, 4 * w));
        EXPECT_THAT(each(report, &DeviceReport::downloaded), ElementsAre(4 * w, 8 * w, 4 * w));
    }
    EXPECT_EQ(in.to_vector(), expected);
}

TEST(Division, AHistogramAddsToItsOldCountsOnce) {
    const Runtime rt = separate({1, 2, 3});
    const Kernel histogram = common_kernels(rt).kernel("histogram");
    const auto x = rt.array(iota<std::uint32_t>(6000));
    const auto bins = rt.array(Words{5, 6, 7});
    EXPECT_EQ(devices_used(histogram(Range(6000), split(x), reduce(bins, Reduction::sum), 3)), 3U);
    histogram.on("1")(Range(6000), split(x), reduce(bins, Reduction::sum), 3);
    histogram(Range(6000), split(x), reduce(bins, Reduction::sum), 3);
    EXPECT_THAT(bins.to_vector(), ElementsAre(6005, 6006, 6007));
}

TEST(Division, MinimaMaximaFlagsAndFloatSumsMerge) {
    const Runtime rt = separate({1, 1, 1});
    const Program program = id_kernels(rt);
    std::vector<int> least{50};
    std::vector<int> most{5000};
    std::vector<std::uint8_t> flag{0};
    const Event done = program.kernel("extremes")(
        Range(3000), split(iota<int>(3000, -2000)), reduce(least, Reduction::min),
        reduce(most, Reduction::max), reduce(flag, Reduction::max));
    EXPECT_EQ(devices_used(done), 3U);
    EXPECT_EQ(least[0], -2000);
    EXPECT_EQ(most[0], 5000);
    EXPECT_EQ(flag[0], 1);

    std::vector<float> sum{0.25F};
    program.kernel("add_halves")(Range(300), reduce(sum, Reduction::sum));
    EXPECT_EQ(sum[0], 150.25F);
}

TEST(Division, WhatIsNotSafeStaysOnOneDeviceAndSaysWhy) {
    const Runtime rt = separate({1, 3});
    const Program program = common_kernels(rt);
    const auto x = rt.array(iota<std::uint32_t>(256));
    const auto y = rt.array<std::uint32_t>(256);
    const auto expect_whole = [](const Event& done, const char* why) {
        EXPECT_THAT(items(done), ElementsAre(0, 256));
        EXPECT_THAT(done.report().reason, HasSubstr(why));
    };
    expect_whole(program.kernel("axpy")(Range(256), 1, split(x), whole(y)), "any element of 'y'");
    expect_whole(program.kernel("axpy")(Range(256), 1, split(x), halo(y, 1)), "neighbours");
    expect_whole(program.kernel("axpy")(Range(256), 0, halo(y, 1), split(y)),
                 "'x' and 'y' are the same");
    EXPECT_EQ(devices_used(program.kernel("axpy")(Range(256), 1, split(y), split(y))), 2U);
    EXPECT_EQ(y.read()[255], 4 * 255U);
}

TEST(Division, SpansOfOneVectorAliasByAddress) {
    const Runtime rt = separate({1, 1});
    const Kernel shift = common_kernels(rt).kernel("shift");
    Words values = iota<std::uint32_t>(512);
    const std::span all(values);
    // The first span covers the second, but the items touch different halves.
    EXPECT_EQ(devices_used(shift(Range(256), split(all, 1), split(all.subspan(256)))), 2U);
    EXPECT_EQ(values[256], 1U);
    EXPECT_EQ(values[511], 256U);
    // Here one item writes what another may read, though it only adds zero times that.
    const Kernel axpy = common_kernels(rt).kernel("axpy");
    const Words before = values;
    EXPECT_EQ(
        devices_used(axpy(Range(256), 0, split(all.first(256)), split(all.subspan(255, 256)))), 1U);
    EXPECT_EQ(values, before);
}

TEST(Division, AKernelThatCannotBeRewrittenIsStillDivided) {
    const Runtime rt = separate({1, 1, 1});
    const Kernel twice = rt.compile(R"(
        #define y y
        kernel void twice(global uint* y) { y[get_global_id(0)] *= 2; })")
                             .kernel("twice");
    Words y = iota<std::uint32_t>(9000);
    EXPECT_EQ(devices_used(twice(Range(y.size()), split(y))), 3U);
    for (std::size_t i = 0; i < y.size(); ++i) ASSERT_EQ(y[i], 2 * i);
}

TEST(Division, ARewriteOfTheWrongDefinitionGivesWayToWholeBuffers) {
    const Runtime rt = balanced(3);
    const Kernel twice = rt.compile(R"(
        #define JOIN(a, b) a##b
        #ifdef OTHER
        kernel void twice(global uint* y) {}
        #else
        kernel void JOIN(twi, ce)(global uint* y) { y[get_global_id(0)] *= 2; }
        #endif)")
                             .kernel("twice");
    const auto y = rt.array(Words(9000, 1));
    for (int i = 0; i < 3; ++i) twice(Range(y.size()), split(y));
    EXPECT_EQ(y.to_vector(), Words(9000, 8));
}

TEST(Division, RepeatsOfOneDeviceAreToldApart) {
    const Runtime rt({cpu(), cpu()}, {.shares = {{1, 1}}});
    const auto y = rt.array<std::uint32_t>(512);
    EXPECT_THAT(
        items(common_kernels(rt).kernel("churn").on(rt.devices()[1])(Range(512), split(y), 1)),
        ElementsAre(0, 512));
}

TEST(Division, AKernelCanBePinnedToDevices) {
    const Runtime rt = separate({1, 1, 2});
    const Kernel churn = common_kernels(rt).kernel("churn");
    const auto y = rt.array<std::uint32_t>(3072);
    EXPECT_THAT(churn.shares(), ElementsAre(0, 0, 0));
    EXPECT_THAT(items(churn.on("0,2")(Range(3072), split(y), 1)), ElementsAre(1024, 0, 2048));
    EXPECT_THAT(items(churn.on(rt.devices()[1])(Range(3072), split(y), 1)),
                ElementsAre(0, 3072, 0));
    churn(Range(3072), split(y), 1).wait();
    EXPECT_THAT(churn.shares(), ElementsAre(0.25, 0.25, 0.5));
    const auto speeds = churn.speeds();
    EXPECT_THAT(speeds, Each(Gt(0)));
    EXPECT_DOUBLE_EQ(speeds[0] + speeds[1] + speeds[2], 1);
    EXPECT_THAT([&] { (void)churn.on(cpu()); }, refuses("not in its runtime"));
}

TEST(Division, EmptyRangesAndArraysSucceed) {
    const Runtime rt = separate({1, 1});
    const Program program = common_kernels(rt);
    const auto none = rt.array<std::uint32_t>(0);
    Words nothing;
    EXPECT_THAT(items(program.kernel("axpy")(Range(0), 1, split(none), split(nothing))), Each(0));
    EXPECT_THAT(items(program.kernel("axpy")(Range(0, 5).group(4, 4), 1, none, none)), Each(0));
    EXPECT_EQ(total(program.kernel("scale")(Range(64), 1, none, nothing, 0).report(),
                    &DeviceReport::items),
              64U);
    EXPECT_TRUE(none.read().empty());
}

}  // namespace
}  // namespace yoke::test::division_test
