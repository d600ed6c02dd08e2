// A short launch counts as writing whole arrays, but its failure loses only what it could write.

#include <future>
#include <numeric>

#include "infer/analyser.hpp"
#include "support/core_access.hpp"
#include "support/rig.hpp"

namespace yoke::test::partial_loss_test {
namespace {

constexpr std::string_view source = R"(
kernel void bump(global uint* data, uint first) { data[first + get_global_id(0)] += 1; }
)";

struct Setting {
    std::size_t devices = 1;
    bool zero_copy = false;
    bool fails_late = false;
};

class PartialLoss : public testing::TestWithParam<Setting> {};

TEST_P(PartialLoss, SparesTheElementsThatTheLaunchesWereNotToWrite) {
    if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
    const Setting setting = GetParam();
    const auto spy = std::make_shared<Spy>();
    std::atomic<bool> is_failing = false;
    const auto fails = [&](const detail::Command& command) {
        return is_failing && std::holds_alternative<detail::Run>(command);
    };
    if (setting.fails_late) {
        spy->fails_late = fails;
    } else {
        spy->before_submit = [&](const detail::Command& command) {
            if (fails(command)) throw DeviceError("the spy refused a command", -5);
        };
    }
    Devices devices;
    while (devices.size() < setting.devices) devices = devices + spied(cpu(), spy);
    std::vector<double> shares(setting.devices);
    shares[0] = 1;
    const Runtime rt(devices, {.shares = shares, .zero_copy = setting.zero_copy});
    const Kernel bump = rt.compile(source).kernel("bump");

    constexpr std::uint32_t width = 64;
    constexpr std::uint32_t sound_launches = 100;
    constexpr std::uint32_t first_lost = sound_launches * width;
    constexpr std::uint32_t end_of_lost = first_lost + 3 * width;
    std::vector<std::uint32_t> expected(std::size_t{2} * first_lost);
    std::iota(expected.begin(), expected.end(), 0);
    const Array<std::uint32_t> data = rt.array(expected);
    for (std::uint32_t first = 0; first < first_lost; first += width) {
        bump(Range(width), data, first).wait();
        for (std::uint32_t i = first; i < first + width; ++i) ++expected[i];
    }
    is_failing = true;
    for (std::uint32_t first = first_lost; first < end_of_lost; first += width)
        bump(Range(width), data, first);

    const std::span<const std::uint32_t> all(expected);
    EXPECT_TRUE(std::ranges::equal(data.read(0, first_lost), all.first(first_lost)));
    EXPECT_TRUE(std::ranges::equal(data.read(end_of_lost), all.subspan(end_of_lost)));
    EXPECT_THAT([&] { (void)data.read(first_lost, 1); }, refuses<DeviceError>("'bump'"));
    EXPECT_THAT([&] { (void)data.read(end_of_lost - 1, 1); }, refuses<DeviceError>("'bump'"));

    is_failing = false;
    bump(Range(width), data, end_of_lost);
    EXPECT_EQ(data.read(end_of_lost, 1)[0], end_of_lost + 1);
}

INSTANTIATE_TEST_SUITE_P(Runtimes, PartialLoss,
                         testing::Values(Setting{1, false, false}, Setting{1, false, true},
                                         Setting{1, true, false}, Setting{1, true, true},
                                         Setting{2, false, false}, Setting{2, false, true},
                                         Setting{2, true, true}));

TEST(OnlyDevice, ALaunchThatNeedsTheMemoryOfFailedWorkWaitsForItsRecovery) {
    if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
    constexpr std::uint32_t length = 4096;
    const auto spy = std::make_shared<Spy>();
    spy->seconds = 1e-6;
    std::atomic<int> runs_to_spoil = 0;
    spy->fails_late = [&](const detail::Command& command) {
        return std::holds_alternative<detail::Run>(command) && runs_to_spoil-- > 0;
    };
    // One array fits.
    const Runtime rt(spied(cpu(), spy),
                     {.shares = {{1}}, .zero_copy = false, .memory_limit = 6 * length});
    const Kernel add_between = common_kernels(rt).kernel("add_between");
    const Range all = Range(length).group(32);
    const auto a = rt.array<std::uint32_t>(length);
    const auto b = rt.array<std::uint32_t>(length);
    for (int i = 0; i < 4; ++i) add_between(all, a, 0, length, 1).wait();

    // The failure shows only once the next launch is waiting for room.
    spy->seems_busy = true;
    runs_to_spoil = 1;
    add_between(all, a, 0, 10, 1);
    const Event next = add_between(all, b, 0, length, 5);
    spy->seems_busy = false;
    next.wait();
    EXPECT_THAT(b.to_vector(), testing::Each(5));
    EXPECT_THAT(a.read(10), testing::Each(40));
    EXPECT_THROW((void)a.read(0, 10), DeviceError);
}

TEST(FailedRead, DoesNotTakeBytesThatAreOnTheirWayAgainForRestored) {
    const Runtime rt = separate({1});
    const auto array = rt.array<std::uint32_t>(64);
    detail::Core& core = core_of(rt);
    detail::ArrayState& state = *state_of(array);
    BlockingWriter before_the_failure(rt, array);
    {
        const auto guard = core.scheduler.lock();
        const auto error = std::make_exception_ptr(DeviceError("a download", -5));
        detail::Tasks tasks;
        core.tracker.lose(state, state.all(), std::make_shared<detail::Failure>(error), tasks);
    }
    auto reading = std::async(std::launch::async, [&] { return array.to_vector(); });
    EXPECT_TRUE(eventually([&] {
        const auto guard = core.scheduler.lock();
        return !state.views.empty();
    }));

    // As when another thread evicts the array, and so tries again to save it.
    const BlockingWriter eviction(rt, array);
    before_the_failure.end();
    EXPECT_THROW((void)reading.get(), DeviceError);
}

}  // namespace
}  // namespace yoke::test::partial_loss_test
