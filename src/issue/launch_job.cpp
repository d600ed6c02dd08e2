#include "issue/launch_job.hpp"

#include "prepare/footprints.hpp"
#include "support/text.hpp"

namespace yoke::detail {

Report LaunchJob::describe() const {
    const KernelState& kernel = *launch->kernel;
    if (launch->items() == 0) return {kernel.name, "the range is empty", {}};

    auto [unsplittable, arguments, units] = explain_split(*launch);
    std::string reason(plan_reason);
    if (!placement.empty()) {
        reason = placement;
    } else if (launch->devices->count() == 1) {
        reason = "there is no other device that it may use";
        if (!unsplittable.empty()) reason += ", nor could it be divided, because " + unsplittable;
    } else if (!unsplittable.empty()) {
        reason = "on one device, because " + unsplittable;
    } else if (units < 2) {
        reason = "on one device, because the range is only one work-group deep";
    }
    for (const std::string& device : streamed_through)
        reason += "; streamed through " + device + ", which cannot hold it all";
    if (const auto& reasons = launch->devices->ineligible_reasons; !reasons.empty())
        reason += "; it cannot run " + join(reasons, "; nor ");
    if (!kernel.analysis.failure.empty())
        reason += "; nothing is inferred, as " + kernel.analysis.failure;
    return {kernel.name, std::move(reason), {}, std::move(arguments)};
}

}  // namespace yoke::detail
