#include <algorithm>

#include "benchmarks.hpp"
#include "contenders/yoke_saxpy.hpp"
#include "contenders/yoke_stencil.hpp"

namespace yoke::bench {
namespace {

/// The kernels are small on every machine, so that a round's time is mostly the library's.
template <class Contender, class... Job>
Result compare(const Machine& machine, const Job&... job) {
    Contender inferred(make_runtime(machine), job..., Footprints::inferred);
    Contender declared(make_runtime(machine), job..., Footprints::declared);
    const Subject subject = inferred.subject();
    Result result = race(machine, subject, {{"declared", declared.subject().run_round}});
    result.expect_within(1.05, "declared");

    // Without the analyser, the ratio would say nothing of inference.
    const auto arrays =
        std::ranges::count_if(subject.runtime.report().arguments, &ArgumentReport::inferred);
    result.targets.push_back(
        {"the number of inferred footprints", static_cast<double>(arrays), 2, true});
    return result;
}

Result inferred_saxpy(const Machine& machine) {
    constexpr std::size_t items = 4096;
    const auto launches = machine.pick<std::size_t>(10, 200, 200);
    Result result = compare<YokeSaxpy>(machine, items, launches);
    result.facts["launches_per_round"] = launches;
    return result;
}

Result inferred_stencil(const Machine& machine) {
    const StencilJob job(256, machine.pick<std::size_t>(5, 120, 120));
    Result result = compare<YokeStencil>(machine, job);
    result.facts["launches_per_round"] = job.steps();
    return result;
}

}  // namespace

std::vector<Case> infer_cases() {
    return {{"saxpy", inferred_saxpy}, {"stencil", inferred_stencil}};
}

}  // namespace yoke::bench
