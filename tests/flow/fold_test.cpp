#include <bit>
#include <random>

#include "flow/sequence/fold_policy.hpp"
#include "support/rig.hpp"
#include "support/setting.hpp"

namespace yoke::test::fold_test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr unsigned n = 1024;

constexpr const char* folds =
#include "folds.cl.inc"
    ;
constexpr const char* floats =
#include "floats.cl.inc"
    ;

constexpr const char* cell_steps =
#include "cells.cl.inc"
    ;

/// Folds for any other device repeat in a loop.
void pose_as_gpu(DeviceInfo& info, detail::DriverTraits& /*driver*/) {
    info.kind = DeviceKind::gpu;
}

std::vector<unsigned> churned(std::vector<unsigned> values, unsigned k, int rounds,
                              std::size_t count = n) {
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < count; ++i) values[i] = values[i] * k + 1;
    }
    return values;
}

/// One device, which counts its kernel commands and builds.
class Folding : public testing::Test {
protected:
    static std::shared_ptr<Spy> counting(std::atomic<int>& commands) {
        auto spy = std::make_shared<Spy>();
        spy->disguise = pose_as_gpu;
        spy->seconds = 1e-5;
        spy->before_submit = [&](const detail::Command& command) {
            commands += static_cast<int>(std::holds_alternative<detail::Run>(command));
        };
        return spy;
    }

    std::atomic<int> commands = 0;
    std::shared_ptr<Spy> spy = counting(commands);
    Runtime rt{Devices({spied(cpu(), spy)}), {.fold = true}};
    Program program = rt.compile(folds);
    Kernel churn = program.kernel("churn");
    Array<unsigned> a = rt.array(iota<unsigned>(n));
    Array<unsigned> b = rt.array<unsigned>(n);
};

TEST_F(Folding, ARepeatIsOneCommandThatCountsEveryItem) {
    const Report report = Sequence().add(churn, Range(n), a, 3, n).run(1000).report();
    EXPECT_EQ(a.to_vector(), churned(iota<unsigned>(n), 3, 1000));
    EXPECT_EQ(commands, 1);
    EXPECT_THAT(report.reason, StartsWith("all 1000 launches were folded"));
    EXPECT_EQ(total(report, &DeviceReport::items), 1000 * n);
    EXPECT_EQ(report.kernel, "churn");
    EXPECT_EQ(report.arguments.at(0).name, "a");
}

TEST_F(Folding, NeitherANewSequenceNorANewScalarCostsABuild) {
    Sequence().add(churn, Range(n), a, 3, n).run(10).wait();
    const int builds = spy->builds + spy->loads;
    Sequence round;
    round.add(churn, Range(n), a, 5, n).run(100);
    round.set("k", 7).run(2).wait();
    EXPECT_EQ(spy->builds + spy->loads, builds);
    EXPECT_EQ(commands, 3);
    EXPECT_EQ(a.to_vector(), churned(churned(churned(iota<unsigned>(n), 3, 10), 5, 100), 7, 2));
}

TEST_F(Folding, ItemsThatAGuardKeepsOutTouchNothing) {
    Sequence round;
    round.add(churn, Range(2 * n), a, 3, n).run(5);
    round.set("n", 100).run(6).wait();
    EXPECT_EQ(commands, 2);
    EXPECT_EQ(a.to_vector(), churned(churned(iota<unsigned>(n), 3, 5), 3, 6, 100));
}

TEST_F(Folding, APingPongOfVectorsFoldsTwoRoundsAtATime) {
    const std::vector<unsigned> table{3, 5, 7};
    Sequence()
        .add(program.kernel("spread"), Range(n / 4), b, a, rt.array(table))
        .swap(a, b)
        .run(9)
        .wait();
    EXPECT_EQ(commands, 2);

    std::vector<unsigned> now = iota<unsigned>(n);
    std::vector<unsigned> before(n);
    for (int round = 0; round < 9; ++round) {
        before = now;
        for (unsigned i = 0; i < n; ++i)
            now[i] = before[i / 4 * 4 + (i + 1) % 4] * table[i / 4 % 3] + i / 4;
    }
    EXPECT_EQ(a.to_vector(), now);
    EXPECT_EQ(b.to_vector(), before);
}

TEST_F(Folding, StructsKeepTheirFields) {
    struct Walker {
        float place;
        int steps;
    };
    struct Gait {
        float decay;
        float push;
    };
    const auto walkers = rt.array<Walker>(n);
    Sequence()
        .add(program.kernel("walk"), Range(n), walkers, Gait{0.5f, 2},
             std::array{0.f, 0.f, 4.f, 0.f})
        .run(4)
        .wait();
    EXPECT_EQ(commands, 1);
    EXPECT_THAT(walkers.to_vector(), Each(testing::FieldsAre(15, 4)));
}

TEST_F(Folding, AStepThatLooksAtOtherItemsEndsTheFold) {
    Sequence round;
    round.add(churn, Range(n), a, 3, n / 2).add(churn, Range(n), a, 5, n);
    const Report report = round.add(program.kernel("from_next"), Range(n), b, a).run(2).report();
    EXPECT_EQ(commands, 4);
    EXPECT_THAT(report.reason, AllOf(StartsWith("4 of 6 launches were folded"),
                                     HasSubstr("each other's elements")));

    std::vector<unsigned> expected = iota<unsigned>(n);
    for (int i = 0; i < 2; ++i) expected = churned(churned(expected, 3, 1, n / 2), 5, 1);
    EXPECT_EQ(a.to_vector(), expected);
    EXPECT_EQ(b.read()[n - 1], expected[0] + 1);
}

TEST_F(Folding, WhatIsNotProvedSafeIsNotFoldedAndTheReportSaysWhy) {
    const auto reason = [&](const Sequence& round) {
        const std::string text = round.run(8).report().reason;
        EXPECT_THAT(text, StartsWith("not folded"));
        return text;
    };
    const auto alone = [&](const char* name) {
        return reason(Sequence().add(program.kernel(name), Range(n), a));
    };
    const auto churning = [&] { return Sequence().add(churn, Range(n), a, 3, n); };

    EXPECT_THAT(alone("add_local_id"), HasSubstr("kernel 'add_local_id' uses work-groups"));
    EXPECT_THAT(alone("count"), HasSubstr("each other's elements"));
    EXPECT_THAT(alone("ramp"), HasSubstr("a float product of ids alone"));
    EXPECT_THAT(alone("talk"), HasSubstr("printf"));
    EXPECT_THAT(reason(Sequence().add(program.kernel("from_next"), Range(n), b, a).swap(a, b)),
                HasSubstr("each other's elements"));
    EXPECT_THAT(reason(churning().add(program.kernel("as_floats"), Range(n), a)),
                HasSubstr("more than one type"));
    EXPECT_THAT(reason(churning().add(churn, Range(n).group(16), a, 3, n)),
                HasSubstr("different ranges"));
    EXPECT_THAT(reason(churning().add(rt.compile(folds).kernel("churn"), Range(n), a, 3, n)),
                HasSubstr("different programs"));
    EXPECT_THAT(reason(churning().set_fold(false)), HasSubstr("turned off"));
}

TEST_F(Folding, NothingFoldsUnderCheckWithNoAnalyserOrWithRelaxedFloats) {
    const auto reason = [](const Options& options, const std::string& flags) {
        const Runtime other(Devices({cpu()}), options);
        const Kernel product = other.compile(floats, {.flags = flags}).kernel("product");
        const auto x = other.array<float>(n);
        return Sequence()
            .add(product, Range(n), x, x, x, 1, n)
            .set_fold(true)
            .run(8)
            .report()
            .reason;
    };
    EXPECT_THAT(reason({.check = true}, ""),
                StartsWith("not folded, because each launch is being checked"));
    EXPECT_THAT(reason({.analyser = "off"}, ""), HasSubstr("is not analysed"));
    EXPECT_THAT(reason({}, "-cl-mad-enable"), HasSubstr("relax floats"));
}

TEST_F(Folding, AProgramsOwnNamesDoNotChangeAFold) {
    const auto reason = [&](const std::string& more) {
        const Program own = rt.compile(
            "kernel void up(global uint* a) { a[get_global_id(0)] += 1; }\n"
            "kernel void down(global uint* a) { a[get_global_id(0)] -= 1; }\n" +
            more);
        return Sequence().add(own.kernel("up"), Range(n), b).run(3).report().reason;
    };
    EXPECT_THAT(reason("#define up down"), StartsWith("all 3 launches were folded"));
    EXPECT_THAT(reason("void yoke_folded(void) {}"), HasSubstr("does not build"));
    EXPECT_THAT(b.to_vector(), Each(6));
}

TEST(FoldingOnDevices, AFoldIsDividedLikeAnyLaunch) {
    const Runtime rt = separate({1, 3});
    constexpr unsigned pitch = 80;
    constexpr unsigned width = 64;
    constexpr unsigned height = 64;
    std::vector<unsigned> expected = iota<unsigned>(pitch * height);
    const auto cells = rt.array(expected);
    const Report report = Sequence()
                              .add(rt.compile(folds).kernel("churn_cell"),
                                   Range(width, height).group(16, 4), cells, pitch)
                              .set_fold(true)
                              .run(8)
                              .report();
    EXPECT_THAT(report.reason, StartsWith("all 8 launches were folded"));
    EXPECT_THAT(each(report, &DeviceReport::items), ElementsAre(8 * width * 16, 8 * width * 48));

    for (unsigned i = 0; i < pitch * height; ++i) {
        for (int round = 0; round < 8 && i % pitch < width; ++round)
            expected[i] = expected[i] * 3 + i % pitch - i / pitch + height;
    }
    EXPECT_EQ(cells.to_vector(), expected);
}

TEST(FoldingOnDevices, AGuardedFoldKeepsToItsSlicesAndItsOffset) {
    const Runtime rt = separate({1, 1});
    constexpr unsigned first = 2 * n;
    constexpr unsigned last = 4 * n - 10;
    std::vector<unsigned> expected = iota<unsigned>(last);
    const auto a = rt.array(expected);
    const Kernel churn = rt.compile(folds).kernel("churn");
    const Range range = Range(2 * n).offset(first);
    const Report report = Sequence()
                              .add(churn, range, a, 3, last)
                              .add(churn, range, a, 5, last - 100)
                              .set_fold(true)
                              .run()
                              .report();
    EXPECT_THAT(each(report, &DeviceReport::pieces), ElementsAre(1, 1));

    for (unsigned i = first; i < last; ++i) {
        expected[i] = expected[i] * 3 + 1;
        if (i < last - 100) expected[i] = expected[i] * 5 + 1;
    }
    EXPECT_EQ(a.to_vector(), expected);
}

TEST(FoldingOnDevices, AnArrayThatIsSetBeforeItIsReadIsNotUploaded) {
    const Runtime rt = separate({1});
    const Program program = rt.compile(floats);
    const auto x = rt.array(std::vector<float>(n, 3));
    const auto scratch = rt.array(std::vector<float>(n, 100));
    const Report report = Sequence()
                              .add(program.kernel("product"), Range(n), scratch, x, x, 2, n)
                              .add(program.kernel("product"), Range(n), x, scratch, x, 5, n)
                              .set_fold(true)
                              .run()
                              .report();
    EXPECT_EQ(total(report, &DeviceReport::pieces), 1);
    EXPECT_EQ(total(report, &DeviceReport::uploaded), n * sizeof(float));
    EXPECT_THAT(scratch.to_vector(), Each(6));
    EXPECT_THAT(x.to_vector(), Each(30));
}

/// The bits that a random chain of float steps leaves in its arrays.
std::vector<std::uint32_t> run_random_chain(const Runtime& rt, const Program& program,
                                            unsigned seed, bool fold) {
    std::mt19937 random(seed);
    const auto fraction = [&] { return static_cast<float>(random() % 100'003) / 100'003; };
    std::vector<Array<float>> arrays;
    for (int i = 0; i < 3; ++i) {
        std::vector<float> values(n);
        std::ranges::generate(values, fraction);
        arrays.push_back(rt.array(values));
    }
    const std::vector<std::string> names = program.kernel_names();
    Sequence round;
    for (auto steps = 2 + random() % 3; steps > 0; --steps) {
        const Kernel kernel = program.kernel(names[random() % names.size()]);
        // The last array is only ever read.
        const std::array<Argument, 5> arguments{arrays[random() % 3 / 2], arrays[random() % 3 / 2],
                                                arrays[random() % 3], fraction(),
                                                n - random() % 2 * 100};
        round.add_launch(kernel, Range(n), arguments);
    }
    if (random() % 4 == 0) round.swap(arrays[0], arrays[1]);
    const int rounds = seed % 2 == 0 ? 1 : 4;
    EXPECT_THAT(round.set_fold(fold).run(rounds).report().reason,
                StartsWith(fold ? "all" : "not folded"));

    std::vector<std::uint32_t> bits;
    for (const Array<float>& array : arrays) {
        for (const float value : array.read()) bits.push_back(std::bit_cast<std::uint32_t>(value));
    }
    return bits;
}

// Only a GPU's compiler fuses across statements, so run this on one, with YOKE_RANDOM_CHAINS=500.
TEST(FoldingOnDevices, RandomFloatChainsGiveTheSameBits) {
    const auto chains = static_cast<unsigned>(setting("YOKE_RANDOM_CHAINS", 4));
    const auto first = static_cast<unsigned>(GTEST_FLAG_GET(random_seed));
    const Runtime chosen;
    for (const Device& device : chosen.devices()) {
        const Runtime rt(Devices({device}));
        const Program program = rt.compile(floats);
        for (unsigned seed = first; seed < first + chains; ++seed) {
            SCOPED_TRACE(device.name() + ", seed " + std::to_string(seed));
            EXPECT_TRUE(run_random_chain(rt, program, seed, true) ==
                        run_random_chain(rt, program, seed, false));
        }
    }
}

/// Opaque, so that a kernel may take it for any type.
struct alignas(16) Cell {
    std::array<std::uint32_t, 4> lanes{};
    bool operator==(const Cell&) const = default;
};

class FoldingCells : public Folding {
protected:
    struct Outcome {
        std::vector<Cell> cells;
        std::vector<unsigned> sums;
        std::string reason;
    };

    [[nodiscard]] Outcome run(const std::vector<std::string>& names, bool fold) const {
        std::vector<Cell> values(n);
        for (unsigned i = 0; i < n; ++i) values[i] = {{i, 2, 3, 40}};
        const auto cells = rt.array(values);
        const auto sums = rt.array<unsigned>(n);
        Sequence round;
        for (const std::string& name : names) round.add(steps.kernel(name), Range(n), cells, sums);
        const std::string reason = round.set_fold(fold).run(32).report().reason;
        return {cells.to_vector(), sums.to_vector(), reason};
    }

    Program steps = rt.compile(cell_steps);
};

TEST_F(FoldingCells, AStepThatReadsThreeLanesKeepsTheFourth) {
    const Outcome folded = run({"read_int3", "fourth_lane", "through_const"}, true);
    EXPECT_THAT(folded.reason, StartsWith("all 96 launches were folded"));
    EXPECT_THAT(folded.cells[7].lanes, ElementsAre(7 + 32 * 5, 2, 3, 72));
    EXPECT_THAT(folded.sums, Each(32 * 4));
}

TEST_F(FoldingCells, StepsThatDisagreeOnPaddingRunApart) {
    EXPECT_THAT(run({"write_int3", "fourth_lane"}, true).reason, HasSubstr("more than one type"));
    for (const char* name : {"cast_to_cell", "cast_from_int3", "write_cast_int3"})
        EXPECT_THAT(run({name, "words"}, true).reason, HasSubstr("a pointer cast")) << name;
}

// YOKE_RANDOM_CHAINS=500 makes a long run.
TEST_F(FoldingCells, RandomChainsOfTypesGiveTheSameBytes) {
    const auto chains = static_cast<unsigned>(setting("YOKE_RANDOM_CHAINS", 6));
    const std::vector<std::string> all = steps.kernel_names();
    for (unsigned seed = 0; seed < chains; ++seed) {
        std::mt19937 random(seed);
        std::vector<std::string> names(2 + random() % 2);
        for (std::string& name : names) name = all[random() % all.size()];
        SCOPED_TRACE(testing::PrintToString(names));
        Outcome folded = run(names, true);
        Outcome apart = run(names, false);
        if (std::ranges::any_of(names, [](auto& name) { return name.starts_with("write_"); })) {
            for (std::size_t i = 0; i < n; ++i) folded.cells[i].lanes[3] = apart.cells[i].lanes[3];
        }
        EXPECT_TRUE(folded.cells == apart.cells) << folded.reason;
        EXPECT_TRUE(folded.sums == apart.sums) << folded.reason;
    }
}

using detail::FoldPolicy;

TEST(FoldPolicy, LaunchesStartSafeAndThenLastTensOfMilliseconds) {
    FoldPolicy policy({.safe_passes = 4});
    EXPECT_EQ(policy.max_passes(), 4);
    policy.observe({.passes = 4, .seconds = 0.004});
    EXPECT_NEAR(static_cast<double>(policy.max_passes()), 20, 1);
    policy.observe({.passes = 20, .seconds = 1});
    EXPECT_EQ(policy.max_passes(), 1);
    EXPECT_EQ(policy.advice(), FoldPolicy::Advice::fold);
    EXPECT_FALSE(policy.is_learning());
}

TEST(FoldPolicy, APassThatCouldTripAWatchdogIsNotFolded) {
    FoldPolicy policy({});
    for (int i = 0; i < 2; ++i) policy.observe({.seconds = 0.5});
    EXPECT_EQ(policy.advice(), FoldPolicy::Advice::too_long);
}

TEST(FoldPolicy, OnCpusAFoldMustBeatTheLaunches) {
    const auto verdict = [](double folded, double unfolded) {
        FoldPolicy policy({.cpus_only = true, .launch_seconds = 20e-6});
        int comparisons = 0;
        while (policy.is_learning()) {
            const bool compares = policy.advice() == FoldPolicy::Advice::compare;
            comparisons += static_cast<int>(compares);
            policy.observe({.folded = !compares, .seconds = compares ? unfolded : folded});
        }
        return std::pair(policy.advice(), comparisons);
    };
    EXPECT_EQ(verdict(10e-6, 0), std::pair(FoldPolicy::Advice::fold, 0));
    EXPECT_EQ(verdict(1e-3, 2e-3), std::pair(FoldPolicy::Advice::fold, 2));
    EXPECT_EQ(verdict(5e-3, 2e-3), std::pair(FoldPolicy::Advice::slower, 2));
}

}  // namespace
}  // namespace yoke::test::fold_test
