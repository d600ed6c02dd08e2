#include "flow/sequence_state.hpp"

#include "runtime/core.hpp"

namespace yoke::detail {

JobPtr SequenceState::run(std::uint64_t rounds) const {
    Core& core = *recording.core();
    {
        const Lock lock(core.mutex);
        recording.swaps().require_possible();
    }
    for (const Step& step : recording.steps()) (void)prepare_launch(core, step.call());

    auto job = std::make_shared<Job>();
    job->issued = true;
    const auto absorb = [&](const JobPtr& part) {
        const Lock lock(core.mutex);
        job->absorb(part, core.devices.size());
    };
    std::vector<Step> steps = recording.steps();
    Roles roles;
    for (std::uint64_t round = 0; round < rounds; ++round) {
        for (std::size_t s = 0; s < steps.size(); ++s) {
            steps[s].bindings = recording.steps()[s].bindings;
            roles.recast(steps[s].bindings);
            absorb(launch_kernel(core, steps[s].call()));
        }
        roles = roles.then(recording.swaps());
    }
    for (const JobPtr& copy : roles.settle()) absorb(copy);
    return job;
}

}  // namespace yoke::detail
