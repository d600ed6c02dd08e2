// The plain host of the applications, in a process of its own: under `yoke exec`, and without.

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <span>

#include <fmt/core.h>

#include "apps/hosted_application.hpp"
#include "benchmarks.hpp"
#include "harness/job_process.hpp"

namespace yoke::bench {
namespace {

constexpr NamedApplication round_trip{"round_trip", round_trip_app};

/// The command is built beside this program's folder.
std::string yoke_command() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../bin/yoke";
}

/// A plain program that has made its first run.
class PlainProcess {
public:
    PlainProcess(const std::vector<std::string>& launcher, const char* application,
                 const Machine& machine)
        : file_(std::filesystem::temp_directory_path() /
                fmt::format("yoke-bench-{}-{}", getpid(), launcher.size())),
          process_(launcher, {"platform", "--host",
                              nlohmann::json{{"application", application},
                                             {"scale", machine.scale},
                                             {"tolerance", tolerance_on(machine)},
                                             {"answer", file_}}
                                  .dump()}) {
        (void)process_.run_round(Check::light);
    }
    PlainProcess(const PlainProcess&) = delete;
    PlainProcess& operator=(const PlainProcess&) = delete;
    ~PlainProcess() { unlink(file_.c_str()); }

    RunRound rounds() { return std::bind_front(&JobProcess::run_round, &process_); }
    [[nodiscard]] double first_seconds() const { return process_.latest().at("first_seconds"); }

    [[nodiscard]] std::string device() const { return process_.latest().at("device"); }

    /// That of its latest thorough round.
    [[nodiscard]] Answer answer() const {
        Answer read{std::vector<float>(process_.latest().at("floats").get<std::size_t>()),
                    std::vector<int>(process_.latest().at("ints").get<std::size_t>())};
        std::ifstream in(file_, std::ios::binary);
        for (const auto bytes : {std::as_writable_bytes(std::span(read.floats)),
                                 std::as_writable_bytes(std::span(read.ints))})
            in.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
        if (!in) throw std::runtime_error("its other process left no answer");
        return read;
    }

private:
    std::filesystem::path file_;
    JobProcess process_;
};

Result race_platform(const char* application, const Machine& machine) {
    PlainProcess alone({}, application, machine);
    PlainProcess under_yoke({yoke_command(), "exec"}, application, machine);
    const std::string& lead = machine.lead_device().name();
    const std::string model = lead.substr(0, lead.find(" ["));
    if (alone.device() != lead || under_yoke.device().find(model) == std::string::npos) {
        throw std::runtime_error(fmt::format("its processes found '{}' and '{}', in place of '{}'",
                                             alone.device(), under_yoke.device(), lead));
    }
    Result result;
    result.timings = race(machine, under_yoke.rounds(), {{"driver", alone.rounds()}},
                          {.settling_rounds = 1, .turns = machine.pick(1, 5, 5)});
    check_answer(under_yoke.answer(), alone.answer(), tolerance_on(machine));
    if (application == round_trip.name) {
        result.in_means = false;
        if (machine.has_gpu()) result.expect_faster(3, "driver");
    } else {
        result.expect_within(1.15, "driver");
    }
    result.facts["first_seconds"] = {{"yoke", under_yoke.first_seconds()},
                                     {"driver", alone.first_seconds()}};
    return result;
}

}  // namespace

std::vector<Case> platform_cases() {
    std::vector<Case> cases;
    const auto add = [&](const NamedApplication& application) {
        cases.push_back({application.name, [name = application.name](const Machine& machine) {
                             return race_platform(name, machine.with_whole_cpu());
                         }});
    };
    add(round_trip);
    std::ranges::for_each(all_applications, add);
    return cases;
}

/// Each round is checked against the first, and the caller compares that with the other process's.
void run_platform_host(const std::string& part_text) {
    const auto part = nlohmann::json::parse(part_text);
    Machine machine = Machine::detect(false).with_whole_cpu();
    machine.scale = part.at("scale");
    const auto* named = std::ranges::find(
        all_applications, part.at("application").get<std::string>(), &NamedApplication::name);
    const Application application =
        (named != all_applications.end() ? *named : round_trip).make(machine);
    HostedApplication hosted(application, machine, make_plain_host);
    const Answer first = hosted.answer();
    const RunRound run_round = hosted.rounds(first, part.at("tolerance"));
    for (int check = 0; std::cin >> check;) {
        const double seconds = run_round(static_cast<Check>(check));
        if (static_cast<Check>(check) == Check::thorough) {
            std::ofstream out(part.at("answer").get<std::string>(), std::ios::binary);
            for (const auto bytes : {std::as_bytes(std::span(hosted.answer().floats)),
                                     std::as_bytes(std::span(hosted.answer().ints))})
                out.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
        }
        std::cout << nlohmann::json{{"seconds", seconds},
                                    {"first_seconds", hosted.first_seconds()},
                                    {"device", machine.lead_device().name()},
                                    {"floats", application.floats},
                                    {"ints", application.ints}}
                  << std::endl;
    }
}

}  // namespace yoke::bench
