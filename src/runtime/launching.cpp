#include "runtime/launching.hpp"

#include "check/check.hpp"

namespace yoke::detail {

void check_if_asked(Core& core, const LaunchOnArrays& prepared) {
    if (core.check)
        check_footprints(core.scheduler, core.pieces, core.launcher, prepared, core.log);
}

JobPtr launch_kernel(Core& core, const BoundLaunch& launch, std::vector<JobPtr> dependencies) {
    core.scheduler.admit();
    return launch_admitted(core, launch, std::move(dependencies));
}

JobPtr launch_admitted(Core& core, const BoundLaunch& launch, std::vector<JobPtr> dependencies) {
    LaunchOnArrays prepared =
        core.launcher.prepare(launch, core.check ? Scrutiny::analysed : Scrutiny::usual);
    check_if_asked(core, prepared);
    return core.launcher.submit(std::move(prepared), std::move(dependencies));
}

}  // namespace yoke::detail
