// Loops whose scalars and ranges change, and work-groups that their guards leave idle.

#include <mutex>

#include "infer/analyser.hpp"
#include "support/core_access.hpp"
#include "support/rig.hpp"

namespace yoke::test::loop_test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Pair;
using Words = std::vector<std::uint32_t>;

constexpr std::uint32_t n = 256;
constexpr std::uint32_t group = 32;
const Range all = Range(n).group(group);

/// One device with memory of its own, on which every kernel is said to be short.
class Loops : public testing::Test {
protected:
    /// The first id and the size of a kernel command, in the first dimension.
    using Extent = std::pair<std::uint64_t, std::uint64_t>;

    void SetUp() override {
        if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
    }

    std::shared_ptr<Spy> make_spy() {
        auto made = std::make_shared<Spy>();
        made->seconds = 1e-6;
        // No wait then seems long, which would have the next launch timed.
        made->disguise = [](DeviceInfo&, detail::DriverTraits& driver) {
            driver.traits.launch_seconds = 10;
            driver.compiles_per_group_size = false;
        };
        made->before_submit = [this](const detail::Command& command) {
            const auto* run = std::get_if<detail::Run>(&command);
            const std::lock_guard lock(mutex);
            if (run != nullptr) extents.emplace_back(run->tile.offset[0], run->tile.size[0]);
        };
        return made;
    }

    /// The kernel commands of a launch that has just been queued, with all before it taken.
    std::vector<Extent> take_extents(const Event& launch) {
        launch.wait();
        const std::lock_guard lock(mutex);
        return std::exchange(extents, {});
    }

    std::mutex mutex;
    std::vector<Extent> extents;
    std::shared_ptr<Spy> spy = make_spy();
    Runtime rt{spied(cpu(), spy), {.shares = std::vector<double>(), .zero_copy = false}};
    Kernel add_between = common_kernels(rt).kernel("add_between");
    Program program = rt.compile(
#include "loops.cl.inc"
    );
    Array<std::uint32_t> y = rt.array<std::uint32_t>(n);
};

TEST_F(Loops, WithChangingScalarsAndRangesAreBatchedAndNotAnalysed) {
    Words expected(n);
    const auto launch = [&](std::uint32_t step) {
        const std::uint32_t size = group * (1 + step % (n / group));
        const std::uint32_t first = step % 29;
        const std::uint32_t last = step % 251;
        for (std::uint32_t i = first; i < std::min(last, size); ++i)
            expected[i] = 3 * expected[i] + step;
        return add_between(Range(size).group(group), y, first, last, step);
    };
    add_between(all, y, 0, n, 0).wait();
    for (std::uint32_t step = 0; step < 16; ++step) launch(step).wait();

    const int tracked = spy->tracked;
    std::vector<Event> launches;
    for (std::uint32_t step = 16; step < 1016; ++step) launches.push_back(launch(step));
    EXPECT_EQ(y.to_vector(), expected);
    EXPECT_LT(spy->tracked - tracked, 10);
    EXPECT_EQ(std::ranges::count_if(launches, was_analysed), 0);
    // A report is still exact. That launch has the ids up to 256, and writes from 0 up to 11.
    EXPECT_EQ(launches.back().report().arguments.at(0).footprint.find("all of it"),
              std::string::npos);
    EXPECT_EQ(total(launches.back().report(), &DeviceReport::items), n);
}

TEST_F(Loops, RefuseASureOverrunInTheirMiddleAndGoOn) {
    const Kernel add_shifted = program.kernel("add_shifted");
    const auto x = rt.array(iota<std::uint32_t>(n + 100));
    x.prefetch(rt.devices()[0]);
    Words expected(n);
    for (std::uint32_t by = 0; by <= 100; ++by) {
        const Event launch = add_shifted(all, x, y, by);
        for (std::uint32_t i = 0; i < n; ++i) expected[i] += i + by;
        if (by < 4) launch.wait();
        if (by != 50) continue;
        EXPECT_THAT([&] { add_shifted(all, x, y, 101); }, refuses("'x'", "reads index 356"));
        EXPECT_THAT([&] { add_shifted(Range(n + group).group(group), x, y, 0); },
                    refuses("'y'", "only 256"));
    }
    EXPECT_EQ(y.to_vector(), expected);
    rt.wait();
}

TEST_F(Loops, QueueManyLaunchesBehindATaskThatIsHeldBack) {
    Words expected(n);
    const auto launch = [&](std::uint32_t step) {
        for (std::uint32_t i = 0; i < step % n; ++i) expected[i] = 3 * expected[i] + step;
        return add_between(all, y, 0, step % n, step);
    };
    for (std::uint32_t step = 0; step < 4; ++step) launch(step).wait();
    BlockingWriter writer(rt, y);
    const int tracked = spy->tracked;
    Event last;
    for (std::uint32_t step = 4; step < 1500; ++step) last = launch(step);
    EXPECT_FALSE(last.done());
    writer.end();
    // These meet the thread that is working through the others.
    for (std::uint32_t step = 1500; step < 1800; ++step) last = launch(step);
    last.wait();
    EXPECT_EQ(y.to_vector(), expected);
    EXPECT_LT(spy->tracked - tracked, 100);
}

using IdleGroups = Loops;

TEST_F(IdleGroups, AreDroppedAtBothEndsAndStillCounted) {
    const Event launch = add_between(all, y, 70, 130, 5);
    EXPECT_THAT(take_extents(launch), ElementsAre(Pair(64, 96)));
    EXPECT_EQ(total(launch.report(), &DeviceReport::items), n);
    EXPECT_THAT(take_extents(add_between(all, y, 9, 9, 7)), ElementsAre(Pair(0, group)));
    Words expected(n);
    std::fill(expected.begin() + 70, expected.begin() + 130, 5);
    EXPECT_EQ(y.to_vector(), expected);
}

TEST_F(IdleGroups, OfAnEliminationAreDroppedInBothDimensions) {
    constexpr std::uint32_t width = 32;
    Words expected = iota<std::uint32_t>(std::size_t{width} * width);
    const auto m = rt.array(expected);
    Event last;
    for (std::uint32_t step = 0; step + 1 < width; ++step) {
        last = program.kernel("eliminate")(Range(width, width).group(8, 8), m, width, step);
        for (std::uint32_t row = step + 1; row < width; ++row) {
            for (std::uint32_t x = step + 1; x < width; ++x)
                expected[row * width + x] +=
                    3 * expected[step * width + x] + expected[row * width + step];
        }
    }
    EXPECT_THAT(take_extents(last).back(), Pair(24, 8));
    EXPECT_EQ(m.to_vector(), expected);
}

TEST_F(IdleGroups, ChangeNoIdOrSizeThatAKernelAsksFor) {
    Words expected(n);
    EXPECT_THAT(take_extents(program.kernel("write_group_ids")(all, y, 70, 130)),
                ElementsAre(Pair(0, 160)));
    for (std::uint32_t i = 70; i < 130; ++i) expected[i] = 1000 * (i / group);
    EXPECT_EQ(y.to_vector(), expected);

    program.kernel("write_sizes")(all, y, 70, 130);
    for (std::uint32_t i = 70; i < 130; ++i) expected[i] = 1000 * n + n / group;
    EXPECT_EQ(y.to_vector(), expected);
}

TEST_F(IdleGroups, AreNotThoseThatCountOrPrintOutsideTheGuard) {
    const auto count = rt.array<std::uint32_t>(1);
    program.kernel("count_all")(all, y, count, 10);
    EXPECT_THAT(count.to_vector(), ElementsAre(n));

    testing::internal::CaptureStdout();
    program.kernel("print_from_far_item")(all, y, 20).wait();
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "item 200\n");
    EXPECT_THAT(y.read(0, 20), Each(1));
    EXPECT_THAT(y.read(20), Each(0));
}

}  // namespace
}  // namespace yoke::test::loop_test
