// With nothing declared, kernels are divided where that is safe, and give what one device would.

#include "infer/corpus.hpp"

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>

#include "support/core_access.hpp"
#include "support/rig.hpp"

namespace yoke::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

struct Result {
    Report report;
    std::map<std::size_t, std::vector<std::byte>> arrays;  ///< Afterwards, by argument.

    [[nodiscard]] bool divided() const {
        return std::ranges::count_if(report.devices, &DeviceReport::items) > 1;
    }
};

/// Runs cases on one runtime, and each only once.
class Runner {
public:
    Runner(const Runtime& runtime, bool declares_whole)
        : runtime_(runtime), declares_whole_(declares_whole) {}

    const Result& result(const Case& c) {
        if (!results_.contains(&c)) results_[&c] = run(c);
        return results_[&c];
    }

    /// What a launch would be divided by, with its index tables read. It runs nothing.
    detail::SplitAnalysisPtr analysis(const Case& c) {
        std::map<std::size_t, AnyArray> arrays;
        const auto prepared = core_of(runtime_).launcher.prepare(
            bound_launch(kernel(c), c.range, arguments_of(c, arrays)), detail::Scrutiny::analysed);
        const auto tables = detail::tables_of(*prepared.launch->analysis, prepared.arrays);
        return detail::refine(*prepared.launch, detail::tables_at_rest(tables));
    }

private:
    Kernel kernel(const Case& c) {
        if (!programs_.contains(c.file)) {
            programs_[c.file] = runtime_.compile_file(std::filesystem::path(YOKE_CORPUS) / c.file);
        }
        return programs_[c.file].kernel(c.kernel);
    }

    std::vector<Argument> arguments_of(const Case& c, std::map<std::size_t, AnyArray>& arrays) {
        std::vector<Argument> arguments;
        for (std::size_t i = 0; i < c.inputs.size(); ++i) {
            if (const auto* data = std::get_if<Data>(&c.inputs[i])) {
                arrays[i] = runtime_.array(data->type, data->count);
                std::ranges::copy(data->contents(static_cast<unsigned>(i)),
                                  arrays[i].overwrite_bytes().begin());
            } else if (const auto* same = std::get_if<SameAs>(&c.inputs[i])) {
                arrays[i] = arrays.at(same->argument);
            } else {
                arguments.push_back(std::get<Argument>(c.inputs[i]));
                continue;
            }
            arguments.push_back(declares_whole_ ? whole(arrays[i]) : Argument(arrays[i]));
        }
        return arguments;
    }

    Result run(const Case& c) {
        std::map<std::size_t, AnyArray> arrays;
        Result result{kernel(c).launch(c.range, arguments_of(c, arrays)).report(), {}};
        for (const auto& [i, array] : arrays) {
            const auto bytes = array.read_bytes();
            result.arrays[i].assign(bytes.begin(), bytes.end());
        }
        return result;
    }

    Runtime runtime_;
    bool declares_whole_;
    std::map<std::string, Program> programs_;
    std::map<const Case*, Result> results_;
};

/// One device alone, and three copies of it, which agree on floats. They keep no binaries: to hand
/// one over, PoCL compiles every kernel in the file, and it would do so for each kernel's variant.
struct Bench {
    explicit Bench(const Device& device)
        : name(device.name()),
          one(Runtime(spied(device), {.zero_copy = false, .analyser = "off", .cache_dir = ""}),
              true),
          three(Runtime({spied(device), spied(device), spied(device)},
                        {.shares = {{3, 2, 4}}, .zero_copy = false, .cache_dir = ""}),
                false) {}

    std::string name;
    Runner one;
    Runner three;
};

/// The CPU's, and a GPU's if there is one.
std::vector<Bench>& benches() {
    static std::vector<Bench> all = [] {
        std::vector<Bench> made{Bench(cpu())};
        const auto is_gpu = [](const DeviceInfo& info) { return info.kind == DeviceKind::gpu; };
        for (const Device& gpu : Devices::all().filter(is_gpu).first(1)) made.emplace_back(gpu);
        return made;
    }();
    return all;
}

const Case& named(std::string_view kernel) {
    return *std::ranges::find(corpus(), kernel, &Case::kernel);
}

void expect_same_arrays(const Result& got, const Result& expected) {
    for (const auto& [argument, bytes] : got.arrays) {
        const auto difference = std::ranges::mismatch(bytes, expected.arrays.at(argument)).in1;
        EXPECT_TRUE(difference == bytes.end()) << "argument " << argument << " differs from byte "
                                               << difference - bytes.begin() << '\n'
                                               << got.report;
    }
}

/// The parameter is an index into the corpus.
using CorpusKernel = testing::TestWithParam<std::size_t>;

TEST_P(CorpusKernel, BehavesAsOnOneDevice) {
    const Case& c = corpus()[GetParam()];
    for (Bench& bench : benches()) {
        SCOPED_TRACE(testing::Message() << c << ", on " << bench.name);
        // PoCL 5's compiler would end the process.
        if (c.file == "assembly.cl" && bench.name == cpu().name() &&
            cpu().info().driver.starts_with("5.")) {
            EXPECT_THAT([&] { bench.three.result(c); }, refuses<BuildError>("assembly"));
            continue;
        }
        if (c.truth == Truth::refused) {
            EXPECT_THAT([&] { bench.three.result(c); }, refuses(c.message));
            continue;
        }
        const detail::SplitAnalysisPtr split = bench.three.analysis(c);
        const bool merges = std::ranges::any_of(
            split->uses, [](const auto& use) { return use.merge && !use.is_reduced(); });
        if (c.truth == Truth::racy || c.truth == Truth::racy_stores) {
            EXPECT_TRUE(!split->divisible() || (merges && c.truth == Truth::racy_stores));
            continue;
        }
        const Result& result = bench.three.result(c);
        if (c.truth != Truth::tricky) {
            EXPECT_EQ(result.divided(), c.truth != Truth::indivisible) << result.report;
        }
        EXPECT_FALSE(c.truth == Truth::divisible && merges) << result.report;
        expect_same_arrays(result, bench.one.result(c));
    }
}

INSTANTIATE_TEST_SUITE_P(, CorpusKernel, testing::Range(std::size_t{0}, corpus().size()),
                         [](const auto& test) {
                             return corpus()[test.param].kernel + '_' + std::to_string(test.param);
                         });

TEST(Corpus, OnlyInputsAreUploadedAndOnlyOnce) {
    for (const char* kernel : {"reverse", "transpose", "flip_vertically", "to_half"}) {
        const Result& result = benches()[0].three.result(named(kernel));
        EXPECT_EQ(total(result.report, &DeviceReport::uploaded), result.arrays.at(0).size())
            << result.report;
    }
}

TEST(Corpus, AReportGivesEachArraysFootprint) {
    const Report& report = benches()[0].three.result(named("saxpy")).report;
    std::vector<std::string> names;
    for (const ArgumentReport& argument : report.arguments) {
        names.push_back(argument.name);
        EXPECT_TRUE(argument.inferred) << argument.name;
        EXPECT_NE(argument.footprint, "") << argument.name;
    }
    EXPECT_THAT(names, testing::ElementsAre("x", "y"));
}

TEST(Corpus, AReportGivesTheLineThatKeptALaunchWhole) {
    const std::string& reason = benches()[0].three.result(named("scatter_and_add")).report.reason;
    EXPECT_THAT(reason, ContainsRegex("overlaps\\.cl:[0-9]+"));
    EXPECT_THAT(reason, HasSubstr("out"));
}

}  // namespace
}  // namespace yoke::test
