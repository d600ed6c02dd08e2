// LaunchBounds against infer(), on kernels as people write them. No device is used.

#include "infer/launch_bounds.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "infer/analyser.hpp"
#include "infer/bounds/launches.hpp"
#include "infer/generator/generator.hpp"
#include "infer/generator/printer.hpp"
#include "infer/inference.hpp"
#include "support/setting.hpp"

namespace yoke::test {
namespace {

using namespace detail;

Summary summary_of(const std::string& source) {
    Summary summary = run_analyser(YOKE_ANALYSER_PATH, source, "", std::chrono::minutes(2));
    EXPECT_EQ(summary.failure, "");
    return summary;
}

std::string text_of(const std::filesystem::path& file) {
    std::ostringstream text;
    text << std::ifstream(std::filesystem::path(YOKE_INFER_TESTS) / file).rdbuf();
    return text.str();
}

/// A kernel, for launches whose arguments are Numbers.
class BoundedKernel {
public:
    explicit BoundedKernel(const std::vector<KernelSummary>& variants)
        : summary_(variants[0]), bounds_({variants, {}}) {}

    [[nodiscard]] LaunchBounds::Result evaluate(const SampleLaunch& launch,
                                                std::size_t parameter = 0,
                                                const DeclaredBounds* declared = nullptr) const {
        const std::vector<ArgumentValue> argument_values = argument_values_of(launch);
        std::vector<ArgumentBounds> arguments;
        for (const ArgumentValue& argument : argument_values) {
            const bool is_value = !argument.value.empty();
            arguments.push_back({is_value ? argument.value.data() : nullptr,
                                 is_value ? argument.value.size() : argument.bytes.size()});
        }
        arguments[parameter].declared = declared;
        return bounds_.evaluate(launch.grid, arguments);
    }

    [[nodiscard]] bool is_refused(const SampleLaunch& launch) const {
        return std::ranges::any_of(
            infer(summary_, launch.grid, argument_values_of(launch)).parameters,
            [](const ParameterInference& found) { return found.overrun || found.always_outside; });
    }

    /// Whether infer() is sure that an item leaves what is declared.
    [[nodiscard]] bool leaves(const SampleLaunch& launch, std::size_t parameter,
                              const DeclaredBounds& declared, const Sizes& item) const {
        const Grid& grid = launch.grid;
        Number own = declared.offset;
        for (std::size_t d = 0; d < 3; ++d) {
            own += declared.id_steps[d] * static_cast<Number>(item[d]) +
                   declared.group_steps[d] *
                       static_cast<Number>((item[d] - grid.offset[d]) / grid.group[d]);
        }
        const auto is_outside = [&](const SureAccess& sure) {
            const Number margin = summary_.accesses[sure.access].writes ? 0 : declared.margin;
            return sure.byte < own - margin || sure.byte >= own + declared.width + margin;
        };
        Budget budget;
        return std::ranges::any_of(
            sure_accesses({summary_, grid, argument_values_of(launch), budget}, parameter, item),
            is_outside);
    }

    [[nodiscard]] std::size_t parameter_count() const { return summary_.parameter_count; }

private:
    [[nodiscard]] std::vector<ArgumentValue> argument_values_of(const SampleLaunch& launch) const {
        std::vector<ArgumentValue> argument_values(summary_.parameter_count);
        for (std::size_t i = 0; i < argument_values.size(); ++i) {
            const Number number = launch.arguments.at(i);
            if (depends_on(summary_, i)) {
                argument_values[i].value.resize(sizeof number);
                std::memcpy(argument_values[i].value.data(), &number, sizeof number);
            } else {
                argument_values[i].bytes.end =
                    static_cast<std::uint64_t>(4 * std::max<Number>(number, 0));
            }
        }
        return argument_values;
    }

    KernelSummary summary_;
    LaunchBounds bounds_;
};

using BoundedKernels = std::map<std::string, BoundedKernel>;

BoundedKernels kernels_in(const std::string& source) {
    BoundedKernels kernels;
    for (const auto& [name, summary] : summary_of(source).kernels) {
        if (summary.failure.empty()) kernels.emplace(name, std::vector{summary});
    }
    return kernels;
}

const BoundedKernel& sample(const std::string& name) {
    static const BoundedKernels kernels =
        kernels_in(text_of("bounds/apps.cl") + text_of("bounds/ordinary.cl"));
    return kernels.at(name);
}

std::vector<SampleLaunch> all_samples() {
    std::vector<SampleLaunch> launches = application_launches();
    std::ranges::move(ordinary_launches(), std::back_inserter(launches));
    return launches;
}

std::string text_of(const SampleLaunch& launch) {
    return fmt::format("{}({}) on {} in groups of {} from {}", launch.kernel,
                       fmt::join(launch.arguments, ", "), launch.grid.size, launch.grid.group,
                       launch.grid.offset);
}

Piece active_items(const SampleLaunch& launch) {
    return sample(launch.kernel).evaluate(launch).active;
}

/// Gives whether infer() refuses the launch.
bool expect_no_missed_refusal(const BoundedKernel& kernel, const SampleLaunch& launch) {
    const bool is_refused = kernel.is_refused(launch);
    EXPECT_TRUE(!is_refused || kernel.evaluate(launch).may_be_refused) << text_of(launch);
    return is_refused;
}

TEST(LaunchBounds, ClearsCorrectLaunches) {
    for (const SampleLaunch& launch : all_samples())
        EXPECT_FALSE(sample(launch.kernel).evaluate(launch).may_be_refused) << text_of(launch);
}

TEST(LaunchBounds, MissesNoRefusalOfALaunchThatIsSlightlyWrong) {
    const std::vector<SampleLaunch> launches = all_samples();
    const std::size_t tries = setting("YOKE_BOUNDS_LAUNCHES", 1000);
    std::size_t refused = 0;
    Dice dice(1);
    for (std::size_t i = 0; i < tries; ++i) {
        SampleLaunch launch = launches[i % launches.size()];
        Number& number = launch.arguments[dice.between(0, std::ssize(launch.arguments) - 1)];
        number = dice.one_of({number - 1, number - 1, number + 1, number / 2, 2 * number, -number,
                              Number{0}, number + dice.between(-70, 70)});
        const auto d = static_cast<std::size_t>(dice.between(0, 2)) % launch.grid.dimensions;
        if (dice.percent(15)) launch.grid.size[d] += launch.grid.group[d];
        if (dice.percent(10)) launch.grid.offset[d] = dice.between(1, 70);
        refused += expect_no_missed_refusal(sample(launch.kernel), launch) ? 1 : 0;
    }
    EXPECT_GT(4 * refused, tries);
}

TEST(LaunchBounds, MissesNoRefusalInTheCorpus) {
    const std::size_t tries = setting("YOKE_BOUNDS_LAUNCHES", 1000) / 200;
    Dice dice(2);
    int refused = 0;
    for (const char* file :
         {"blas", "images", "layouts", "particles", "reductions", "stencils", "tiled", "traps"}) {
        for (const auto& [name, kernel] : kernels_in(text_of(fmt::format("corpus/{}.cl", file)))) {
            for (std::size_t i = 0; i < tries; ++i) {
                const Number n = dice.one_of({16, 30, 64});
                SampleLaunch launch{name, dice.percent(50) ? line(n, 16) : plane(n, n), {}};
                while (launch.arguments.size() < kernel.parameter_count())
                    launch.arguments.push_back(dice.one_of<Number>({0, 3, n, n, n + 1, n * n}));
                refused += expect_no_missed_refusal(kernel, launch) ? 1 : 0;
            }
        }
    }
    EXPECT_GT(refused, 50);
}

/// Shortens each array for as long as the bounds clear the launch.
void shorten_arrays(const BoundedKernel& kernel, SampleLaunch& launch, std::size_t arrays) {
    for (Number& length : std::span(launch.arguments).first(arrays)) {
        for (Number step = length; step > 0; step /= 2) {
            if (step > length) continue;
            length -= step;
            if (kernel.evaluate(launch).may_be_refused) length += step;
        }
    }
}

TEST(LaunchBounds, TheShortestArraysThatItClearsAreNotRefused) {
    constexpr std::size_t batch = 100;
    const std::size_t wanted = setting("YOKE_GENERATED_KERNELS", batch);
    int cleared = 0;
    for (std::size_t first = 0; first < wanted; first += batch) {
        Dice dice(first);
        std::vector<RandomKernel> randoms;
        std::string source;
        while (randoms.size() < batch) {
            randoms.push_back(random_kernel(fmt::format("k{}", first + randoms.size()), dice));
            source += source_of(randoms.back());
        }
        const BoundedKernels kernels = kernels_in(source);
        for (std::size_t i = 0; i < 3 * batch; ++i) {
            const RandomKernel& random = randoms[i % batch];
            const BoundedKernel& kernel = kernels.at(random.name);
            const RandomLaunch chosen = random_launch(random, dice);
            SampleLaunch launch{random.name, chosen.grid, {}};
            launch.arguments.assign(random.arrays.size(), Number{1} << 40);
            for (const auto scalar : chosen.scalars)
                launch.arguments.push_back(static_cast<Number>(scalar));
            shorten_arrays(kernel, launch, random.arrays.size());
            if (kernel.evaluate(launch).may_be_refused) continue;
            ++cleared;
            EXPECT_FALSE(kernel.is_refused(launch)) << text_of(launch) << '\n' << source_of(random);
        }
    }
    EXPECT_GT(cleared, wanted);
}

TEST(LaunchBounds, ALookUpInAnEmptyTableMayBeRefused) {
    EXPECT_TRUE(sample("gather").evaluate({"gather", line(64), {64, 0, 64}}).may_be_refused);
}

/// In elements, as halo() takes them.
DeclaredBounds by_id(std::size_t dimension, Number each, Number radius = 0) {
    DeclaredBounds declared{.width = 4 * each, .margin = 4 * each * radius};
    declared.id_steps[dimension] = 4 * each;
    return declared;
}

DeclaredBounds by_group(Number each) {
    return {.width = 4 * each, .group_steps = {4 * each}};
}

bool clears(const SampleLaunch& launch, std::size_t parameter, const DeclaredBounds& declared) {
    return !sample(launch.kernel).evaluate(launch, parameter, &declared).may_be_refused;
}

TEST(LaunchBounds, ClearsDeclarationsThatHold) {
    const SampleLaunch clamped{"clamped", plane(100, 50), {5000, 5000, 100, 50, 2}};
    EXPECT_TRUE(clears(clamped, 0, by_id(1, 100, 2)));
    EXPECT_FALSE(clears(clamped, 0, by_id(1, 100, 1)));
    EXPECT_TRUE(clears(clamped, 1, by_id(1, 100)));
    EXPECT_FALSE(clears(clamped, 1, by_id(1, 99)));

    const SampleLaunch sums{"batch_sums", line(640), {640, 10}};
    EXPECT_TRUE(clears(sums, 0, by_id(0, 1)));
    EXPECT_TRUE(clears(sums, 0, by_group(64)));
    EXPECT_TRUE(clears(sums, 1, by_group(1)));
    EXPECT_FALSE(clears(sums, 1, by_group(2)));

    EXPECT_TRUE(clears({"by_group", line(100), {100, 100}}, 0, by_id(0, 1)));
    EXPECT_TRUE(clears({"down_to_zero", line(64), {640, 10}}, 0, by_id(0, 10)));
    EXPECT_TRUE(clears({"wave", plane(64, 64), {4096, 4096, 9, 64, 1}}, 0, by_id(1, 64, 1)));
    EXPECT_TRUE(clears({"gather", line(64), {64, 1024, 64}}, 1, by_id(0, 16)));
}

TEST(LaunchBounds, AReadOfWhatIsDeclaredAsOverwrittenMayBeRefused) {
    DeclaredBounds declared = by_id(0, 1);
    declared.overwritten = true;
    EXPECT_FALSE(clears({"saxpy", line(64), {2, 64, 64}}, 2, declared));
    EXPECT_TRUE(clears({"guarded_size", line(64), {64, 64}}, 0, declared));
}

TEST(LaunchBounds, NoSureAccessLeavesADeclarationThatItClears) {
    const std::vector<SampleLaunch> launches = all_samples();
    const std::size_t tries = 3 * setting("YOKE_BOUNDS_LAUNCHES", 1000);
    std::size_t cleared = 0;
    Dice dice(3);
    for (std::size_t i = 0; i < tries; ++i) {
        const SampleLaunch& launch = launches[i % launches.size()];
        const Grid& grid = launch.grid;
        const auto parameter =
            static_cast<std::size_t>(dice.between(0, 2)) % launch.arguments.size();
        const auto each = dice.one_of<Number>({1, 1, 2, 64, dice.one_of(launch.arguments) % 4096});
        const DeclaredBounds declared = dice.percent(20)
                                            ? by_group(each)
                                            : by_id(grid.dimensions - 1, each, dice.between(0, 2));
        if (!clears(launch, parameter, declared)) continue;
        ++cleared;
        Sizes item;
        for (std::size_t d = 0; d < 3; ++d) {
            const auto last = static_cast<Number>(grid.size[d]) - 1;
            item[d] = dice.one_of<Number>({0, dice.between(0, last), last});
        }
        EXPECT_FALSE(sample(launch.kernel).leaves(launch, parameter, declared, item))
            << text_of(launch) << ", argument " << parameter << ", " << each << " each";
    }
    EXPECT_GT(10 * cleared, tries);
}

TEST(LaunchBounds, GuardsGiveTheActiveItems) {
    EXPECT_EQ(active_items({"multipliers", line(128), {16384, 16384, 128, 30}}),
              (Piece{{{0, 97}, {0, 1}, {0, 1}}}));
    EXPECT_EQ(active_items({"eliminate", plane(128, 128), {16384, 16384, 128, 30}}),
              (Piece{{{0, 98}, {0, 97}, {0, 1}}}));
    EXPECT_EQ(active_items({"lu_update", plane(100, 100), {10000, 40, 100}}),
              (Piece{{{41, 100}, {41, 100}, {0, 1}}}));
    EXPECT_EQ(active_items({"anti_diagonal", line(100), {10000, 100, 150}})[0],
              (Interval{51, 100}));
    EXPECT_EQ(active_items({"by_group", line(640), {100, 100}})[0], (Interval{0, 128}));
    EXPECT_EQ(active_items({"grid_stride", line(640), {100, 100}})[0], (Interval{0, 100}));
    EXPECT_EQ(active_items({"shares", line(640), {100, 100}})[0], (Interval{0, 100}));
    EXPECT_EQ(active_items({"lu_update", plane(100, 100), {10000, 99, 100}}), Piece{});
}

TEST(LaunchBounds, AnItemWhoseIndexWrapsIsActive) {
    const Grid grid = line(Number{1} << 33);
    EXPECT_EQ(active_items({"guarded_uint", grid, {100, 100}}), grid.whole());
}

TEST(LaunchBounds, OtherEffectsKeepEveryItemActive) {
    for (const char* kernel : {"prints", "paints", "traps", "untraced"})
        EXPECT_EQ(active_items({kernel, line(640), {100, 100, 0}}), line(640).whole()) << kernel;
}

TEST(LaunchBounds, EveryVariantCounts) {
    const std::string source =
        "kernel void k(global int* x) { int i = get_global_id(0);"
        "if (i >= FIRST && i < FIRST + 10) x[i] = 0; }";
    const BoundedKernel kernel({summary_of("#define FIRST 5\n" + source).kernels.at("k"),
                                summary_of("#define FIRST 30\n" + source).kernels.at("k")});
    const LaunchBounds::Result result = kernel.evaluate({"k", line(64), {39}});
    EXPECT_TRUE(result.may_be_refused);
    EXPECT_EQ(result.active[0], (Interval{5, 40}));
}

TEST(Infer, ALongChainOfEarlyExitsKeepsItsFootprints) {
    std::string source =
        "kernel void k(global int* x, global int* y) { int i = get_global_id(0);"
        "int v = x[i];";
    for (int k = 1; k <= 200; ++k) {
        source +=
            fmt::format("if ({} == {}) {{ y[i] = {}; return; }}", k % 2 == 0 ? "v" : "i", 3 * k, k);
    }
    const KernelSummary kernel = summary_of(source + "}").kernels.at("k");
    const Grid grid = line(1024);
    const std::vector<ArgumentValue> arguments(2, {{}, {0, 4096}});
    const ParameterInference y = infer(kernel, grid, arguments).parameters[1];
    EXPECT_FALSE(y.over_budget);
    EXPECT_EQ(y.accesses.size(), 200);
    EXPECT_EQ(y.by_cut[0].touch(grid.piece(0, {1, 2})).written, Region(Interval{256, 512}));
}

TEST(LaunchBounds, WithNoVariantNothingIsRefusedOrIdle) {
    const LaunchBounds::Result result = LaunchBounds({}).evaluate(line(64), {});
    EXPECT_FALSE(result.may_be_refused);
    EXPECT_EQ(result.active, line(64).whole());
}

}  // namespace
}  // namespace yoke::test
