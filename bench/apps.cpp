#include "apps/hosted_application.hpp"
#include "benchmarks.hpp"
#include "harness/race.hpp"

namespace yoke::bench {
namespace {

Result race_hosts(const Application& application, const Machine& machine) {
    HostedApplication plain(application, machine, make_plain_host);
    HostedApplication tuned(application, machine, make_tuned_host);
    HostedApplication yoke(application, machine, make_yoke_host);
    const Answer reference = plain.answer();
    const float tolerance = tolerance_on(machine);

    Result result;
    result.timings = race(machine, yoke.rounds(reference, tolerance),
                          {{"plain", plain.rounds(reference)}, {"tuned", tuned.rounds(reference)}},
                          {.settling_rounds = 1, .turns = machine.pick(1, 5, 5)});
    if (tolerance > 0) {
        const HostedApplication alone(application, machine.gpu_only(), make_yoke_host);
        check_answer(alone.answer(), reference, 0);
    }
    result.expect_within(1.1, "plain");
    result.targets.push_back({"with start-up, yoke's first run / plain's",
                              yoke.first_seconds() / plain.first_seconds(), 1.3});
    result.facts["devices"] = machine.devices.size();
    result.facts["first_seconds"] = {{"yoke", yoke.first_seconds()},
                                     {"plain", plain.first_seconds()},
                                     {"tuned", tuned.first_seconds()}};
    return result;
}

}  // namespace

std::vector<Case> apps_cases() {
    std::vector<Case> cases;
    cases.reserve(all_applications.size());
    for (const auto& [name, make] : all_applications) {
        cases.push_back({name, [make = make](const Machine& machine) {
                             return race_hosts(make(machine), machine.with_whole_cpu());
                         }});
    }
    return cases;
}

}  // namespace yoke::bench
