// What becomes of work, data and devices after a failure. tests/faults fails every call in turn.

#include <future>

#include "infer/analyser.hpp"
#include "runtime/external_access.hpp"
#include "support/core_access.hpp"
#include "support/rig.hpp"

namespace yoke::test::recovery_test {
namespace {

using detail::Command;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::uint32_t>;

constexpr std::size_t n = 4096;

class Recovery : public testing::Test {
protected:
    Recovery() {
        spy->disguise = [](DeviceInfo& info, detail::DriverTraits&) { info.name = "flaky"; };
        spy->before_submit = [this](const Command& command) {
            ++commands;
            const bool is_run = std::holds_alternative<detail::Run>(command);
            if (is_dead || (is_run && runs_to_refuse-- > 0)) throw DeviceError("flaky refused", -5);
        };
        spy->fails_late = [this](const Command& command) {
            return std::holds_alternative<detail::Run>(command) && runs_to_spoil-- > 0;
        };
    }

    [[nodiscard]] Runtime pair(Options options = {}) const {
        options.shares = {1, 1};
        options.zero_copy = options.zero_copy.value_or(false);
        return Runtime({spied(cpu()), spied(cpu(), spy)}, options);
    }

    std::atomic<int> commands = 0;
    std::atomic<int> runs_to_refuse = 0;
    std::atomic<int> runs_to_spoil = 0;
    std::atomic<bool> is_dead = false;
    std::shared_ptr<Spy> spy = std::make_shared<Spy>();
};

TEST_F(Recovery, APieceIsRedoneElsewhereOnceAndTheReportSaysSo) {
    for (std::atomic<int>* const fault : {&runs_to_refuse, &runs_to_spoil}) {
        const Runtime rt = pair();
        const auto x = rt.array(Words(n, 2));
        const auto y = rt.array(Words(n, 1));
        *fault = 1;
        const Report report =
            common_kernels(rt).kernel("axpy")(Range(n), 3, split(x), split(y)).report();
        EXPECT_THAT(y.to_vector(), Each(7));
        EXPECT_THAT(each(report, &DeviceReport::items), ElementsAre(n, 0));
        EXPECT_THAT(each(report, &DeviceReport::redone), ElementsAre(n / 2, 0));
        EXPECT_THAT(report.devices[1].failure, HasSubstr("'axpy'"));
        EXPECT_THAT(report.reason, HasSubstr("2048 items were redone on"));
        EXPECT_THAT(each(rt.report(), &DeviceReport::redone), ElementsAre(n / 2, 0));
        rt.wait();
    }
}

TEST_F(Recovery, AnUpdateThatFailedInTheOnlyCopyIsLostAndNotAppliedAgain) {
    const Runtime rt = pair({.zero_copy = true});
    const Kernel axpy = common_kernels(rt).kernel("axpy");
    const auto x = rt.array(Words(n, 2));
    const auto y = rt.array(Words(n, 1));
    runs_to_spoil = 1;
    axpy(Range(n), 3, split(x), split(y));
    EXPECT_THAT([&] { (void)y.read(); }, refuses<DeviceError>("4096 uint", "'y'", "'axpy'"));
    EXPECT_THAT(y.read(0, n / 2), Each(7));
    std::ranges::fill(y.overwrite(n / 2), 7);
    axpy(Range(n), 1, split(x), split(y));
    EXPECT_THAT(y.to_vector(), Each(9));
}

TEST_F(Recovery, DataThatIsLostWithADeviceSpoilsNothingElse) {
    const Runtime rt = pair();
    const Kernel shift = common_kernels(rt).kernel("shift");
    const auto a = rt.array(Words(n, 1));
    const auto b = rt.array<std::uint32_t>(n);
    shift(Range(n), split(a), overwrite(split(b))).wait();
    is_dead = true;
    for (int again = 0; again < 2; ++again)
        EXPECT_THAT([&] { (void)b.read(); }, refuses<DeviceError>("'to'", "'shift'", "flaky"));
    EXPECT_THAT(a.to_vector(), Each(1));
    EXPECT_TRUE(rt.report().devices[1].retired);

    const int before = commands;
    EXPECT_THAT(shift(Range(n), split(a), overwrite(split(b))).report().reason,
                HasSubstr("retired"));
    EXPECT_THAT(b.to_vector(), Each(2));
    shift.on("1")(Range(n), split(b), overwrite(split(a)));
    EXPECT_THAT(a.to_vector(), Each(3));
    EXPECT_EQ(commands, before);
    rt.wait();
}

TEST_F(Recovery, AKernelThatKeepsFailingLeavesTheDeviceAndThenTheDeviceRetires) {
    const Runtime rt = pair();
    const Program program = common_kernels(rt);
    runs_to_refuse = 1000;
    Words y(n, 1);
    for (int i = 0; i < 5; ++i) program.kernel("shift")(Range(n), split(y), split(y));
    EXPECT_EQ(runs_to_refuse, 1000 - 2);
    EXPECT_FALSE(rt.report().devices[1].retired);
    program.kernel("axpy")(Range(n), 1, split(y), split(y));
    EXPECT_TRUE(rt.report().devices[1].retired);
    EXPECT_THAT(y, Each(12));
}

TEST_F(Recovery, FailuresDoNotCountAgainstANamesakeInAnotherProgram) {
    const Runtime rt = pair();
    const Kernel failing = common_kernels(rt).kernel("shift");
    const auto y = rt.array<std::uint32_t>(n);
    const auto items_there = [&](const Kernel& shift) {
        return shift(Range(n), split(y), split(y)).report().devices[1].items;
    };
    runs_to_refuse = 2;
    for (int i = 0; i < 3; ++i) EXPECT_EQ(items_there(failing), 0);
    EXPECT_EQ(items_there(common_kernels(rt).kernel("shift")), n / 2);
    EXPECT_THAT(y.to_vector(), Each(4));
}

TEST_F(Recovery, FailuresThatLieFarApartDoNotAddUp) {
    const Runtime rt = pair();
    const Kernel shift = common_kernels(rt).kernel("shift");
    const auto y = rt.array<std::uint32_t>(n);
    for (int round = 0; round < 200; ++round) {
        if (round % 40 == 0) runs_to_refuse = 1;
        shift(Range(n), split(y), split(y)).wait();
    }
    EXPECT_EQ(rt.report().devices[0].redone, 5 * n / 2);
    EXPECT_EQ(shift(Range(n), split(y), split(y)).report().devices[1].items, n / 2);
    EXPECT_THAT(y.to_vector(), Each(201));
}

TEST(Health, AFailureIsForgottenWithTime) {
    for (const int seconds_apart : {1, 3600}) {
        detail::Health health(2);
        for (int k = 0; k < 3; ++k) {
            const std::chrono::steady_clock::time_point time(
                std::chrono::seconds(k * seconds_apart));
            health.record_failure(1, 0, "it failed", {time, 0});
        }
        EXPECT_EQ(health.is_retired(1), seconds_apart == 1);
    }
}

TEST_F(Recovery, AFailureBehindMoreWritesThanAreRecordedIsTold) {
    const Runtime rt = pair();
    const auto y = rt.array(Words(n, 1));
    const auto other = rt.array<std::uint32_t>(16);
    const Kernel shift = common_kernels(rt).kernel("shift").on("1");
    shift(Range(n), y, y).wait();
    BlockingWriter writer(rt, y);
    runs_to_refuse = 1;
    shift(Range(n), y, y);
    for (int k = 0; k < 70'000; ++k) other.fill(0);
    writer.end();
    EXPECT_THAT([&] { (void)y.read(); }, refuses<DeviceError>("flaky refused"));
    EXPECT_THAT(other.to_vector(), Each(0));
}

TEST_F(Recovery, ADeviceThatCannotAllocateOrBuildIsStoodInFor) {
    spy->before_build = [](std::string_view source) {
        if (source.find("churn") != std::string_view::npos) throw BuildError("no such luck");
    };
    const Runtime rt = pair({.cache_dir = ""});
    Words y(n, 1);
    EXPECT_THAT(common_kernels(rt).kernel("shift")(Range(n), split(y), split(y)).report().reason,
                HasSubstr("no such luck"));
    spy->refuse_allocations = true;
    rt.compile("kernel void twice(global uint* y) { y[get_global_id(0)] *= 2; }")
        .kernel("twice")(Range(n), split(y));
    EXPECT_THAT(y, Each(4));
}

TEST_F(Recovery, AFailureInALongQueueOfSmallLaunchesLosesNone) {
    const Runtime rt = pair();
    const Kernel axpy = common_kernels(rt).kernel("axpy").on("1");
    spy->seconds = 1e-6;
    const auto x = rt.array(Words(64, 1));
    const auto y = rt.array<std::uint32_t>(64);
    for (int i = 0; i < 300; ++i) {
        if (i == 100) runs_to_refuse = 1000;
        axpy(Range(64), 1, split(x), split(y));
    }
    EXPECT_THAT(y.to_vector(), Each(300));
}

TEST_F(Recovery, ABatchOfRepeatedLaunchesIsRedoneInOrderWithEachOnesValues) {
    constexpr std::size_t length = 64;
    spy->seconds = 1e-6;
    // After a wait that seems too long, a launch is timed by itself, and so is not in the batch.
    spy->disguise = [](DeviceInfo&, detail::DriverTraits& driver) {
        driver.traits.launch_seconds = 10;
    };
    for (const int spoiled : {0, 3, 40, 89}) {
        const Runtime rt = pair();
        const Program kernels = common_kernels(rt);
        const Kernel axpy = kernels.kernel("axpy").on("1");
        const Kernel shift = kernels.kernel("shift").on("1");
        const auto x = rt.array(Words(length, 1));
        const auto y = rt.array(Words(length, 2));
        std::uint32_t expected_x = 1;
        std::uint32_t expected_y = 2;
        const auto round = [&](std::uint32_t i) {
            axpy(Range(length), i, split(x), split(y));
            shift(Range(length), split(y), split(y));
            expected_y += i * expected_x + 1;
            expected_x += (i + 5) * expected_y;
            return axpy(Range(length), i + 5, split(y), split(x));
        };
        for (std::uint32_t i = 0; i < 4; ++i) round(i).wait();
        // The host has the inputs of all that follows.
        ASSERT_THAT(x.to_vector(), Each(expected_x));
        ASSERT_THAT(y.to_vector(), Each(expected_y));

        std::atomic<int> countdown = spoiled;
        spy->fails_late = [&](const Command& command) {
            return std::holds_alternative<detail::Run>(command) && countdown-- == 0;
        };
        const int tracked = spy->tracked;
        for (std::uint32_t i = 0; i < 29; ++i) round(i);
        const Report last = round(29).report();
        EXPECT_EQ(spy->tracked, tracked);
        EXPECT_THAT(x.to_vector(), Each(expected_x)) << spoiled;
        EXPECT_THAT(y.to_vector(), Each(expected_y)) << spoiled;
        EXPECT_THAT(each(last, &DeviceReport::items), ElementsAre(length, 0));
        EXPECT_THAT(each(last, &DeviceReport::redone), ElementsAre(length, 0));
        EXPECT_THAT(each(rt.report(), &DeviceReport::redone), ElementsAre(90 * length, 0));
        spy->fails_late = nullptr;
    }
}

TEST_F(Recovery, ABatchThatOverwroteItsOnlyInputIsLost) {
    spy->seconds = 1e-6;
    const Runtime rt = pair();
    const Kernel shift = common_kernels(rt).kernel("shift").on("1");
    const auto y = rt.array<std::uint32_t>(64);
    for (int i = 0; i < 4; ++i) shift(Range(64), split(y), split(y)).wait();
    for (int i = 0; i < 30; ++i) {
        if (i == 20) runs_to_spoil = 1;
        shift(Range(64), split(y), split(y));
    }
    EXPECT_THAT([&] { (void)y.read(); }, refuses<DeviceError>("'shift'", "spy"));
}

/// Short launches on the flaky device, which are not analysed, on arrays that only it has.
class UnanalysedRecovery : public Recovery {
protected:
    static constexpr std::uint32_t length = 256;

    void SetUp() override {
        if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
        spy->seconds = 1e-6;
    }

    const Range all = Range(length).group(32);
};

TEST_F(UnanalysedRecovery, ALaunchThatOverwritesAPartIsRedoneAndTheRestIsKept) {
    for (const bool zero_copy : {false, true}) {
        const Runtime rt = pair({.zero_copy = zero_copy});
        const Kernel scale = common_kernels(rt).kernel("scale").on("1");
        const auto x = rt.array(Words(length, 2));
        const auto y = rt.array<std::uint32_t>(length);
        for (int i = 0; i < 4; ++i) scale(all, 1, x, y, length).wait();
        runs_to_spoil = 1;
        scale(all, 2, x, y, 100);
        scale(all, 3, x, y, 50).wait();
        EXPECT_THAT(y.read(0, 50), Each(7));
        EXPECT_THAT(y.read(50, 50), Each(5));
        EXPECT_THAT(y.read(100), Each(3));
        rt.wait();
    }
}

TEST_F(UnanalysedRecovery, AnUpdateThatIsLostSpoilsOnlyItsOwnElements) {
    for (const bool zero_copy : {false, true}) {
        const Runtime rt = pair({.zero_copy = zero_copy});
        const Kernel add_between = common_kernels(rt).kernel("add_between").on("1");
        const auto y = rt.array<std::uint32_t>(length);
        for (int i = 0; i < 4; ++i) add_between(all, y, 0, length, 1).wait();
        runs_to_spoil = 1;
        add_between(all, y, 100, 110, 1);
        EXPECT_THAT(y.read(0, 100), Each(40));
        EXPECT_THAT(y.read(110), Each(40));
        for (const std::size_t lost : {100, 109})
            EXPECT_THAT([&] { (void)y.read(lost, 1); }, refuses<DeviceError>("'add_between'"));
    }
}

TEST_F(UnanalysedRecovery, ALaunchThatEveryDeviceRefusesSpoilsOnlyItsOwnElements) {
    const Runtime rt({spied(cpu(), spy), spied(cpu(), spy)},
                     {.shares = {{0, 1}}, .zero_copy = false});
    const Kernel add_between = common_kernels(rt).kernel("add_between");
    const auto y = rt.array<std::uint32_t>(length);
    for (int i = 0; i < 4; ++i) add_between(all, y, 0, length, 1).wait();
    runs_to_refuse = 1000;
    EXPECT_THROW(add_between(all, y, 100, 110, 1).wait(), DeviceError);
    EXPECT_THAT(y.read(0, 100), Each(40));
    EXPECT_THAT(y.read(110), Each(40));
    EXPECT_THROW((void)y.read(100, 1), DeviceError);
}

TEST_F(Recovery, WorkThatIsRedoneMayEvictTheOnlyInputOfLaterWork) {
    const Runtime rt = pair({.memory_limit = 10 * n});  // Two arrays fit.
    const Program kernels = common_kernels(rt);
    const Kernel axpy = kernels.kernel("axpy").on("0");
    const auto a = rt.array(Words(n, 2));
    const auto b = rt.array<std::uint32_t>(n);
    const auto y = rt.array(Words(n, 1));
    axpy(Range(n), 1, split(a), split(y)).wait();
    runs_to_spoil = 1;
    kernels.kernel("shift").on("1")(Range(n), split(a), overwrite(split(b)));
    axpy(Range(n), 10, split(b), split(y));
    EXPECT_THAT(y.to_vector(), Each(33));
}

TEST_F(Recovery, APieceThatGotNoMemoryKeepsItsOnlyInputFromLaterEvictions) {
    const Runtime rt = pair({.memory_limit = 10 * n});
    const Program kernels = common_kernels(rt);
    const Kernel shift = kernels.kernel("shift");
    const Kernel axpy = kernels.kernel("axpy");
    const auto x = rt.array(Words(n, 2));
    const auto y = rt.array(Words(n, 1));
    const auto z = rt.array(Words(n, 5));
    shift.on("0")(Range(n), split(y), split(y)).wait();

    // Behind this build, all three launches are queued before any fails.
    std::promise<void> queued;
    spy->before_build = [&, all_queued = queued.get_future().share()](std::string_view) {
        all_queued.wait();
        spy->refuse_allocations = true;
    };
    shift(Range(n), split(x), split(x));
    axpy.on("1")(Range(n), 10, split(x), split(y));
    axpy.on("0")(Range(n), 100, split(x), split(z));
    queued.set_value();
    EXPECT_THAT(y.to_vector(), Each(32));
    EXPECT_THAT(z.to_vector(), Each(305));
    EXPECT_GT(total(rt.report(), &DeviceReport::redone), 0);
}

TEST_F(Recovery, APrefetchOrALoanThatWantsTheMemoryOfFailedWorkDoesNotFail) {
    for (const bool is_loan : {false, true}) {
        const Runtime rt = pair({.memory_limit = 10 * n});
        const Kernel shift = common_kernels(rt).kernel("shift").on("1");
        const auto a = rt.array(Words(n, 2));
        const auto b = rt.array<std::uint32_t>(n);
        const auto c = rt.array(Words(n, 7));
        runs_to_spoil = 1;
        shift(Range(n), split(a), overwrite(split(b)));
        if (is_loan) {
            const detail::ExternalAccess loan(detail::Internals::handle(c), 1);
        } else {
            c.prefetch(rt.devices()[1]).wait();
        }
        EXPECT_THAT(b.to_vector(), Each(3));
        EXPECT_THAT(c.to_vector(), Each(7));
        rt.wait();
    }
}

TEST_F(Recovery, APieceThatIsRedoneStreamsIfItMust) {
    constexpr std::size_t length = 1 << 18;
    const Runtime rt = pair({.memory_limit = length});
    Words y = iota<std::uint32_t>(length + 3);
    spy->refuse_allocations = true;
    common_kernels(rt).kernel("shift")(Range(y.size()), split(y), split(y));
    EXPECT_TRUE(y == iota<std::uint32_t>(length + 3, 1));
}

}  // namespace
}  // namespace yoke::test::recovery_test
