// Lambdas that change the host's variables. for_each_source() checks as for_each() does.

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <thread>

#include "rounds.hpp"
#include "support/rig.hpp"
#include "typed/process_memory.hpp"

namespace yoke::test {
namespace {

using testing::HasSubstr;

// An optimiser would drop the writes to any other that is never read.
volatile int global_flag = 0;
thread_local volatile int thread_flag = 0;
std::vector<int> global_flags(100);
std::atomic<unsigned> global_ticks = 0;

template <class Lambda>
std::string source_of(const Lambda& lambda) {
    std::vector<int> x(4);
    return for_each_source(x, lambda);
}

template <class Lambda>
void expect_refused(const Lambda& lambda, const char* cause = "a plain variable is changed") {
    EXPECT_THAT([&] { (void)source_of(lambda); }, refuses(cause));
}

/// Each `change` has a type of its own, and so a history of its own.
template <class Change>
void expect_refused_in_a_branch(const char* name, Change change) {
    SCOPED_TRACE(name);
    expect_refused([&](auto& v) {
        if_(v > 100, [&] {
            v = 100;
            change();
        });
    });
}

TEST(PlainVariables, ThatABranchChangesAreFoundWhereverTheyLie) {
    struct Statistics {
        std::array<double, 40> sums{};
        bool clipped = false;
        std::vector<char> marks = std::vector<char>(50'000);
    };
    bool flag = false;
    double real = 0;
    std::atomic<int> count = 0;
    Statistics on_stack;
    const auto on_heap = std::make_unique<Statistics>();
    std::vector<bool> bits(1000);
    std::vector<std::vector<int>> nested(3, std::vector<int>(3));
    std::vector<int> list;
    std::deque<int> queue(5);
    std::map<int, int> by_key{{1, 0}, {2, 0}, {3, 0}};
    std::set<int> seen;
    std::string text;
    const std::function<void()> call = [&] { on_stack.sums[30] = 1; };

    expect_refused_in_a_branch("flag", [&] { flag = true; });
    expect_refused_in_a_branch("pointer", [pointer = &real] { *pointer = 1; });
    expect_refused_in_a_branch("atomic", [&] { ++count; });
    expect_refused_in_a_branch("field", [&] { on_stack.clipped = true; });
    expect_refused_in_a_branch("field on the heap", [&] { on_heap->sums[20] = 1; });
    expect_refused_in_a_branch("element", [&] { on_stack.marks.back() = 1; });
    expect_refused_in_a_branch("bit", [&] { bits[900] = true; });
    expect_refused_in_a_branch("nested", [&] { nested[2][2] = 1; });
    expect_refused_in_a_branch("push", [&] { list.push_back(1); });
    expect_refused_in_a_branch("deque", [&] { queue[4] = 1; });
    expect_refused_in_a_branch("map", [&] { by_key[3] = 1; });
    expect_refused_in_a_branch("set", [&] { seen.insert(1); });
    expect_refused_in_a_branch("string", [&] { text = "longer than a string holds in itself"; });
    expect_refused_in_a_branch("call", [&] { call(); });
    global_flag = 0;
    thread_flag = 0;
    global_flags[70] = 0;
    expect_refused_in_a_branch("global", [] { global_flag = 1; });
    expect_refused_in_a_branch("thread", [] { thread_flag = 1; });
    expect_refused_in_a_branch("global element", [] { global_flags[70] = 1; });
}

TEST(PlainVariables, ThatStrayPointersHideAtOneDepthAreReachedAtTheNext) {
    using detail::Word;
    std::vector<Word> memory(4096);
    const auto address = [&](std::size_t word) { return reinterpret_cast<Word>(&memory[word]); };
    // Blocks of 128 words. The root leads to `outer`, to stray pointers, and lastly to `inner`.
    constexpr std::size_t outer = 128;
    constexpr std::size_t strays = 256;
    constexpr std::size_t inner = 384;
    constexpr std::size_t variable = 512;
    memory[0] = address(outer);
    memory[2] = address(strays);
    memory[4] = address(inner);
    memory[outer] = address(inner);
    memory[inner] = address(variable);
    for (std::size_t i = 0; i < 64; ++i) memory[strays + 2 * i] = address(1024 + i);

    const detail::MemoryRange root{address(0), address(6)};
    const auto found = detail::reachable_memory(
        {&root, 1}, {.max_bytes = 32 << 10, .max_pointers = 3, .near_bytes = 1024, .far_bytes = 8});
    EXPECT_TRUE(std::ranges::any_of(
        found, [&](const auto& range) { return range.contains(address(variable)); }));
}

TEST(PlainVariables, AreFoundInEveryKindOfConditionalCode) {
    std::array<bool, 5> flags{};
    int calls = 0;
    expect_refused([&](auto& v) {
        if_(
            v > 0, [] {}, [&] { flags[0] = true; });
    });
    expect_refused([&](auto& v) { for_(0, v, [&](auto) { flags[1] = true; }); });
    expect_refused([&](auto& v) { v = v > 0 && (flags[2] = true); });
    expect_refused([&](auto& v) { v = v > 0 || (flags[3] = true, v < -5); });
    expect_refused([&](auto& v) {
        if_(
            v > 0, [&] { flags[4] = true; }, [&] { flags[4] = false; });
    });
    expect_refused([&](auto& v) { v += ++calls * 0; }, "once for each item");
    expect_refused([](auto& v) { if_(v < 0, [] { throw std::domain_error("negative"); }); },
                   "threw \"negative\"");
}

TEST(PlainVariables, AreFoundInALaterCallToo) {
    bool found = true;
    const auto search = [&](auto& v) { if_(v > 100, [&] { found = true; }); };
    EXPECT_THAT(source_of(search), HasSubstr("> 100"));
    found = false;
    expect_refused(search);
}

TEST(PlainVariables, ThatRandomBranchesCountInAreRefused) {
    for (unsigned seed = 0; seed < 8 * lambda_rounds(); ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const std::size_t branches = 2 + random() % 12;
        const unsigned place = seed % 4;
        // The result turns on whether just so many bodies have run.
        const int wanted = static_cast<int>(1 + random() % (branches - 1));
        std::vector<unsigned> kinds(branches);
        std::ranges::generate(kinds, [&] { return random() % 3; });
        int captured = 0;
        std::vector<int> captured_elements(2);
        expect_refused([&](auto& v) {
            int own = 0;
            std::vector<int> own_elements(2);
            int& count =
                *std::array{&own, &own_elements[1], &captured, &captured_elements[1]}[place];
            for (int k = 0; const unsigned kind : kinds) {
                const auto body = [&] { ++count; };
                if (kind == 0) if_(v % 16 == k, body);
                if (kind == 1) while_([&] { return v-- % 16 == k; }, body);
                if (kind == 2) for_(0, v & k, [&](auto) { body(); });
                ++k;
            }
            v = count == wanted ? 1 : 0;
        });
    }
}

TEST(PlainVariables, MayBeReadWhileOtherThreadsWriteBesideThem) {
    struct {
        int limit = 50;
        std::atomic<unsigned> ticks = 0;
        std::vector<int> weights{2, 3};
        bool was_called = false;
    } shared;
    const std::jthread other([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); ++global_ticks) ++shared.ticks;
    });
    const auto weigh = [&, offset = 7](auto& v) {
        shared.was_called = true;
        if_(v > shared.limit, [&] {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            const std::vector<std::remove_reference_t<decltype(v)>> temporaries(30, v);
            for (const int weight : shared.weights) v += temporaries[weight] * weight + offset;
        });
    };
    const Runtime runtime = separate({1});
    std::vector<int> x = iota<int>(100);
    std::vector<int> expected = x;
    for (int round = 0; round < 6; ++round) for_each(runtime, x, weigh);
    for (int round = 0; round < 6; ++round) std::ranges::for_each(expected, weigh);
    EXPECT_EQ(x, expected);
}

TEST(PlainVariables, AreNotConfusedWithTemporariesOnAFragmentedHeap) {
    for (unsigned seed = 0; seed < 3 * lambda_rounds(); ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        std::vector<std::vector<int>> tables(300);
        for (auto& table : tables) table.assign(1 + random() % 500, 1);
        for (auto& table : tables) {
            if (random() % 2 == 0) table = std::vector<int>(1, 1);
        }
        const std::array sizes{1 + random() % 20, 1 + random() % 200, 1 + random() % 2000};
        bool is_wrong = false;
        bool flag = false;
        const auto lambda = [&](auto& v) {
            if_(v > 0, [&] {
                std::map<std::size_t, std::vector<Traced<int>>> temporaries;
                for (const std::size_t size : sizes) temporaries[size].assign(size, v);
                v += temporaries.begin()->second[0] * tables[sizes[1]][0];
                if (is_wrong) flag = true;
            });
        };
        // Once it has been refused, each call is checked as a first one is.
        is_wrong = true;
        expect_refused(lambda);
        is_wrong = false;
        EXPECT_THAT(source_of(lambda), HasSubstr("if ("));
    }
}

}  // namespace
}  // namespace yoke::test
