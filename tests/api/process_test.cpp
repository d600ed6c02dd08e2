// A host process that exits, forks, or has a floating-point mode of its own.

#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <cmath>
#include <optional>
#include <random>
#include <thread>

#include "support/rig.hpp"

namespace yoke::test::process_test {
namespace {

using testing::Each;
using testing::ExitedWithCode;
using Words = std::vector<std::uint32_t>;

/// Each of these runs in a process of its own.
class ProcessDeathTest : public testing::Test {
protected:
    ProcessDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

/// No cache has it, so the driver compiles at its first launch.
Kernel fresh_kernel(const Runtime& rt) {
    return rt
        .compile("kernel void k(global uint* y) { y[get_global_id(0)] = " +
                 std::to_string(std::random_device()()) + "u; }")
        .kernel("k");
}

/// Adds one in every way to launch, and ends the process if the result is wrong.
struct Adder {
    void run() const {
        const auto y = rt.array<std::uint32_t>(4096);
        shift(Range(4096), y, y);
        Sequence().add(shift, Range(4096), y, y).run(1);
        for_each(rt, y, [](auto& v) { v += 1; });
        if (y.to_vector() != Words(4096, 3)) std::_Exit(1);
    }
    ~Adder() { run(); }  // NOLINT(bugprone-exception-escape): that fails the test.

    Runtime rt{cpu()};
    Kernel shift = common_kernels(rt).kernel("shift");
};

// It is made before any driver is loaded, and so ends after the driver's statics.
std::optional<Adder> early_global;

TEST_F(ProcessDeathTest, TheDestructorsOfGlobalsAndThreadLocalsMayLaunch) {
    const auto run_and_exit = [] {
        early_global.emplace().run();
        static const Adder late_global;
        late_global.run();
        std::thread([] {
            static thread_local const Adder local;
            local.run();
        }).join();
        std::exit(0);
    };
    EXPECT_EXIT(run_and_exit(), ExitedWithCode(0), "");
}

/// As it ends it makes a first launch, for which PoCL would compile, and a build.
struct LateCompiler {
    // NOLINTNEXTLINE(bugprone-exception-escape): that fails the test.
    ~LateCompiler() {
        Words y(4096);
        const auto is_refused = testing::Matches(refuses<Error>("the process is exiting"));
        std::_Exit(is_refused(std::function([&] { fresh(Range(4096).group(32), y); })) &&
                           is_refused(std::function([&] { (void)fresh_kernel(rt); }))
                       ? 0
                       : 1);
    }

    Runtime rt{cpu(), {.cache_dir = ""}};
    Kernel fresh = fresh_kernel(rt);
};

TEST_F(ProcessDeathTest, WhatNeedsTheCompilerAfterItsEndIsRefused) {
    if (cpu().info().platform != "Portable Computing Language") GTEST_SKIP() << "it needs PoCL";
    const auto run_and_exit = [] {
        static const LateCompiler late;
        late.fresh(Range(4096).group(64), late.rt.array<std::uint32_t>(4096)).wait();
        std::exit(2);
    };
    EXPECT_EXIT(run_and_exit(), ExitedWithCode(0), "");
}

TEST_F(ProcessDeathTest, AnyThreadMayExitWhileTheDriverCompiles) {
    const auto launch_and_exit = [](bool is_the_launcher) {
        const Runtime rt(cpu(), {.cache_dir = ""});
        const auto y = rt.array<std::uint32_t>(4096);
        // A thread that has never called yoke is covered once the compiler has made its statics.
        if (!is_the_launcher) fresh_kernel(rt)(Range(4096), y).wait();
        const Kernel fresh = fresh_kernel(rt);
        if (!is_the_launcher) fresh(Range(4096), y);
        std::thread([&] {
            if (is_the_launcher) fresh(Range(4096), y);
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
            std::exit(0);
        }).join();
    };
    EXPECT_EXIT(launch_and_exit(true), ExitedWithCode(0), "");
    EXPECT_EXIT(launch_and_exit(false), ExitedWithCode(0), "");
}

TEST(Process, AForkedChildIsRefusedAndItsHandlesEnd) {
    struct Handles {
        Runtime rt = separate({1, 1});
        Program program = common_kernels(rt);
        Kernel shift = program.kernel("shift");
        Words values = Words(4096);
        Array<std::uint32_t> y = rt.wrap(values);
        Pool pool{rt, rt.devices()};
        Input<std::uint32_t> in{"in", 64};
        Output<std::uint32_t> out{"out", 64};
        Pipeline line{{Stage("shift").add(shift, Range(64), in, out)}};
        Event done = pool.submit(Batch().add(shift, Range(4096), y, y)).at(0);
    };
    auto handles = std::make_unique<Handles>();
    handles->done.on_done([](const std::exception_ptr&) {});
    handles->rt.wait();
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        const Handles& h = *handles;
        for (const std::function<void()>& call : std::initializer_list<std::function<void()>>{
                 [&] { h.shift(Range(4096), h.y, h.y); }, [&] { (void)h.y.read(); },
                 [&] { h.done.wait(); }, [&] { h.rt.wait(); }, [&] { (void)common_kernels(h.rt); },
                 [&] { h.pool.wait(); }, [&] { h.line.push(h.line.item()); },
                 [&] { Sequence().add(h.shift, Range(4096), h.y, h.y).run(1); },
                 [&] { for_each(h.rt, h.y, [](auto& v) { v += 1; }); }, [] { (void)Runtime(); }}) {
            if (!testing::Matches(refuses<Error>("forked"))(call)) std::_Exit(1);
        }
        handles.reset();
        std::_Exit(0);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
    handles->shift(Range(4096), handles->y, handles->y);
    EXPECT_THAT(handles->y.to_vector(), Each(2));
}

TEST_F(ProcessDeathTest, TheHostsFloatModeReachesNeitherYokeNorTheKernels) {
    const auto run_with_traps = [] {
        constexpr int traps = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW;
        std::feclearexcept(FE_ALL_EXCEPT);
        feenableexcept(traps);
        std::fesetround(FE_UPWARD);
        const Runtime rt = balanced(2);
        const Kernel divide = rt.compile(
                                    "kernel void k(global float* y, float tiny) {"
                                    "    const size_t i = get_global_id(0);"
                                    "    y[i] = i % 2 ? 1 / y[i] : 1 + tiny;"
                                    "}")
                                  .kernel("k");
        bool is_right = true;
        for (int round = 0; round < 20; ++round) {
            const auto y = rt.array<float>(1 << 16);
            (void)to_string(divide(Range(y.size()), y, 1e-10F).report());
            is_right &= y.read()[0] == 1 && std::isinf(y.read()[1]);
        }
        (void)divide.speeds();
        const bool is_kept = fegetexcept() == traps && std::fegetround() == FE_UPWARD &&
                             std::fetestexcept(traps) == 0;
        std::_Exit(is_right && is_kept ? 0 : 1);
    };
    EXPECT_EXIT(run_with_traps(), ExitedWithCode(0), "");
}

}  // namespace
}  // namespace yoke::test::process_test
