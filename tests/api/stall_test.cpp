// One thread's wait holds up no other. Work is kept from ending here, so no test reads a clock.

#include <future>

#include "support/rig.hpp"

namespace yoke::test::stall_test {
namespace {

using testing::Each;
using Words = std::vector<std::uint32_t>;

/// Whether another thread gets through `action` before `unblock` is called.
template <class Action, class Unblock>
bool ends_before(Action action, Unblock unblock) {
    auto running = std::async(std::launch::async, action);
    const bool has_ended = running.wait_for(std::chrono::minutes(1)) == std::future_status::ready;
    unblock();
    running.get();
    return has_ended;
}

TEST(Stall, AWaitInTheDriverKeepsNoOtherThreadFromQueuingOrPolling) {
    const auto spy = std::make_shared<Spy>();
    spy->seconds = 1e-6;
    const Runtime rt(spied(cpu(), spy), {.shares = std::vector<double>(), .zero_copy = true});
    const Kernel count_when_set = rt.compile(R"(
        kernel void count_when_set(volatile global const uint* flag, global uint* count) {
            while (*flag == 0) continue;
            ++*count;
        })")
                                      .kernel("count_when_set");
    const auto flag = rt.array<std::uint32_t>({1});
    const auto count = rt.array<std::uint32_t>(1);
    // The device works in place, so a running kernel sees this change.
    const std::atomic_ref is_set(*flag.write().data());
    for (int i = 0; i < 4; ++i) count_when_set(Range(1), flag, count).wait();

    is_set = 0;
    const Event blocked = count_when_set(Range(1), flag, count);
    const auto waiting = std::async(std::launch::async, [&] { blocked.wait(); });
    EXPECT_TRUE(eventually([&] { return spy->waiters > 0; }));
    EXPECT_TRUE(ends_before(
        [&] {
            for (int i = 0; i < 20; ++i) EXPECT_FALSE(count_when_set(Range(1), flag, count).done());
            EXPECT_FALSE(blocked.done());
            EXPECT_EQ(rt.pending(), 21);
            EXPECT_THAT(rt.array(Words(8, 3)).to_vector(), Each(3));
        },
        [&] { is_set = 1; }));
    waiting.wait();
    EXPECT_EQ(count.read()[0], 25);
}

TEST(Stall, PollingStartsARecoveryAndDoesNotWaitForIt) {
    const auto failing = std::make_shared<Spy>();
    const auto other = std::make_shared<Spy>();
    failing->before_submit = [](const detail::Command& command) {
        if (std::holds_alternative<detail::Run>(command)) throw DeviceError("it refused", -5);
    };
    const Runtime rt({spied(cpu(), failing), spied(cpu(), other)},
                     {.shares = {{1, 1}}, .zero_copy = false});
    const auto y = rt.array(Words(256, 1));
    other->seems_busy = true;
    const Event launch = common_kernels(rt).kernel("shift").on("0")(Range(256).group(32), y, y);
    EXPECT_TRUE(ends_before(
        [&] {
            EXPECT_TRUE(eventually([&] { return launch.done() || other->waiters > 0; }));
            EXPECT_FALSE(launch.done());
            EXPECT_EQ(rt.pending(), 1);
        },
        [&] { other->seems_busy = false; }));
    EXPECT_TRUE(eventually([&] { return launch.done(); }));
    EXPECT_THAT(y.to_vector(), Each(2));
}

}  // namespace
}  // namespace yoke::test::stall_test
