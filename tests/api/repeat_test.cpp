// Many small launches: batches, queues, and the bound on queued work.

#include <bit>
#include <future>
#include <latch>
#include <thread>

#include "support/allocations.hpp"
#include "support/core_access.hpp"
#include "support/recycling.hpp"
#include "support/rig.hpp"
#include "support/submit_ring.hpp"

namespace yoke::test::repeat_test {
namespace {

using detail::Command;
using testing::Each;
using testing::Lt;
using Words = std::vector<std::uint32_t>;

constexpr std::size_t n = 256;

/// The machine's largest device, on which every kernel is said to be short.
class Repeats : public testing::Test {
protected:
    static std::shared_ptr<Spy> quick_spy() {
        auto spy = std::make_shared<Spy>();
        spy->seconds = 1e-6;
        return spy;
    }

    Runtime runtime(Options options = {}) const {
        options.shares = std::vector<double>();
        options.zero_copy = false;
        return Runtime(spied(strongest(), spy), options);
    }

    /// Has a launch measured, so that later ones like it are batched.
    static void warm(const std::function<Event()>& launch) {
        for (int i = 0; i < 4; ++i) launch().wait();
    }

    std::shared_ptr<Spy> spy = quick_spy();
    Runtime rt = runtime();
    Program kernels = common_kernels(rt);
    Kernel shift = kernels.kernel("shift");
    Kernel axpy = kernels.kernel("axpy");
    Array<std::uint32_t> a = rt.array<std::uint32_t>(n);
    Array<std::uint32_t> b = rt.array<std::uint32_t>(n);
};

TEST_F(Repeats, TakeFewEventsAndAllocationsWhateverTheirScalarsAndRanges) {
    const Kernel add_between = kernels.kernel("add_between");
    Words expected(n);
    const auto launch = [&](std::uint32_t step) {
        const std::uint32_t size = n - 32 * (step % 4);
        for (std::uint32_t i = step % 7; i < std::min(step, size); ++i)
            expected[i] = 3 * expected[i] + step;
        return add_between(Range(size).group(32), a, step % 7, step, step);
    };
    for (std::uint32_t step = 0; step < 8; ++step) launch(n + step).wait();
    const int tracked = spy->tracked;
    std::vector<std::size_t> allocations(3000);
    for (std::uint32_t step = 0; step < allocations.size(); ++step) {
        const std::size_t before = allocations_on_this_thread();
        launch(step);
        allocations[step] = allocations_on_this_thread() - before;
    }
    EXPECT_EQ(a.to_vector(), expected);
    EXPECT_LT(spy->tracked - tracked, 30);
    std::ranges::sort(allocations);
    EXPECT_LE(allocations[2970], 3);
}

TEST_F(Repeats, AreNotTakenToBeShortOnceALoopsBoundHasGrown) {
    const Kernel churn = kernels.kernel("churn");
    for (int i = 0; i < 8; ++i) churn(Range(64), a, 1).wait();
    const auto tracked_of = [&](std::uint32_t rounds) {
        const int before = spy->tracked;
        spy->seems_busy = true;
        for (int i = 0; i < 10; ++i) churn(Range(64), a, rounds);
        spy->seems_busy = false;
        rt.wait();
        return spy->tracked - before;
    };
    EXPECT_LE(tracked_of(2), 1);
    EXPECT_EQ(tracked_of(4096), 10);
}

TEST_F(Repeats, JoinTinyGroupsThatTheKernelCannotSee) {
    std::vector<std::uint64_t> groups;
    spy->before_submit = [&](const detail::Command& command) {
        if (const auto* run = std::get_if<detail::Run>(&command))
            groups.push_back(run->tile.size[0] / run->tile.group[0]);
    };
    constexpr std::uint32_t first = 5;
    constexpr std::uint32_t size = 600;
    const Array<std::uint32_t> y = rt.array<std::uint32_t>(1000);
    kernels.kernel("add_between")(Range(size).offset(first).group(1), y, 0, 1000, 7).wait();
    spy->before_submit = nullptr;
    Words expected(1000);
    std::fill_n(expected.begin() + first, size, 7);
    EXPECT_EQ(y.to_vector(), expected);
    // The rest is one group or, where each group size costs a build, groups of one item.
    const bool has_thin_tail = core_of(rt).backends[0]->driver().compiles_per_group_size;
    EXPECT_THAT(groups, testing::ElementsAre(size / 256, has_thin_tail ? size % 256 : 1));
}

TEST_F(Repeats, AllocateLittleInARoundTrip) {
    if (!detail::recycles_blocks) GTEST_SKIP() << "no block is recycled under AddressSanitizer";
    std::vector<std::size_t> allocations(101);
    for (std::uint32_t i = 0; i < allocations.size(); ++i) {
        const std::size_t before = allocations_on_this_thread();
        std::ranges::fill(a.overwrite(), i);
        shift(Range(n), split(a), overwrite(split(b)));
        ASSERT_EQ(b.read()[n - 1], i + 1);
        allocations[i] = allocations_on_this_thread() - before;
    }
    std::ranges::sort(allocations);
    EXPECT_LE(allocations[allocations.size() / 2], 14);
}

TEST(SubmitRing, ConsumesInOrderOnEitherThread) {
    std::mutex mutex;
    std::vector<int> consumed;
    detail::SubmitRing<int> ring(mutex, [&](int item) { consumed.push_back(item); });
    for (int i = 0; i < 5000; ++i) {
        ring.push(i);
        if (i % 1000 != 999) continue;
        const std::lock_guard lock(mutex);
        ring.catch_up();
        ASSERT_EQ(consumed, iota<int>(i + 1));
    }
}

TEST_F(Repeats, SwapTheirArraysAndReportOneLaunchEach) {
    warm([&] { return shift(Range(n), a, b); });
    const int tracked = spy->tracked;
    Event last;
    for (int i = 0; i < 1000; ++i) {
        last = shift(Range(n), b, a);
        std::swap(a, b);
    }
    EXPECT_THAT(b.to_vector(), Each(1001));
    EXPECT_LT(spy->tracked - tracked, 30);
    EXPECT_EQ(last.report().kernel, "shift");
    EXPECT_EQ(total(last.report(), &DeviceReport::items), n);
    EXPECT_EQ(total(rt.report(), &DeviceReport::items), 1004 * n);
    EXPECT_EQ(total(rt.report(), &DeviceReport::pieces), 1004);
}

TEST_F(Repeats, RunTheirTailsToo) {
    const auto odd = rt.array<std::uint32_t>(n + 3);
    warm([&] { return shift(Range(n + 3), odd, odd); });
    for (int i = 0; i < 1000; ++i) shift(Range(n + 3), odd, odd);
    EXPECT_THAT(odd.to_vector(), Each(1004));
}

TEST_F(Repeats, CarryFreshVectorsAndViewsEachTime) {
    Words x(n);
    Words y(n);
    for (std::uint32_t i = 0; i < 100; ++i) {
        std::ranges::fill(x, i);
        const Report report = shift(Range(n), split(x), overwrite(split(y))).report();
        ASSERT_THAT(y, Each(i + 1));
        ASSERT_EQ(total(report, &DeviceReport::uploaded), 4 * n);
        ASSERT_EQ(total(report, &DeviceReport::downloaded), 4 * n);
        std::ranges::fill(a.overwrite(), 2 * i);
        shift(Range(n), a, b);
        ASSERT_THAT(b.to_vector(), Each(2 * i + 1));
    }
    EXPECT_LT(spy->tracked, 300);  // Of 600 commands.
}

TEST_F(Repeats, AreStillRefusedWhereAFirstLaunchWouldBe) {
    warm([&] { return shift(Range(n), split(a), split(b)); });
    shift(Range(n), split(a), split(b));
    {
        const auto view = b.read();
        EXPECT_THAT([&] { shift(Range(n), split(a), split(b)); }, refuses("live view"));
    }
    const auto shorter = rt.array<std::uint32_t>(n - 1);
    EXPECT_THROW(shift(Range(n), split(a), split(shorter)), ArgumentError);
    b.release();
    EXPECT_THAT([&] { shift(Range(n), split(a), split(b)); }, refuses("released"));
}

TEST_F(Repeats, ThatFailLoseTheirOutputAndNothingLater) {
    std::atomic<int> countdown = -1;
    spy->fails_late = [&](const Command&) { return countdown-- == 0; };
    warm([&] { return shift(Range(n), a, a); });
    countdown = 20;
    for (int i = 0; i < 50; ++i) shift(Range(n), a, a);
    EXPECT_THAT([&] { (void)a.read(); }, refuses<DeviceError>("'shift'", "spy"));
    shift(Range(n), a, a);
    for (int i = 0; i < 50; ++i) shift(Range(n), b, b);
    EXPECT_THAT(b.to_vector(), Each(50));
    EXPECT_THROW((void)a.read(), DeviceError);
}

TEST_F(Repeats, AreNeverRunTwiceForARefusedCommand) {
    std::atomic<int> countdown = -1;
    spy->before_submit = [&](const Command&) {
        if (countdown-- == 0) throw DeviceError("the spy refused a command", -5);
    };
    warm([&] { return shift(Range(n), a, a); });
    countdown = 20;
    for (int i = 0; i < 50; ++i) shift(Range(n), a, a);
    EXPECT_THAT(a.to_vector(), Each(54));
}

TEST_F(Repeats, FromSeveralThreadsAllCount) {
    const auto ones = rt.array(Words(n, 1));
    std::vector<std::future<Words>> results;
    results.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
        results.push_back(std::async(std::launch::async, [&] {
            const auto own = rt.array<std::uint32_t>(n);
            for (int i = 0; i < 500; ++i) {
                axpy(Range(n), 1, ones, a);
                const Event done = axpy(Range(n), 2, ones, own);
                if (i % 100 < 3) done.wait();
            }
            return own.to_vector();
        }));
    }
    for (auto& result : results) EXPECT_THAT(result.get(), Each(1000));
    EXPECT_THAT(a.to_vector(), Each(2000));
}

TEST_F(Repeats, KeepTheQueuedWorkBounded) {
    for (const double seconds : {1e-6, 1.0}) {
        spy->seconds = seconds;
        warm([&] { return shift(Range(n), a, a); });
        for (int i = 0; i < 6000; ++i) shift(Range(n), a, a);
        EXPECT_LE(rt.pending(), 2049U);
    }
    EXPECT_THAT(a.to_vector(), Each(12008));
    EXPECT_EQ(rt.pending(), 0U);
}

TEST_F(Repeats, EndForWhoeverOnlyPolls) {
    warm([&] { return shift(Range(n), a, a); });
    for (int i = 0; i < 10; ++i) shift(Range(n), a, a);
    for (const Event last = shift(Range(n), a, a); !last.done();) std::this_thread::yield();
    for (int i = 0; i < 10; ++i) shift(Range(n), a, a);
    rt.flush();
    while (rt.pending() > 0) std::this_thread::yield();
    EXPECT_THAT(a.to_vector(), Each(25));
}

TEST_F(Repeats, ThatShareNoDataSpreadOverTheQueuesAndJoinInOrder) {
    spy->seconds = 1e-3;
    for (const std::size_t queues : {1, 2, 16}) {
        const Runtime spread = runtime({.queues = queues});
        const Program program = common_kernels(spread);
        const auto sum = spread.array<std::uint32_t>(64);
        std::vector<Array<std::uint32_t>> parts;
        std::uint32_t expected = 0;
        constexpr std::uint32_t rounds = 200000;
        spy->kernel_queues = 0;
        for (std::uint32_t i = 0; i < 20; ++i) {
            parts.push_back(spread.array(Words(64, i)));
            std::uint32_t value = i;
            for (std::uint32_t r = 0; r < rounds; ++r)
                value = (value ^ (value >> 7)) * 1664525U + 1;
            expected += value;
        }
        for (const auto& part : parts) program.kernel("churn")(Range(64).group(64), part, rounds);
        for (const auto& part : parts) program.kernel("axpy")(Range(64), 1, part, sum);
        EXPECT_THAT(sum.to_vector(), Each(expected));
        EXPECT_THAT(spy->kernel_queues.load(), Lt(1U << queues));
        EXPECT_GE(std::popcount(spy->kernel_queues.load()), queues == 1 ? 1 : 2);
    }
    EXPECT_THAT([&] { (void)runtime({.queues = 17}); }, refuses("17", "1 to 16"));
    EXPECT_THAT([] { Options().set("queues", "0"); }, refuses("1 to 16"));
}

/// PoCL aborts if these overlap.
TEST_F(Repeats, OfOneKernelInUnlikeShapesAreSafeSideBySide) {
    spy->seconds = 1e-3;
    const Kernel churn = kernels.kernel("churn");
    const auto y = rt.array<std::uint32_t>(n);
    for (int round = 0; round < 20; ++round) {
        for (std::size_t first = 0; first < n; first += 64) {
            churn(Range(round % 2 == 0 ? 32 : 64).group(32).offset(first), split(y, 1), 5000);
        }
    }
    const Words got = y.to_vector();
    for (std::size_t i = 64; i < n; ++i) ASSERT_EQ(got[i], got[i % 64]) << i;
}

TEST(Pending, CountsWhatHasYetToEnd) {
    std::latch gate(1);
    const auto slow = std::make_shared<Spy>();
    slow->disguise = [](DeviceInfo&, detail::DriverTraits& driver) { driver.synchronous = true; };
    slow->before_submit = [&](const Command&) { gate.wait(); };
    const Runtime rt(spied(cpu(), slow), {.shares = {{1}}});
    const Kernel shift = common_kernels(rt).kernel("shift");
    const auto a = rt.array<std::uint32_t>(n);
    Event last;
    for (int i = 0; i < 3; ++i) last = shift(Range(n), a, a);
    std::atomic<bool> called = false;
    last.on_done([&](const std::exception_ptr&) { called = true; });
    EXPECT_EQ(rt.pending(), 3U);
    EXPECT_FALSE(last.done() || called);
    gate.count_down();
    rt.wait();
    EXPECT_EQ(rt.pending(), 0U);
    EXPECT_TRUE(called);
}

TEST_F(Repeats, CallBackWithNobodyWaiting) {
    warm([&] { return shift(Range(n), a, a); });
    std::promise<std::uint32_t> seen;
    shift(Range(n), a, a);
    shift(Range(n), a, a).on_done([&](const std::exception_ptr& error) {
        seen.set_value(error ? 0 : a.read()[0]);
    });
    EXPECT_EQ(seen.get_future().get(), 6U);
    rt.wait();
}

TEST_F(Repeats, AreWaitedForWhenCallbacksQueueThem) {
    std::function<void(std::exception_ptr)> again = [&](const std::exception_ptr&) {
        rt.wait();
        if (a.read()[0] < 20) shift(Range(n), a, a).on_done(again);
    };
    Event().on_done(again);
    rt.wait();
    EXPECT_THAT(a.to_vector(), Each(20));
}

TEST_F(Repeats, GiveCallbacksTheirFailureAndTheRuntimeWhatThoseThrow) {
    spy->fails_late = [](const Command&) { return true; };
    std::exception_ptr given;
    const Event failed = shift(Range(n), a, a);
    failed.on_done([&](const std::exception_ptr& error) { given = error; });
    EXPECT_THROW(failed.wait(), DeviceError);
    failed.on_done([](const std::exception_ptr&) { throw std::logic_error("from a callback"); });
    EXPECT_THAT(
        [&] {
            for (int i = 0; i < 3; ++i) {
                try {
                    rt.wait();
                } catch (const DeviceError&) {
                    continue;
                }
            }
        },
        refuses<std::logic_error>("from a callback"));
    EXPECT_THROW(std::rethrow_exception(given), DeviceError);
}

TEST(Callback, MayHoldTheRuntimesLastHandle) {
    std::latch dropped(1);
    std::promise<void> ended;
    const auto spy = std::make_shared<Spy>();
    {
        const Runtime rt(spied(cpu(), spy), {.shares = {{1}}, .zero_copy = false});
        const auto a = rt.array<std::uint32_t>(n);
        const Event done = common_kernels(rt).kernel("shift")(Range(n), a, a);
        done.on_done([&, a](const std::exception_ptr&) { dropped.wait(); });
        done.on_done([&](const std::exception_ptr&) { ended.set_value(); });
    }
    dropped.count_down();
    ended.get_future().wait();
    while (spy.use_count() > 1) std::this_thread::yield();
    EXPECT_EQ(spy->live_buffers, 0);
}

}  // namespace
}  // namespace yoke::test::repeat_test
