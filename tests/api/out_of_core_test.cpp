// Data that a device cannot hold, and ids that its driver cannot take.

#include "support/rig.hpp"

#include <future>

namespace yoke::test::out_of_core_test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::uint32_t>;

constexpr std::uint64_t limit = 1 << 20;
constexpr std::size_t n = 1 << 20;  // Four times the limit.

class OutOfCore : public testing::Test {
protected:
    std::shared_ptr<Spy> spy = std::make_shared<Spy>();
    Runtime rt{spied(strongest(), spy),
               {.shares = {{1}}, .zero_copy = false, .memory_limit = limit}};
    Program kernels = common_kernels(rt);
    Kernel shift = kernels.kernel("shift");

    void TearDown() override { EXPECT_LE(spy->peak_bytes, limit); }
};

TEST_F(OutOfCore, MovesEachByteOnceEachWay) {
    const auto x = rt.array(iota<std::uint32_t>(n + 5));
    const auto y = rt.array<std::uint32_t>(n + 5);
    const Report report = shift(Range(n + 5), split(x), overwrite(split(y))).report();
    EXPECT_TRUE(y.to_vector() == iota<std::uint32_t>(n + 5, 1));
    EXPECT_THAT(report.reason, HasSubstr("streamed"));
    EXPECT_EQ(total(rt.report(), &DeviceReport::uploaded), 4 * (n + 5));
    EXPECT_EQ(total(rt.report(), &DeviceReport::downloaded), 4 * (n + 5));
}

TEST_F(OutOfCore, RunsAStencilLoopAndPlainVectors) {
    Words in = iota<std::uint32_t>(n);
    Words out(n);
    Words expected = in;
    for (int round = 0; round < 2; ++round) {
        kernels.kernel("blur")(Range(n), halo(in, 2), split(out), n, 2);
        std::swap(in, out);
        const Words before = expected;
        for (std::size_t i = 0; i < n; ++i) {
            expected[i] = 0;
            for (std::size_t j = i - std::min<std::size_t>(i, 2); j <= std::min(i + 2, n - 1); ++j)
                expected[i] = 3 * expected[i] + before[j];
        }
    }
    EXPECT_TRUE(in == expected);
}

TEST_F(OutOfCore, KeepsATableAndAReductionOnTheDevice) {
    const std::size_t entries = 100000;
    const auto table = rt.array(iota<std::uint32_t>(entries, 7));
    const auto y = rt.array<std::uint32_t>(n);
    const Event gathered = kernels.kernel("gather")(Range(n), table, entries, split(y));
    EXPECT_EQ(total(gathered.report(), &DeviceReport::uploaded), 4 * entries);
    const auto bins = rt.array(Words(16, 1));
    kernels.kernel("histogram")(Range(n), split(y), reduce(bins, Reduction::sum), 16);
    EXPECT_THAT(bins.to_vector(), Each(1 + n / 16));
    EXPECT_TRUE(y.to_vector() == iota<std::uint32_t>(n, 7));
}

TEST_F(OutOfCore, EvictsWhatWasUsedLeastRecently) {
    const std::size_t count = limit / 4 / 3;
    std::vector<Array<std::uint32_t>> arrays;
    arrays.reserve(4);
    for (int i = 0; i < 4; ++i) arrays.push_back(rt.array(Words(count, 10)));
    std::vector<bool> uploaded;
    for (const int i : {0, 1, 2, 0, 3, 0, 2, 1}) {
        const Event done = shift(Range(count), split(arrays[i]), split(arrays[i]));
        uploaded.push_back(total(done.report(), &DeviceReport::uploaded) > 0);
    }
    EXPECT_THAT(uploaded, ElementsAre(true, true, true, false, true, false, false, true));
    for (const auto& [i, value] : {std::pair(0, 13), {1, 12}, {2, 12}, {3, 11}}) {
        EXPECT_TRUE(arrays[i].to_vector() == Words(count, value)) << i;
    }
}

TEST_F(OutOfCore, ANewArrayInEachRoundStaysWithinTheLimit) {
    const std::size_t count = limit / 4 / 3;
    auto y = rt.array<std::uint32_t>(count);
    for (int round = 0; round < 30; ++round) {
        const auto next = rt.array<std::uint32_t>(count);
        shift(Range(count), split(y), split(next));
        y = next;
    }
    EXPECT_TRUE(y.to_vector() == Words(count, 30));
}

TEST_F(OutOfCore, RefusesWhatIsNeededWholeWithBothSizes) {
    const auto big = rt.array<std::uint32_t>(n);
    const auto y = rt.array(Words(64, 5));
    EXPECT_THAT(
        [&] { kernels.kernel("gather")(Range(64), whole(big), n, split(y)); },
        refuses("'gather'", "'table'", "4194304", "1048576", "needed whole", "YOKE_MEMORY_LIMIT"));
    EXPECT_THAT([&] { shift(Range(64), y, whole(big)); },
                refuses("'to'", "4194304", "1048576", "cannot be divided"));
    EXPECT_THAT([&] { big.prefetch(rt.devices()[0]); }, refuses("4194304", "1048576"));
    EXPECT_THAT(y.to_vector(), Each(5));
}

TEST(LargestAllocation, IsStreamedPastWithCopiesAndInPlace) {
    for (const bool zero_copy : {false, true}) {
        const auto spy = std::make_shared<Spy>();
        spy->disguise = [](DeviceInfo& info, detail::DriverTraits&) {
            info.max_allocation = limit;
        };
        const Runtime rt(spied(cpu(), spy), {.shares = {{1}}, .zero_copy = zero_copy});
        const auto y = rt.array(iota<std::uint32_t>(n));
        const Report report =
            common_kernels(rt).kernel("shift")(Range(n), split(y), split(y)).report();
        EXPECT_TRUE(y.to_vector() == iota<std::uint32_t>(n, 1));
        EXPECT_LE(spy->largest_buffer, limit);
        EXPECT_EQ(total(report, &DeviceReport::uploaded), zero_copy ? 0 : 4 * n);
    }
}

TEST(LargestAllocation, ShortLaunchesOnAPartOfALargerArrayKeepTheirBuffersUntilTheyEnd) {
    const auto spy = std::make_shared<Spy>();
    spy->seconds = 1e-6;
    spy->disguise = [](DeviceInfo& info, detail::DriverTraits&) { info.max_allocation = limit; };
    const Runtime rt(spied(cpu(), spy), {.shares = {{1}}, .zero_copy = true});
    const Kernel shift = common_kernels(rt).kernel("shift");
    const auto y = rt.array<std::uint32_t>(n);
    for (int i = 0; i < 50; ++i) {
        const Event launch = shift(Range(256).group(32), split(y, 1), split(y, 1));
        if (i < 4) launch.wait();
    }
    EXPECT_THAT(y.read(0, 256), testing::Each(50));
}

TEST(MemoryLimit, CountsPinsAndStaging) {
    const auto spy = std::make_shared<Spy>();
    spy->disguise = [](DeviceInfo&, detail::DriverTraits& driver) { driver.wants_pinning = true; };
    const std::uint64_t most = 56 << 20;  // The least that leaves a large host room for staging.
    const Runtime rt(spied(strongest(), spy),
                     {.shares = {{1}}, .zero_copy = false, .memory_limit = most});
    const Kernel shift = common_kernels(rt).kernel("shift");
    const auto pinned = rt.array<std::uint32_t>(2 * n);
    for (int trip = 0; trip < 3; ++trip) {
        shift(Range(2 * n), split(pinned), split(pinned));
        (void)pinned.write();
    }
    EXPECT_GE(spy->pinned_bytes, 8 * n);
    for (const std::size_t count : {10 * n, 16 * n}) {
        const auto y = rt.array(Words(count, 1));
        shift(Range(count), split(y), split(y));
        EXPECT_TRUE(y.to_vector() == Words(count, 2));
    }
    EXPECT_TRUE(pinned.to_vector() == Words(2 * n, 3));
    EXPECT_LE(spy->peak_bytes, most);
}

TEST(MemoryLimit, APinOutlastsTheTransfersOfOtherDevices) {
    const auto pins = std::make_shared<Spy>();
    pins->disguise = [](DeviceInfo&, detail::DriverTraits& driver) { driver.wants_pinning = true; };
    const auto other = std::make_shared<Spy>();
    other->disguise = [](DeviceInfo&, detail::DriverTraits& driver) {
        driver.wants_pinning = false;
    };
    const Runtime rt(spied(strongest(), pins) + spied(strongest(), other),
                     {.zero_copy = false, .memory_limit = 56 << 20});
    const Kernel shift = common_kernels(rt).kernel("shift");
    const auto pinned = rt.array<std::uint32_t>(2 * n);
    for (int trip = 0; trip < 3; ++trip) {
        shift.on("0")(Range(2 * n), split(pinned), split(pinned));
        (void)pinned.write();
    }
    const std::uint64_t with_pin = pins->pinned_bytes;
    other->seems_busy = true;
    shift.on("1")(Range(2 * n), split(pinned), split(pinned));

    Words values(11 * n, 1);
    auto needs_room = std::async(std::launch::async, [&] {
        shift.on("0")(Range(values.size()), split(values), split(values));
    });
    EXPECT_TRUE(eventually([&] { return other->waiters > 0; }));
    EXPECT_EQ(pins->pinned_bytes, with_pin);
    other->seems_busy = false;
    needs_room.get();
    EXPECT_TRUE(values == Words(11 * n, 2));
    EXPECT_TRUE(pinned.to_vector() == Words(2 * n, 4));
}

TEST(Pins, TwoDevicesMayTakeOneOnTheSameMemory) {
    const Runtime rt(spied(strongest()) + spied(strongest()),
                     {.shares = {{1, 1}}, .zero_copy = false});
    const Kernel shift = common_kernels(rt).kernel("shift");
    for (std::uint32_t round = 0; round < 8; ++round) {
        Words values(n, round);
        const auto wrap = rt.wrap(values);
        for (int trip = 0; trip < 3; ++trip) {
            shift(Range(n), split(wrap), split(wrap));
            (void)wrap.write();
        }
        wrap.release();
        EXPECT_TRUE(values == Words(n, round + 3));
    }
}

constexpr const char* far_source = R"(
kernel void note(global ulong* out, ulong x0, ulong y0, uint width) {
    out += 8 * ((get_global_id(1) - y0) * width + get_global_id(0) - x0);
    for (uint d = 0; d < 3; ++d) out[d] = get_global_id(d);
    out[3] = get_group_id(0);
    out[4] = get_num_groups(0) + get_global_size(2);
    out[5] = get_work_dim();
}
kernel void sample(global uint* out) {
    const ulong id = get_global_id(0);
    if (id % (1 << 28) == 5) out[id >> 28] += (uint)(id >> 20);
})";

void expect_true_ids(const Runtime& rt, const Range& range) {
    const auto [width, height, depth] = range.sizes();
    const auto [x0, y0, z0] = range.offsets();
    std::vector<std::uint64_t> expected;
    for (std::uint64_t i = 0; i < width * height; ++i) {
        expected.insert(expected.end(), {x0 + i % width, y0 + i / width, 0, i % width / 48,
                                         width / 48 + 1, range.dimensions(), 0, 0});
    }
    const auto out = rt.array<std::uint64_t>(expected.size());
    rt.compile(far_source).kernel("note")(range, whole(out), x0, y0, width);
    EXPECT_TRUE(out.to_vector() == expected);
}

TEST(LargeOffsets, AreTrueOnADriverThatTruncatesOffsets) {
    static constexpr std::uint64_t most = (1 << 10) - 1;
    const auto spy = std::make_shared<Spy>();
    spy->disguise = [](DeviceInfo&, detail::DriverTraits& driver) {
        driver.max_global_offset = most;
    };
    spy->before_submit = [](const detail::Command& command) {
        const auto* run = std::get_if<detail::Run>(&command);
        for (std::size_t d = 0; run != nullptr && d < 3; ++d) {
            EXPECT_LE(run->tile.offset[d] + run->tile.size[d] - 1, most);
        }
    };
    const Runtime rt(spied(cpu(), spy), {.shares = {{1}}});
    expect_true_ids(rt, Range(48 * 100).group(48).offset(100001));
    expect_true_ids(rt, Range(48 * 12, 3).group(48).offset(7000, 5119));
    EXPECT_THAT([&] { expect_true_ids(rt, Range(48).group(48).offset(1 << 20)); },
                refuses("1048623", "truncates"));
}

TEST(LargeOffsets, AreTrueOnEveryDevice) {
    for (const Device& device : Devices::all()) {
        const Runtime rt(device, {.shares = {{1}}});
        expect_true_ids(rt, Range(96).group(48).offset((std::uint64_t{1} << 31) - 50));
        expect_true_ids(rt, Range(96).group(48).offset((std::uint64_t{1} << 59) + 3));
        if (device.info().kind != DeviceKind::gpu) continue;
        const auto out = rt.array<std::uint32_t>(20);
        rt.compile(far_source).kernel("sample")(Range(std::uint64_t{20} << 28), out);
        for (std::uint32_t i = 0; i < 20; ++i) EXPECT_EQ(out.read()[i], i << 8) << i;
    }
}

}  // namespace
}  // namespace yoke::test::out_of_core_test
