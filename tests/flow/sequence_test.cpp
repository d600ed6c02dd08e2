#include <thread>

#include "support/rig.hpp"

namespace yoke::test::sequence_test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr std::size_t n = 1024;

Program steps(const Runtime& rt) {
    return rt.compile(
#include "steps.cl.inc"
    );
}

std::vector<unsigned> mixed(std::vector<unsigned> ring, int rounds) {
    for (int round = 0; round < rounds; ++round) {
        const std::vector<unsigned> in = ring;
        for (std::size_t i = 0; i < n; ++i)
            ring[i] = 3 * in[i] + in[(i + n - 1) % n] + 5 * in[(i + 1) % n];
    }
    return ring;
}

/// Sequences that do not fold, on two devices.
class Sequences : public testing::Test {
protected:
    Runtime rt{some_devices(2), {.shares = {{1, 1}}, .zero_copy = false, .fold = false}};
    Program program = steps(rt);
    Kernel add = program.kernel("add");
    Kernel scale = program.kernel("scale");
    Kernel mix_ring = program.kernel("mix_ring");
    Array<int> a = rt.array<int>(n);
    Array<int> b = rt.array<int>(n);
};

TEST_F(Sequences, LaunchesRunInOrderAndShareOneUpload) {
    std::ranges::fill(a.write(), 1);
    const Report report =
        Sequence().add(add, Range(n), a, 1).add(scale, Range(n), a, 2).run(3).report();
    EXPECT_THAT(a.to_vector(), Each(22));
    EXPECT_EQ(total(report, &DeviceReport::items), 6 * n);
    EXPECT_EQ(total(report, &DeviceReport::uploaded), n * sizeof(int));
}

TEST_F(Sequences, DevicesSeeEachOthersResultsAndSwapsReachTheCaller) {
    const auto ring = rt.array(iota<unsigned>(n));
    const auto next = rt.array<unsigned>(n);
    Sequence step;
    step.add(mix_ring, Range(n), ring, next, n).swap(ring, next);
    int rounds = 0;
    for (const int more : {1, 2, 1, 7, 200}) {
        step.run(more);
        rounds += more;
        EXPECT_EQ(ring.to_vector(), mixed(iota<unsigned>(n), rounds));
        EXPECT_EQ(next.to_vector(), mixed(iota<unsigned>(n), rounds - 1));
    }
}

TEST_F(Sequences, ASwappedWrapKeepsItsMemory) {
    std::vector<unsigned> values = iota<unsigned>(n);
    const auto ring = rt.wrap(values);
    const auto next = rt.array<unsigned>(n);
    Sequence().add(mix_ring, Range(n), ring, next, n).swap(ring, next).run(5);
    EXPECT_EQ(ring.read().data(), values.data());
    ring.release();
    EXPECT_EQ(values, mixed(iota<unsigned>(n), 5));
    EXPECT_EQ(next.to_vector(), mixed(iota<unsigned>(n), 4));
}

TEST_F(Sequences, SwapsActWhereTheyStandWhateverTheirPeriod) {
    // Cycles of 3, 5 and 7 arrays come round only after 105 rounds.
    std::vector<Array<int>> arrays;
    std::vector<int> expected = iota<int>(15);
    for (const int value : expected) arrays.emplace_back(rt.array<int>(n)).fill(value);
    const std::vector<std::size_t> firsts{0, 1, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13};
    Sequence round;
    for (const std::size_t i : firsts) {
        round.swap(arrays[i], arrays[i + 1]);
        if (i % 4 == 1) round.add(add, Range(n), arrays[i], 100 * i);
    }
    for (const int rounds : {1, 4, 110}) {
        round.run(rounds);
        for (int r = 0; r < rounds; ++r) {
            for (const std::size_t i : firsts) {
                std::swap(expected[i], expected[i + 1]);
                if (i % 4 == 1) expected[i] += static_cast<int>(100 * i);
            }
        }
        for (std::size_t i = 0; i < arrays.size(); ++i)
            EXPECT_THAT(arrays[i].to_vector(), Each(expected[i]));
    }
}

TEST_F(Sequences, ALaunchAddedLastRunsAfterEveryRoundEvenTheOnlyOne) {
    const auto clock = rt.array<int>(1);
    Sequence round;
    round.add(program.kernel("add_clock"), Range(n), a, clock)
        .add(program.kernel("tick"), Range(1), clock);
    round.run(1);
    EXPECT_THAT(clock.to_vector(), ElementsAre(1));
    round.run(4);
    EXPECT_THAT(clock.to_vector(), ElementsAre(5));
    EXPECT_THAT(a.to_vector(), Each(0 + 1 + 2 + 3 + 4));
}

TEST_F(Sequences, ScalarsChangeBetweenRunsAndCopiesAreApart) {
    Sequence round;
    round.add(add, Range(n), a, 1).add(scale.bind(arg("k", 2)), Range(n), a);
    const Sequence original = round;
    round.set("k", 3).run();
    EXPECT_THAT(a.to_vector(), Each(9));
    round.set(0, "k", 1).run();
    EXPECT_THAT(a.to_vector(), Each(30));
    original.run();
    EXPECT_THAT(a.to_vector(), Each(62));
}

TEST_F(Sequences, RunUntilTestsItsConditionAfterEachBatch) {
    Sequence round;
    round.add(add, Range(n), a, 1);
    const auto outcome = round.run_until([&] { return a.read()[0] >= 10; }, 4, 100);
    EXPECT_TRUE(outcome.stopped);
    EXPECT_EQ(outcome.rounds, 12);

    const auto exhausted = round.run_until([] { return false; }, 4, 6);
    EXPECT_FALSE(exhausted.stopped);
    EXPECT_EQ(exhausted.rounds, 6);
    EXPECT_THAT(a.to_vector(), Each(18));
}

TEST_F(Sequences, NothingIsAnEmptyRun) {
    EXPECT_TRUE(Sequence().run(5).done());
    EXPECT_EQ(total(Sequence().add(add, Range(n), a, 1).run(0).report(), &DeviceReport::items), 0);
    Sequence().add(add, Range(0), a, 1).swap(a, a).run(3).wait();
    EXPECT_THAT(a.to_vector(), Each(0));
}

TEST_F(Sequences, ThreadsMayRunOneAtOnce) {
    Sequence round;
    round.add(add, Range(n), a, 1);
    {
        const std::jthread first([&] { round.run(20); });
        const std::jthread second([&] { round.run(30); });
    }
    EXPECT_THAT(a.to_vector(), Each(50));
}

TEST_F(Sequences, EveryLaunchIsCheckedBeforeAnyRuns) {
    Sequence round;
    round.add(add, Range(n), a, 1).add(add, Range(n), split(b), 1);
    round.run();
    {
        const auto view = b.read();
        EXPECT_THAT([&] { round.run(); }, refuses("kernel 'add'", "live view"));
    }
    b.resize(n / 2);
    EXPECT_THAT([&] { round.run(); }, refuses("kernel 'add', argument 'a'"));
    b.release();
    EXPECT_THAT([&] { round.run(); }, refuses("released"));
    EXPECT_THAT(a.to_vector(), Each(1));
}

TEST_F(Sequences, SwapsAreCheckedAgainAtEachRun) {
    Sequence round;
    round.add(add, Range(n), a, 1).swap(a, b);
    {
        const auto view = b.read();
        EXPECT_THAT([&] { round.run(); }, refuses("swap", "live view"));
    }
    b.resize(n + 1);
    EXPECT_THAT([&] { round.run(); }, refuses("1024 int", "1025 int"));
    EXPECT_THAT(a.to_vector(), Each(0));
}

TEST_F(Sequences, MisuseIsRefusedAndChangesNothing) {
    const Runtime other = separate({1});
    const Kernel foreign = steps(other).kernel("add");
    std::vector<int> plain(n);
    const auto constant = rt.wrap(std::span<const int>(plain));
    Sequence round;
    round.add(add, Range(n), a, 1);

    EXPECT_THAT([&] { round.add(add, Range(n), plain, 1); }, refuses("plain vector", "wrap"));
    EXPECT_THAT([&] { round.add(add, Range(n), a); }, refuses("none for 'k'"));
    EXPECT_THAT([&] { round.add(Kernel(), Range(n)); }, refuses("handle to nothing"));
    EXPECT_THAT([&] { round.add(foreign, Range(n), a, 1); }, refuses("another runtime"));
    EXPECT_THAT([&] { round.swap(a, other.array<int>(n)); }, refuses("different runtimes"));
    EXPECT_THAT([&] { round.swap(a, Array<int>()); }, refuses("handle to nothing"));
    EXPECT_THAT([&] { round.swap(a, rt.array<float>(n)); }, refuses("1024 int", "1024 float"));
    EXPECT_THAT([&] { round.swap(a, constant); }, refuses("read-only"));
    EXPECT_THAT([&] { round.set("q", 1); }, refuses("no launch", "'q'"));
    EXPECT_THAT([&] { round.set(0, "q", 1); }, refuses("kernel 'add'", "no parameter 'q'"));
    EXPECT_THAT([&] { round.set(1, "k", 1); }, refuses("none is 1"));
    EXPECT_THAT([&] { round.set("a", b); }, refuses("by value"));
    EXPECT_THAT([&] { round.set("k", 0.5); }, refuses("fraction"));
    EXPECT_THAT([&] { round.run_until([] { return true; }, 0, 1); }, refuses("every 0"));

    round.run();
    EXPECT_THAT(a.to_vector(), Each(1));
}

TEST(SequenceFailures, ReachTheEventAndEndRunUntil) {
    const auto spy = std::make_shared<Spy>();
    spy->fails_late = [](const detail::Command& command) {
        return std::holds_alternative<detail::Run>(command);
    };
    const Runtime rt(Devices({spied(cpu(), spy)}));
    Sequence round;
    round.add(steps(rt).kernel("add"), Range(n), rt.array<int>(n), 1).set_fold(false);
    EXPECT_THROW(round.run(3).wait(), DeviceError);
    EXPECT_THROW(round.run_until([] { return false; }, 2, 10), Error);
}

}  // namespace
}  // namespace yoke::test::sequence_test
