// Inferred footprints of random kernels, against brute force. No device is used.
//
// YOKE_GENERATED_KERNELS says how many kernels to try, and YOKE_GENERATED_FIRST the first seed.

#include <algorithm>
#include <iostream>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "infer/analyser.hpp"
#include "infer/generator/closer_checks.hpp"
#include "infer/generator/generator.hpp"
#include "infer/generator/printer.hpp"
#include "infer/inference.hpp"
#include "infer/launch_bounds.hpp"
#include "infer/violation.hpp"
#include "support/setting.hpp"

namespace yoke::test {
namespace {

using namespace detail;
using generator::Fault;
using generator::Truth;

constexpr std::size_t kernels_per_batch = 50;
constexpr int launches_per_kernel = 3;
constexpr int tries_per_kernel = 8;
constexpr int max_failures = 20;

Fault check_piece(const AccessRegions& inferred, const AccessRegions& real, Interval array) {
    const std::array<std::pair<Region, std::string_view>, 4> faults{{
        {real.needed - inferred.needed, "are read, but not needed"},
        {real.written - inferred.written, "are written, but not in `written`"},
        {inferred.written - inferred.needed - real.written, "are not really overwritten"},
        {inferred.all() - array, "are not in the array"},
    }};
    for (const auto& [bytes, what] : faults) {
        if (bytes.empty()) continue;
        return fmt::format("bytes [{}, {}) {}", bytes.runs()[0].begin, bytes.runs()[0].end, what);
    }
    return std::nullopt;
}

std::vector<Interval> some_pieces(std::uint64_t units, Dice& dice) {
    std::vector<Interval> pieces{{0, units}, {0, 1}, {units - 1, units}};
    const auto last = static_cast<std::int64_t>(units) - 1;
    for (int i = 0; i < 3 && units > 2; ++i) {
        const std::int64_t first = dice.between(0, last);
        pieces.push_back({static_cast<std::uint64_t>(first),
                          static_cast<std::uint64_t>(dice.between(first, last)) + 1});
    }
    return pieces;
}

Fault check_array(const ParameterInference& inferred, const Truth& truth, const Grid& grid,
                  Dice& dice) {
    if (inferred.overrun && !truth.overruns_at(inferred.overrun->byte)) {
        return fmt::format("there is no overrun at byte {}", inferred.overrun->byte);
    }
    if (inferred.always_outside && !truth.overruns()) return "no access is outside";
    for (std::size_t cut = 0; cut < grid.dimensions; ++cut) {
        const Footprint& footprint = inferred.by_cut[cut];
        if (footprint.allows_cut(grid, cut)) {
            if (const auto element = truth.conflict(grid, cut)) {
                return fmt::format("a cut of dimension {} is allowed, but units share element {}",
                                   cut, *element);
            }
        }
        for (const Interval units : some_pieces(grid.units(cut), dice)) {
            const Piece piece = grid.piece(cut, units);
            if (const Fault fault =
                    check_piece(footprint.touch(piece), truth.touch(piece), truth.bytes())) {
                return fmt::format("in units [{}, {}) of dimension {}, {}", units.begin, units.end,
                                   cut, *fault);
            }
        }
    }
    return std::nullopt;
}

std::vector<ArgumentValue> argument_values_of(const RandomKernel& kernel,
                                              const RandomLaunch& launch,
                                              const std::vector<Truth>& arrays) {
    std::vector<ArgumentValue> argument_values;
    argument_values.reserve(arrays.size() + kernel.scalars);
    for (const Truth& array : arrays) argument_values.push_back({{}, array.bytes()});
    for (std::size_t i = 0; i < kernel.scalars; ++i) {
        std::vector<std::byte>& value = argument_values.emplace_back().value;
        for (int bit = 0; bit < kernel.variables[i].type.bits; bit += 8) {
            value.push_back(static_cast<std::byte>(launch.scalars[i] >> bit));
        }
    }
    return argument_values;
}

LaunchBounds::Result evaluate(const LaunchBounds& bounds, const Grid& grid,
                              const std::vector<ArgumentValue>& argument_values) {
    std::vector<ArgumentBounds> arguments;
    arguments.reserve(argument_values.size());
    for (const ArgumentValue& argument : argument_values)
        arguments.push_back({argument.value.data(), argument.value.size() + argument.bytes.size()});
    return bounds.evaluate(grid, arguments);
}

bool is_refused(const ParameterInference& inferred) {
    return inferred.overrun || inferred.always_outside;
}

std::string describe(const RandomKernel& kernel, const RandomLaunch& launch,
                     const std::vector<Truth>& arrays) {
    std::string text = source_of(kernel);
    text += fmt::format("size {}, group {}, offset {}, table {}\n", launch.grid.size,
                        launch.grid.group, launch.grid.offset, static_cast<int>(launch.table));
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        text += fmt::format("{} = bytes [{}, {}); ", kernel.arrays[i].name, arrays[i].bytes().begin,
                            arrays[i].bytes().end);
    }
    for (std::size_t i = 0; i < kernel.scalars; ++i) {
        text += fmt::format("{} = {}; ", kernel.variables[i].name, launch.scalars[i]);
    }
    return text;
}

class Generated : public testing::Test {
protected:
    /// Kernels with no well-defined launch are not counted.
    void check_batch(std::size_t first_seed, std::size_t wanted) {
        std::vector<std::pair<RandomKernel, Dice>> batch;
        std::string source;
        for (std::size_t seed = first_seed; seed < first_seed + wanted; ++seed) {
            Dice dice(seed);
            RandomKernel kernel = random_kernel(fmt::format("seed_{}", seed), dice);
            source += source_of(kernel);
            batch.emplace_back(std::move(kernel), dice);
        }
        const Summary summary =
            run_analyser(YOKE_ANALYSER_PATH, source, "", std::chrono::minutes(2));
        ASSERT_EQ(summary.failure, "") << "in the batch from seed " << first_seed;
        for (auto& [kernel, dice] : batch)
            check_kernel(kernel, summary.kernels.at(kernel.name), dice);
    }

    int kernels_ = 0;
    int launches_ = 0;
    int failures_ = 0;
    int divisible_ = 0;  ///< Of the launches that stay inside their arrays.
    int proved_ = 0;
    int overruns_ = 0;
    int overruns_found_ = 0;
    int unforeseen_ = 0;  ///< Of those, by the bounds.
    int correct_ = 0;
    int not_cleared_ = 0;              ///< Of the correct launches, by their bounds.
    int narrowed_ = 0;                 ///< Launches with items that are not active.
    std::array<int, 2> splits_{};      ///< True ones, and false ones whose addresses have no data.
    std::array<int, 2> distrusted_{};  ///< Of those.
    generator::CloserCounts closer_;

private:
    void check_kernel(const RandomKernel& kernel, const KernelSummary& summary, Dice& dice) {
        ASSERT_EQ(summary.failure, "") << source_of(kernel);
        const LaunchBounds bounds({{summary}, {}});
        int checked = 0;
        for (int i = 0; i < tries_per_kernel && checked < launches_per_kernel; ++i) {
            const RandomLaunch launch = random_launch(kernel, dice);
            std::optional<Trace> trace = interpret(kernel, launch);
            if (!trace) continue;
            ++checked;
            if (!check_launch(kernel, summary, bounds, launch, *std::move(trace), dice)) break;
        }
        launches_ += checked;
        kernels_ += checked > 0;
    }

    bool check_launch(const RandomKernel& kernel, const KernelSummary& summary,
                      const LaunchBounds& bounds, const RandomLaunch& launch, Trace trace,
                      Dice& dice) {
        std::vector<Truth> arrays;
        arrays.reserve(trace.size());
        for (std::size_t i = 0; i < trace.size(); ++i) {
            arrays.emplace_back(std::move(trace[i]), kernel.arrays[i].type, dice);
        }
        std::vector<ArgumentValue> argument_values = argument_values_of(kernel, launch, arrays);
        const Inference inference = infer(summary, launch.grid, argument_values);
        const LaunchBounds::Result bounded = evaluate(bounds, launch.grid, argument_values);
        tally_splits(summary, argument_values, arrays, launch.grid);
        if (const Fault fault =
                check_closely(kernel, summary, launch, argument_values, inference, arrays, dice)) {
            ++failures_;
            ADD_FAILURE() << kernel.name << ": " << *fault << '\n'
                          << describe(kernel, launch, arrays);
            return false;
        }
        for (std::size_t i = 0; i < argument_values.size(); ++i) {
            if (!affects_writes_or_guards(summary, i)) argument_values[i].value.clear();
        }
        const Inference for_any = infer(summary, launch.grid, argument_values);
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            Fault fault = check_array(inference.parameters[i], arrays[i], launch.grid, dice);
            if (!fault) fault = check_array(for_any.parameters[i], arrays[i], launch.grid, dice);
            if (!fault && arrays[i].is_written_outside(bounded.active))
                fault = "an item that is not active writes";
            unforeseen_ += is_refused(inference.parameters[i]) && !bounded.may_be_refused;
            if (fault) {
                ++failures_;
                ADD_FAILURE() << kernel.name << ", `" << kernel.arrays[i].name << "`: " << *fault
                              << '\n'
                              << describe(kernel, launch, arrays);
                return false;
            }
        }
        tally(inference, arrays, launch.grid);
        const bool is_correct = std::ranges::none_of(arrays, &Truth::overruns);
        correct_ += is_correct;
        not_cleared_ += is_correct && bounded.may_be_refused;
        narrowed_ += bounded.active != launch.grid.whole();
        return true;
    }

    Fault check_closely(const RandomKernel& kernel, const KernelSummary& summary,
                        const RandomLaunch& launch, std::span<const ArgumentValue> argument_values,
                        const Inference& inference, const std::vector<Truth>& arrays, Dice& dice) {
        const Grid& grid = launch.grid;
        Budget budget;
        const Evaluation evaluation{summary, grid, argument_values, budget};
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            for (std::size_t cut = 0; cut < grid.dimensions; ++cut) {
                if (grid.units(cut) < 2 ||
                    inference.parameters[i].by_cut[cut].allows_cut(grid, cut))
                    continue;
                if (Fault fault = check_merge(evaluation, i, kernel.arrays[i].type, arrays[i], cut,
                                              dice, closer_))
                    return fmt::format("`{}`: {}", kernel.arrays[i].name, *fault);
            }
        }
        return check_tabulation(evaluation, launch.table, arrays, dice, closer_);
    }

    /// The search for violations is no proof either way, so its misses are counted.
    void tally_splits(const KernelSummary& summary, std::span<const ArgumentValue> argument_values,
                      const std::vector<Truth>& arrays, const Grid& grid) {
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            if (!writes_through(summary, i) || scatters(summary, i)) continue;
            const Footprint split = arrays[i].split(grid);
            const bool is_false = arrays[i].leaves(split, grid);
            Budget budget;
            ++splits_[is_false];
            distrusted_[is_false] +=
                find_violation({summary, grid, argument_values, budget}, i, split).has_value();
        }
    }

    void tally(const Inference& inference, const std::vector<Truth>& arrays, const Grid& grid) {
        if (std::ranges::any_of(arrays, &Truth::overruns)) {
            ++overruns_;
            overruns_found_ += std::ranges::any_of(inference.parameters, is_refused);
            return;
        }
        bool divisible = false;
        bool proved = false;
        for (std::size_t cut = 0; cut < grid.dimensions; ++cut) {
            if (grid.units(cut) < 2) continue;
            divisible |= std::ranges::none_of(
                arrays, [&](const Truth& array) { return array.conflict(grid, cut).has_value(); });
            proved |= std::ranges::all_of(inference.parameters, [&](const auto& parameter) {
                return parameter.by_cut[cut].allows_cut(grid, cut);
            });
        }
        divisible_ += divisible;
        proved_ += proved;
    }
};

TEST_F(Generated, AValueThatIsAbandonedMidwayLosesNoCase) {
    check_batch(1'028'607, 1);
    EXPECT_EQ(kernels_, 1);
}

TEST_F(Generated, NoFootprintIsUnsound) {
    const std::size_t wanted = setting("YOKE_GENERATED_KERNELS", 300);
    std::size_t seed = setting("YOKE_GENERATED_FIRST", 0);
    while (std::cmp_less(kernels_, wanted) && failures_ < max_failures && !HasFatalFailure()) {
        const std::size_t size = std::min(kernels_per_batch, wanted - kernels_);
        check_batch(seed, size);
        seed += size;
    }
    std::cout << fmt::format(
        "{} launches of {} kernels: proved {} of {} divisible, and found {} of {} overruns\n",
        launches_, kernels_, proved_, divisible_, overruns_found_, overruns_);
    // In a tiny range, an index that is not linear may be worked out item by item.
    std::cout << fmt::format("bounds cleared {} of those overruns\n", unforeseen_);
    EXPECT_LE(unforeseen_, launches_ / 10'000);
    std::cout << fmt::format("distrusted {} of {} false splits, and {} of {} true ones\n",
                             distrusted_[1], splits_[1], distrusted_[0], splits_[0]);
    std::cout << fmt::format(
        "bounds did not clear {} of {} correct launches, and found idle items in {}\n",
        not_cleared_, correct_, narrowed_);
    std::cout << fmt::format(
        "merged {} of {} independent arrays whose footprints overlap, {} of them with shared "
        "elements\n",
        closer_.merged, closer_.independent, closer_.contested);
    std::cout << fmt::format("tables narrowed {} of {} arrays that they index\n", closer_.narrowed,
                             closer_.tabulated);
    // Soundness is cheap for an analysis that proves nothing.
    if (wanted >= kernels_per_batch) {
        EXPECT_LT(4 * not_cleared_, correct_);
        EXPECT_GT(10 * narrowed_, launches_);
        EXPECT_GT(2 * proved_, divisible_);
        EXPECT_GT(4 * closer_.merged, 3 * closer_.independent);
        EXPECT_GT(4 * closer_.contested, closer_.merged);
        EXPECT_GT(3 * closer_.narrowed, closer_.tabulated);
        EXPECT_GT(100 * distrusted_[1], 97 * splits_[1]);
        EXPECT_LT(10 * distrusted_[0], splits_[0]);
    }
}

}  // namespace
}  // namespace yoke::test
