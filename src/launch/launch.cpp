#include "launch/launch.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "launch/aliasing.hpp"
#include "launch/check.hpp"
#include "launch/dispatch.hpp"
#include "launch/footprints.hpp"
#include "launch/geometry.hpp"
#include "runtime/array_handle.hpp"

namespace yoke::detail {
namespace {

std::size_t parameter_of(const Launch& launch, std::size_t use) {
    const auto found = std::ranges::find_if(launch.slots, [&](const Launch::Slot& slot) {
        const auto* pointer = std::get_if<Launch::Pointer>(&slot);
        return pointer != nullptr && pointer->use == use;
    });
    return static_cast<std::size_t>(found - launch.slots.begin());
}

/// Makes the checks that another thread could outdate, so the mutex must be held until it is
/// submitted.
std::vector<Operation::Use> claim_arrays(const Launch& launch) {
    std::vector<Operation::Use> uses;
    for (std::size_t u = 0; u < launch.uses.size(); ++u) {
        const Launch::Use& use = launch.uses[u];
        Touch touch = use.footprint.touch(launch.grid.whole());
        if (use.array->ended) {
            refuse(*launch.kernel, parameter_of(launch, u),
                   "another thread released or resized the array during this call");
        }
        if (conflicts_with_view(*use.array, touch.needed, touch.written)) {
            refuse(*launch.kernel, parameter_of(launch, u),
                   "the launch conflicts with a live view of the array; let the view end first");
        }
        uses.push_back({use.array, std::move(touch.written)});
    }
    if (launch.kernel->usage.program_state) uses.push_back({launch.kernel->program_variables});
    return uses;
}

/// A program's global variables are on one device, so all of its launches must be.
std::vector<bool> first_only(const KernelState& kernel, std::vector<bool> allowed) {
    if (!allowed[0]) {
        throw ArgumentError(
            fmt::format("kernel '{}' can run only on the first device, which has its program's "
                        "global variables",
                        kernel.name));
    }
    std::fill(allowed.begin() + 1, allowed.end(), false);
    return allowed;
}

/// Returns once the caller's memory holds the results and nothing else uses it, even if it throws.
void await_results(Core& core, const Launch& launch, const Job& job, Lock& lock) {
    core.scheduler.wait_until_issued(lock, job);
    for (const Launch::Use& use : launch.uses) {
        if (!use.returned.empty()) await_host_users(core, use.array, use.returned, lock);
    }
    lock.unlock();
    core.executor.wait(job.tasks);
    if (const auto failure = job.first_failure()) failure->raise();
}

}  // namespace

std::shared_ptr<Launch> prepare_launch(Core& core, const Call& call) {
    const KernelState& kernel = *call.kernel;
    auto launch = std::make_shared<Launch>();
    launch->kernel = call.kernel;
    launch->grid = choose_grid(core, kernel, call.range, call.allowed);
    Lock lock(core.mutex);
    resolve_arrays(core, call.bindings, *launch);
    lock.unlock();
    choose_eligible(core,
                    kernel.usage.program_state ? first_only(kernel, call.allowed) : call.allowed,
                    *launch);
    find_footprints(call.range, call.bindings, *launch);
    return launch;
}

JobPtr launch_kernel(Core& core, const Call& call) {
    const auto launch = prepare_launch(core, call);
    if (core.check) check_declarations(core, *launch, call.bindings);

    auto job = std::make_shared<Job>();
    Lock lock(core.mutex);
    if (product(launch->grid.size) == 0) {
        job->account = core.latest =
            std::make_shared<Account>(Account{call.kernel->name, "the range is empty"});
        job->issued = true;
        return job;
    }
    core.scheduler.submit({claim_arrays(*launch), Dispatch(core, launch, job)}, job);
    if (std::ranges::any_of(launch->uses, [](const auto& use) { return !use.returned.empty(); })) {
        await_results(core, *launch, *job, lock);
    }
    return job;
}

}  // namespace yoke::detail
