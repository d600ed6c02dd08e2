// Sequences with round counters, and with parts of arrays.

#include <algorithm>
#include <climits>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <thread>

#include "support/rig.hpp"
#include "support/setting.hpp"

namespace yoke::test::round_test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::StartsWith;
using Words = std::vector<unsigned>;

constexpr std::size_t n = 256;

constexpr const char* source =
#include "rounds.cl.inc"
    ;

void stamp_on_host(std::span<unsigned> to, std::span<const unsigned> from, std::uint64_t t) {
    for (std::size_t i = 0; i < to.size(); ++i)
        to[i] = 3 * to[i] + from[i] + static_cast<unsigned>(t);
}

/// Two devices that fold nothing.
class Rounds : public testing::Test {
protected:
    Runtime rt{some_devices(2), {.shares = {{1, 1}}, .zero_copy = false, .fold = false}};
    Program program = rt.compile(source);
    Kernel stamp = program.kernel("stamp");
    Words expected = iota<unsigned>(n);
    Array<unsigned> a = rt.array(expected);
};

TEST_F(Rounds, TheCounterGoesOnFromRunToRunAndCanBeSet) {
    Sequence step;
    step.add(stamp, Range(n), a, a, round_counter()).run(3);
    EXPECT_EQ(step.run_until([] { return false; }, 2, 3).rounds, 3);
    const Sequence copy = step;
    step.set_round(100).run(2);
    copy.run();
    step.set("t", 7).run();
    step.set("t", round_counter(10)).run();
    for (const unsigned t : {0, 1, 2, 3, 4, 5, 100, 101, 6, 7, 3})
        stamp_on_host(expected, expected, t);
    EXPECT_EQ(a.to_vector(), expected);
    EXPECT_EQ(step.round(), 104);
    EXPECT_EQ(copy.round(), 7);
}

TEST_F(Rounds, ThreadsThatRunOneSequenceTakeDifferentNumbers) {
    const auto rows = rt.array<unsigned>(16 * n);
    Sequence step;
    step.add(program.kernel("write_row"), Range(n), rows, round_counter());
    const auto run = [&] {
        for (int i = 0; i < 4; ++i) step.run(2);
    };
    std::thread other(run);
    run();
    other.join();
    for (unsigned row = 0; row < 16; ++row) EXPECT_THAT(rows.read(row * n, n), Each(row + 1));
}

TEST_F(Rounds, AnOddEvenRuleSorts) {
    std::ranges::reverse(a.write());
    Sequence()
        .add(program.kernel("order_pairs"), Range(n / 2), a, n, round_counter(2))
        .run(n)
        .wait();
    EXPECT_EQ(a.to_vector(), expected);
}

TEST_F(Rounds, ACounterThatWouldNotFitIsRefusedWithNothingRun) {
    Sequence step;
    step.add(stamp, Range(n), a, a, round_counter()).set_round(INT_MAX - 1);
    EXPECT_THAT([&] { step.run(3); }, refuses("'t'", "would reach 2147483648"));
    EXPECT_EQ(step.round(), INT_MAX - 1);
    EXPECT_EQ(a.to_vector(), expected);

    const Kernel alternate = program.kernel("alternate");
    EXPECT_THAT([&] { step.add(alternate, Range(1), a, round_counter(257), 0); },
                refuses("'parity'", "at most 256"));
    EXPECT_THAT(
        [&] { Sequence().add(alternate, Range(1), a, 0, round_counter()).run((1 << 24) + 2); },
        refuses("'time'", "only to 16777216"));
}

TEST_F(Rounds, ACounterIsOnlyANumberOfASequence) {
    EXPECT_THAT([] { (void)round_counter(0); }, refuses("period cannot be 0"));
    EXPECT_THAT([] { (void)split(round_counter()); }, refuses("takes an Array"));
    EXPECT_THAT([&] { stamp(Range(n), a, a, round_counter()); }, refuses("'t'", "Sequence"));
    EXPECT_THAT([&] { Pipeline({Stage("one").add(stamp, Range(n), a, a, round_counter())}); },
                refuses("'t'", "Sequence"));
    EXPECT_THAT([&] { (void)stamp.bind(round_counter()); }, refuses("'to'", "takes an Array"));
    EXPECT_THAT([&] { (void)program.kernel("add_to_quads").bind(a, round_counter()); },
                refuses("'amount'", "is a number"));
}

TEST_F(Rounds, ASwapMayNotTakeHalfOfAnArgument) {
    const Array<unsigned> first = a.part(0, n / 2);
    const Array<unsigned> second = a.part(n / 2);
    const auto divides = refuses("swaps bytes", "inside a swapped part");
    EXPECT_THAT([&] { Sequence().swap(first, second).add(stamp, Range(n), a, a, 0); }, divides);
    EXPECT_THAT([&] { Sequence().add(stamp, Range(n), a, a, 0).swap(first, second); }, divides);
    EXPECT_THAT([&] { Sequence().swap(first, a.part(1, n / 2)); }, divides);
    EXPECT_THAT([&] { Sequence().swap(first, second).swap(a, rt.array(expected)); }, divides);
    EXPECT_THAT([&] { Sequence().swap(first, second.as<float>()); }, refuses("one type and size"));

    Sequence step;
    step.add(stamp, Range(n), a, a, 0).swap(a.part(0), rt.array(expected).part(0));
    a.resize(2 * n);
    EXPECT_THAT([&] { step.run(); }, divides);
}

TEST_F(Rounds, APartThatALaterRoundCannotTakeIsRefusedAtOnce) {
    Sequence step;
    step.add(program.kernel("add_to_quads"), Range(2), a.part(0, 8), uint4{1, 1, 1, 1})
        .swap(a.part(0, 8), a.part(9, 8));
    EXPECT_THAT([&] { step.run(2); }, refuses("at byte 36"));
    EXPECT_EQ(a.to_vector(), expected);
    EXPECT_EQ(step.round(), 0);
}

TEST_F(Rounds, ASwapOfWholeArraysAsAnotherTypeMovesNothing) {
    const auto floats = rt.array<float>(n);
    const auto others = rt.array<float>(n);
    const void* const memory = others.read().data();
    Sequence()
        .add(stamp, Range(n), others.as<unsigned>(), a, 0)
        .swap(floats.as<unsigned>(), others.as<unsigned>())
        .run();
    EXPECT_EQ(floats.as<unsigned>().to_vector(), expected);
    EXPECT_EQ(floats.read().data(), memory);
}

/// Records random steps and swaps on the planes of three arrays, and follows them on the host.
class RandomSequence {
public:
    RandomSequence(const Runtime& rt, Kernel stamp, unsigned seed)
        : stamp_(std::move(stamp)), random_(seed) {
        std::ranges::generate(model_, std::ref(random_));
        const std::span<const unsigned> all(model_);
        const auto batch = rt.array(all.first(3 * n));
        const auto floats = rt.array<float>(n);
        floats.as<unsigned>().copy_from(rt.array(all.subspan(3 * n, n)));
        planes_ = {batch.part(0, n), batch.part(n, n), batch.part(2 * n), floats.as<unsigned>(),
                   rt.array(all.last(n))};
        for (int i = 0; i < 5; ++i) record();
    }

    void run() {
        const std::uint64_t rounds = below(9);
        sequence_.run(rounds);
        for (std::uint64_t r = 0; r < rounds; ++r, ++round_) {
            for (const auto& action : actions_) action();
        }
    }

    [[nodiscard]] bool agrees() {
        for (std::size_t p = 0; p < planes_.size(); ++p) {
            if (!std::ranges::equal(planes_[p].read(), on_host(p))) return false;
        }
        return true;
    }

private:
    std::size_t below(std::size_t end) { return random_() % end; }
    std::span<unsigned> on_host(std::size_t plane) { return {&model_[plane * n], n}; }

    void record() {
        const std::size_t to = below(5);
        const std::size_t from = (to + 1 + below(4)) % 5;
        if (below(3) == 0) {
            sequence_.swap(planes_[to], planes_[from]);
            actions_.emplace_back(
                [=, this] { std::ranges::swap_ranges(on_host(to), on_host(from)); });
            return;
        }
        const std::size_t first = below(2) * n / 2;
        const std::size_t period = below(4);
        sequence_.add(stamp_, Range(n / 2), planes_[to].part(first, n / 2), planes_[from],
                      period == 0 ? round_counter() : round_counter(period));
        actions_.emplace_back([=, this] {
            stamp_on_host(on_host(to).subspan(first, n / 2), on_host(from),
                          period == 0 ? round_ : round_ % period);
        });
    }

    Kernel stamp_;
    std::mt19937 random_;
    Words model_ = Words(5 * n);
    std::vector<Array<unsigned>> planes_;
    Sequence sequence_;
    std::vector<std::function<void()>> actions_;
    std::uint64_t round_ = 0;
};

/// Gives the first seed that fails.
std::optional<unsigned> try_random_sequences(const Runtime& rt, const Kernel& stamp,
                                             std::size_t seeds) {
    for (unsigned seed = 0; seed < seeds; ++seed) {
        RandomSequence sequence(rt, stamp, seed);
        for (int run = 0; run < 3; ++run) sequence.run();
        if (!sequence.agrees()) return seed;
    }
    return std::nullopt;
}

TEST_F(Rounds, RandomSequencesOnPartsGiveWhatTheHostDoes) {
    EXPECT_EQ(try_random_sequences(rt, stamp, 40), std::nullopt);
}

#ifdef YOKE_HAS_ANALYSER

TEST_F(Rounds, ARoundThatWouldOverrunThrowsAndIsNotCounted) {
    const auto rows = rt.array<unsigned>(3 * n);
    Sequence step;
    step.add(program.kernel("write_row"), Range(n), rows, round_counter()).set_fold(true);
    EXPECT_THAT(step.run(2).report().reason, HasSubstr("checked in each round"));
    EXPECT_THAT([&] { step.run(40); }, refuses("'rows'", "has only 768"));
    EXPECT_EQ(step.round(), 3);
    EXPECT_THAT(rows.read(2 * n), Each(3));
}

/// One device whose folds repeat in a loop, as a GPU's do.
class FoldedRounds : public testing::Test {
protected:
    static std::shared_ptr<Spy> as_gpu() {
        auto spy = std::make_shared<Spy>();
        spy->disguise = [](DeviceInfo& info, detail::DriverTraits&) {
            info.kind = DeviceKind::gpu;
        };
        spy->seconds = 1e-5;
        return spy;
    }

    std::shared_ptr<Spy> spy = as_gpu();
    Runtime rt{Devices({spied(cpu(), spy)}), {.fold = true}};
    Program program = rt.compile(source);
    Words expected = iota<unsigned>(2 * n);
    Array<unsigned> a = rt.array(expected);
};

TEST_F(FoldedRounds, SwappedPlanesFoldAndLaterRoundsCostNoBuild) {
    const Array<unsigned> now = a.part(0, n);
    const Array<unsigned> next = a.part(n);
    Sequence step;
    step.add(program.kernel("stamp"), Range(n), next, now, round_counter(5)).swap(now, next);
    step.run(7).wait();
    const int builds = spy->builds + spy->loads;
    EXPECT_THAT(step.run(100).report().reason, StartsWith("all 100 launches were folded"));
    EXPECT_EQ(spy->builds + spy->loads, builds);

    const std::span<unsigned> all(expected);
    for (unsigned t = 0; t < 107; ++t) {
        stamp_on_host(all.last(n), all.first(n), t % 5);
        std::ranges::swap_ranges(all.first(n), all.last(n));
    }
    EXPECT_EQ(a.to_vector(), expected);
}

TEST_F(FoldedRounds, PartsThatOverlapDoNotFold) {
    const Kernel stamp = program.kernel("stamp");
    Sequence step;
    step.add(stamp, Range(n), a.part(0, n), a.part(0, n), 1)
        .add(stamp, Range(n), a.part(1, n), a.part(1, n), 2);
    EXPECT_THAT(step.run(3).report().reason, HasSubstr("overlaps another part"));
    for (unsigned step_number = 0; step_number < 6; ++step_number) {
        const std::span<unsigned> own(&expected[step_number % 2], n);
        stamp_on_host(own, own, step_number % 2 + 1);
    }
    EXPECT_EQ(a.to_vector(), expected);
}

TEST_F(FoldedRounds, RandomSequencesOnPartsGiveWhatTheHostDoes) {
    EXPECT_EQ(try_random_sequences(rt, program.kernel("stamp"), setting("YOKE_RANDOM_CHAINS", 2)),
              std::nullopt);
}

TEST_F(Rounds, ACounterThatMovesWritesFoldsOnSeveralDevices) {
    Sequence step;
    step.add(program.kernel("alternate"), Range(n / 2), a, round_counter(2), round_counter());
    const Report report = step.set_fold(true).set_round(1).run(5 * 32).report();
    EXPECT_THAT(report.reason, HasSubstr("launches were folded"));
    EXPECT_THAT(each(report, &DeviceReport::items), Each(testing::Gt(0)));
    for (unsigned t = 1; t <= 5 * 32; ++t) {
        for (std::size_t i = 0; i < n; i += 2)
            expected[i + t % 2] = 3 * expected[i + 1 - t % 2] + t;
    }
    EXPECT_EQ(a.to_vector(), expected);
}

#endif

}  // namespace
}  // namespace yoke::test::round_test
