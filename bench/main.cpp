#include <algorithm>
#include <cstdio>
#include <exception>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CL/opencl.hpp>
#include <CLI/CLI.hpp>

#include "benchmarks.hpp"
#include "cluster/rank_main.hpp"
#include "harness/chart.hpp"
#include "harness/output.hpp"
#include "harness/timing.hpp"

namespace yoke::bench {
namespace {

constexpr int success = 0;
constexpr int failure = 1;
constexpr int wrong_usage = 2;

struct Request {
    std::string benchmark;
    std::string case_text;
    std::string chart;
    bool json = false;
    bool quick = false;
    bool declared = false;
};

/// The message, followed by those of its causes.
std::string describe(const std::exception& error) {
    if (const auto* call = dynamic_cast<const cl::Error*>(&error)) {
        return fmt::format("{} failed with OpenCL error {}", call->what(), call->err());
    }
    try {
        std::rethrow_if_nested(error);
    } catch (const std::exception& cause) {
        return fmt::format("{}: {}", error.what(), describe(cause));
    }
    return error.what();
}

Outcome run_case(const Case& test, const Machine& machine) {
    Outcome outcome{.name = test.name};
    outcome.wall_seconds = seconds_of([&] {
        try {
            outcome.result = test.run(machine);
        } catch (const std::exception& error) {
            outcome.error = describe(error);
            fmt::print(stderr, "yoke-bench: {}: {}\n", test.name, outcome.error);
        }
    });
    if (machine.scale == Scale::quick) outcome.result.targets.clear();
    return outcome;
}

/// At once, so that a run which is cut short keeps what it has found.
void print(const std::string& text) {
    std::cout << text << std::flush;
}

int run_cases(std::vector<Case> cases, const Request& request) {
    std::vector<std::string> names(cases.size());
    std::ranges::transform(cases, names.begin(), &Case::name);
    std::erase_if(cases, [&](const Case& test) {
        return test.name.find(request.case_text) == std::string::npos;
    });
    if (cases.empty()) {
        fmt::print(stderr,
                   "yoke-bench: no case of {} has \"{}\" in its name. The cases are:\n  {}\n",
                   request.benchmark, request.case_text, fmt::join(names, "\n  "));
        return wrong_usage;
    }

    Machine machine = Machine::detect(request.quick);
    if (request.declared) machine.footprints = Footprints::declared;
    if (!request.json) print(to_text(machine));
    std::vector<Outcome> outcomes;
    for (const Case& test : cases) {
        outcomes.push_back(run_case(test, machine));
        if (!request.json) print(to_text(outcomes.back()));
    }
    print(request.json ? to_json(machine, outcomes) : summary_text(outcomes));
    if (!request.chart.empty() && !(std::ofstream(request.chart) << to_chart(machine, outcomes))) {
        fmt::print(stderr, "yoke-bench: {} cannot be written\n", request.chart);
        return failure;
    }
    return std::ranges::all_of(outcomes, &Outcome::succeeded) ? success : failure;
}

int run(int argc, char** argv) {
    std::map<std::string, std::vector<Case>> benchmarks{
        {"apps", apps_cases()},         {"stream", stream_cases()},
        {"balance", balance_cases()},   {"memory", memory_cases()},
        {"infer", infer_cases()},       {"launch", launch_cases()},
        {"repeat", repeat_cases()},     {"outofcore", outofcore_cases()},
        {"pipeline", pipeline_cases()}, {"pool", pool_cases()},
        {"typed", typed_cases()},       {"images", images_cases()}};
#ifdef YOKE_BENCH_FL
    benchmarks["fl"] = fl_cases();
#endif
#ifdef YOKE_BENCH_PLATFORM
    benchmarks["platform"] = platform_cases();
#endif
#ifdef YOKE_BENCH_CLUSTER
    benchmarks["cluster"] = cluster_cases();
#endif
    std::vector<Case> all;
    for (const auto& [name, cases] : benchmarks) {
        for (const Case& test : cases) all.push_back({name + ": " + test.name, test.run});
    }
    benchmarks["all"] = all;

    Request request;
    CLI::App app("Times yoke against plain OpenCL, and checks the answers.", "yoke-bench");
    app.footer(
        "YOKE_DEVICES picks the devices. With no GPU, the default is cpu/2, or cpu for apps and "
        "platform.");
    app.add_option("benchmark", request.benchmark, "The benchmark to run")
        ->required()
        ->check(CLI::IsMember(benchmarks));
    app.add_option("--case", request.case_text, "Run only the cases with this text in their names");
    app.add_option("--chart", request.chart, "Draw the results in this SVG file too");
    app.add_flag("--json", request.json, "Print JSON in place of tables");
    app.add_flag("--quick", request.quick, "Use tiny sizes, to check answers and not times");
    app.add_flag("--declared", request.declared, "Declare footprints in place of inferring them");
    std::string part;
    app.add_option("--rank,--host", part, "Be one of a benchmark's other processes")->group("");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? success : wrong_usage;
    }
    if (!part.empty()) {
#ifdef YOKE_BENCH_CLUSTER
        if (request.benchmark == "cluster") run_cluster_rank(part);
#endif
#ifdef YOKE_BENCH_PLATFORM
        if (request.benchmark == "platform") run_platform_host(part);
#endif
        return success;
    }
    return run_cases(benchmarks.at(request.benchmark), request);
}

}  // namespace
}  // namespace yoke::bench

int main(int argc, char** argv) {
    try {
        return yoke::bench::run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "yoke-bench: " << error.what() << '\n';
        return yoke::bench::failure;
    }
}
