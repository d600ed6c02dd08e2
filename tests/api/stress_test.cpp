// Many threads, many runtimes, and a host that is not as usual.

#include <clocale>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <locale>
#include <thread>

#include <nlohmann/json.hpp>

#include "support/rig.hpp"
#include "support/temp_dir.hpp"

namespace yoke::test::stress_test {
namespace {

using testing::Each;
using Words = std::vector<std::uint32_t>;

std::size_t count_entries(const std::filesystem::path& folder) {
    return std::ranges::distance(std::filesystem::directory_iterator(folder));
}

/// Builds and runs a kernel, and says whether its results are right.
bool runs_right(const Options& options) {
    const Runtime rt({cpu(), cpu()}, options);
    std::vector<float> y(2048, 2);
    rt.compile("kernel void k(global float* y, float a) { y[get_global_id(0)] *= a * HALF; }",
               {.defines = {{"HALF", "0.5f"}}})
        .kernel("k")(Range(y.size()), y, 2.5);
    return y == std::vector<float>(y.size(), 2.5f);
}

void share_a_kernel_among_eight_threads(const Runtime& rt) {
    constexpr std::size_t n = 2048;
    constexpr std::uint32_t rounds = 40;
    const Kernel axpy = common_kernels(rt).kernel("axpy");
    const auto ones = rt.array(Words(n, 1));
    const auto total = rt.array<std::uint32_t>(n);
    std::vector<std::jthread> threads;
    for (std::uint32_t t = 1; t <= 8; ++t) {
        threads.emplace_back([&, t] {
            const auto own = rt.array<std::uint32_t>(n);
            Words plain(n);
            for (std::uint32_t round = 1; round <= rounds; ++round) {
                axpy(Range(n), t, split(ones), split(own));
                axpy(Range(n), 1, split(ones), split(total));
                if (round % 4 == 0) axpy(Range(n), 1, split(ones), split(plain));
                if (round % 8 != 0) continue;
                EXPECT_THAT(own.read(), Each(round * t));
            }
            EXPECT_THAT(plain, Each(rounds / 4));
        });
    }
    threads.clear();
    EXPECT_THAT(total.read(), Each(8 * rounds));
    rt.wait();
}

TEST(Stress, EightThreadsShareARuntimeAndAKernel) {
    share_a_kernel_among_eight_threads(separate({1, 2}));
    share_a_kernel_among_eight_threads(balanced(2, true));
}

TEST(Stress, EightThreadsCarryOnThroughFailures) {
    const auto spy = std::make_shared<Spy>();
    std::atomic<int> commands = 0;
    spy->before_submit = [&](const detail::Command& command) {
        if (std::holds_alternative<detail::Run>(command) && ++commands % 150 == 0)
            throw DeviceError("the spy refused a command", -5);
    };
    share_a_kernel_among_eight_threads(
        Runtime({spied(cpu()), spied(cpu(), spy)}, {.shares = {{1, 1}}, .zero_copy = false}));
    EXPECT_GE(commands, 150);
}

TEST(Stress, ManyRuntimesLeaveNoThreadOrFileOpen) {
    const auto spy = std::make_shared<Spy>();
    const auto live_once = [&] {
        const Runtime rt({spied(cpu(), spy), spied(cpu(), spy)},
                         {.shares = {{1, 1}}, .zero_copy = false});
        const auto y = rt.array(Words(4096, 1));
        const Kernel shift = common_kernels(rt).kernel("shift");
        EXPECT_EQ(shift(Range(4096), split(y), split(y)).report().devices[1].items, 2048);
        shift(Range(4096), split(y), split(y));
    };
    live_once();
    const std::size_t threads = count_entries("/proc/self/task");
    const std::size_t files = count_entries("/proc/self/fd");
    for (int life = 0; life < 20; ++life) live_once();
    EXPECT_EQ(spy->live_buffers, 0);
    // A thread that has been joined may be listed a little longer.
    EXPECT_LE(count_entries("/proc/self/task"), threads + 8);
    EXPECT_EQ(count_entries("/proc/self/fd"), files);
}

/// Each of these runs in a process of its own.
class StressDeathTest : public testing::Test {
protected:
    StressDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

// They are made before any driver is loaded, and so end after its statics.
Words global_values(4096, 1);
Array<std::uint32_t> global_wrap;
Kernel global_kernel;
struct Witness {
    bool is_armed = false;
    ~Witness() {
        if (!is_armed) return;
        global_wrap.release();
        if (global_values != Words(4096, 201)) std::_Exit(1);
    }
} witness;

TEST_F(StressDeathTest, HandlesInGlobalsFinishTheirWorkAtExit) {
    const auto queue_and_exit = [] {
        const Runtime rt({cpu(), cpu()}, {.shares = {{1, 1}}, .zero_copy = false});
        // The text is new, so the driver is still compiling as the process exits.
        global_kernel = rt.compile(
                              "kernel void k(global uint* y) { ++y[get_global_id(0)]; }\n"
                              "constant long unique = " +
                              std::to_string(std::time(nullptr)) + ";")
                            .kernel("k");
        global_wrap = rt.wrap(global_values);
        witness.is_armed = true;
        for (int i = 0; i < 200; ++i) global_kernel(Range(4096), split(global_wrap));
        std::exit(0);
    };
    EXPECT_EXIT(queue_and_exit(), testing::ExitedWithCode(0), "");
}

TEST(Stress, EveryFileOfTheCacheMayBeCutShort) {
    const TempDir cache;
    for (const int divisor : {2, 1000000}) {
        EXPECT_TRUE(runs_right({.cache_dir = cache.path()}));
        for (const auto& entry : std::filesystem::recursive_directory_iterator(cache.path())) {
            if (entry.is_regular_file()) resize_file(entry.path(), entry.file_size() / divisor);
        }
    }
    EXPECT_TRUE(runs_right({.cache_dir = cache.path()}));
}

// Nobody can write there, which is not so of a folder that is only marked read-only.
TEST(Stress, TheCacheMayBeReadOnly) {
    EXPECT_TRUE(runs_right({.cache_dir = "/proc/self"}));
}

TEST_F(StressDeathTest, ALocaleWithDecimalCommasChangesNothing) {
    if (std::setlocale(LC_ALL, "de_DE.UTF-8") == nullptr)
        GTEST_SKIP() << "de_DE.UTF-8 is not installed";
    (void)std::setlocale(LC_ALL, "C");
    const auto run_in_german = [] {
        std::locale::global(std::locale("de_DE.UTF-8"));
        bool is_right = false;
        {
            const TempDir folder;
            Options options{.trace = folder.path() / "trace.json", .cache_dir = folder.path()};
            options.set("shares", "0.5,1.5").set("memory_limit", "1.5G");
            is_right = options.shares == std::vector{0.5, 1.5} && options.memory_limit == 3 << 29 &&
                       runs_right(options) && runs_right(options) &&
                       nlohmann::json::accept(std::ifstream(*options.trace));
        }
        const Runtime rt(cpu());
        const auto y = rt.array({2.0f});
        for_each(rt, y, [](auto& v) { v = v * 1234.25f; });
        std::_Exit(is_right && y.read()[0] == 2468.5f ? 0 : 1);
    };
    EXPECT_EXIT(run_in_german(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace yoke::test::stress_test
