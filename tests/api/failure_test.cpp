// A failure that no device can make good reaches whoever waits for it, and spoils nothing else.

#include <latch>

#include "support/rig.hpp"

namespace yoke::test::failure_test {
namespace {

using detail::Command;
using testing::Each;
using Words = std::vector<std::uint32_t>;

/// The parameter says whether a command fails when it ends, or already when it is enqueued.
class Failure : public testing::TestWithParam<bool> {
protected:
    Failure() {
        const auto is_doomed = [this](const Command& command) { return command.index() == doomed; };
        if (GetParam()) {
            spy->fails_late = is_doomed;
        } else {
            spy->before_submit = [is_doomed](const Command& command) {
                if (is_doomed(command)) throw DeviceError("the spy refused a command", -5);
            };
        }
    }

    template <class Kind>
    void fail() {
        doomed = Command(Kind{}).index();
    }
    void heal() { doomed = std::variant_npos; }

    std::atomic<std::size_t> doomed = std::variant_npos;
    std::shared_ptr<Spy> spy = std::make_shared<Spy>();
    Runtime rt{{spied(cpu(), spy), spied(cpu(), spy)}, {.shares = {{1, 1}}, .zero_copy = false}};
    Kernel shift = common_kernels(rt).kernel("shift");
    Array<std::uint32_t> a = rt.array(Words(4096, 1));
    Array<std::uint32_t> b = rt.array<std::uint32_t>(4096);
    Array<std::uint32_t> c = rt.array<std::uint32_t>(4096);
};

TEST_P(Failure, OfAKernelReachesItsEventItsOutputAndWhatDependsOnThat) {
    fail<detail::Run>();
    const Event failed = shift(Range(4096), split(a), overwrite(split(b)));
    EXPECT_THAT([&] { failed.wait(); }, refuses<DeviceError>("'shift'", "spy"));
    heal();
    shift(Range(4096), split(b), overwrite(split(c)));

    EXPECT_THAT([&] { (void)b.read(); }, refuses<DeviceError>("'shift'"));
    EXPECT_THAT([&] { (void)c.read(4000); }, refuses<DeviceError>("'shift'"));
    EXPECT_THAT(a.to_vector(), Each(1));

    shift(Range(4096), split(a), overwrite(split(c)));
    EXPECT_THAT(c.to_vector(), Each(2));
    b.fill(9);
    EXPECT_THAT(b.to_vector(), Each(9));
    rt.wait();
}

TEST_P(Failure, ThatNobodyWaitedForReachesTheRuntimeOnce) {
    fail<detail::Run>();
    shift(Range(4096), split(a), split(b));
    EXPECT_THAT([&] { rt.wait(); }, refuses<DeviceError>("'shift'"));
    EXPECT_NO_THROW(rt.wait());
}

TEST_P(Failure, OfATransferLeavesItsSourceGood) {
    shift(Range(4096), split(a), split(b)).wait();
    fail<detail::Download>();
    EXPECT_THROW((void)b.write(), DeviceError);
    heal();
    EXPECT_THAT(b.to_vector(), Each(2));
}

TEST_P(Failure, InTheEndOfAWrapReachesTheRuntime) {
    Words values(4096);
    {
        const auto wrapped = rt.wrap(values);
        shift(Range(4096), split(a), split(wrapped)).wait();
        fail<detail::Download>();
    }
    EXPECT_THROW(rt.wait(), DeviceError);
}

TEST_P(Failure, WithPlainVectorsIsThrownByTheCall) {
    Words values(4096);
    fail<detail::Upload>();
    EXPECT_THROW(shift(Range(4096), split(a), split(values)), DeviceError);
    heal();
    shift(Range(4096), split(a), split(values));
    EXPECT_THAT(values, Each(2));
}

INSTANTIATE_TEST_SUITE_P(EarlyAndLate, Failure, testing::Bool());

TEST(Allocation, ThatFailsIsNoSilentSuccess) {
    for (const std::vector<double>& shares : {std::vector<double>{1, 1}, std::vector<double>{}}) {
        const auto spy = std::make_shared<Spy>();
        const Runtime rt({spied(cpu(), spy), spied(cpu(), spy)},
                         {.shares = shares, .zero_copy = false});
        const Kernel shift = common_kernels(rt).kernel("shift");
        const auto a = rt.array<std::uint32_t>(8192);
        spy->refuse_allocations = true;
        shift(Range(8192), split(a), split(a));
        EXPECT_THAT([&] { (void)a.read(); }, refuses<DeviceError>("no memory"));
        spy->refuse_allocations = false;
        a.fill(1);
        shift(Range(8192), split(a), split(a));
        EXPECT_THAT(a.to_vector(), Each(2));
    }
}

TEST(DeferredLaunch, HoldsUpNeitherOtherArraysNorReadsOfItsInputs) {
    std::latch gate(1);
    const auto slow = std::make_shared<Spy>();
    slow->before_build = [&](std::string_view source) {
        if (source.find("yoke_") != std::string_view::npos) gate.wait();
    };
    const Runtime rt({spied(cpu()), spied(cpu()), spied(cpu(), slow)},
                     {.shares = {{1, 1, 1}}, .zero_copy = false, .cache_dir = ""});
    const Kernel shift = common_kernels(rt).kernel("shift");
    const auto in = rt.array(Words(1 << 15, 1));
    const auto out = rt.array<std::uint32_t>(in.size());
    const Event compiling = shift(Range(in.size()), split(in), split(out));

    Words other(in.size(), 5);
    shift.on("0,1")(Range(other.size()), split(other), split(other));
    EXPECT_EQ(other.back(), 6U);
    EXPECT_EQ(in.read()[0], 1U);
    EXPECT_FALSE(compiling.done());
    gate.count_down();
    EXPECT_EQ(out.to_vector(), Words(in.size(), 2));
}

TEST(FirstLaunch, DoesNotWaitForADeviceThatIsStillCompiling) {
    std::latch gate(1);
    const auto slow = std::make_shared<Spy>();
    slow->before_build = [&](std::string_view source) {
        if (source.find("yoke_") != std::string_view::npos) gate.wait();
    };
    const Runtime rt({spied(cpu()), spied(cpu(), slow)},
                     {.shares = std::vector<double>(), .zero_copy = false, .cache_dir = ""});
    Words y(1 << 16, 1);
    const Event done = common_kernels(rt).kernel("shift")(Range(y.size()), split(y), split(y));
    gate.count_down();
    EXPECT_THAT(each(done.report(), &DeviceReport::items), testing::ElementsAre(y.size(), 0));
    EXPECT_EQ(y, Words(y.size(), 2));
}

}  // namespace
}  // namespace yoke::test::failure_test
