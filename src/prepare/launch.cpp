#include "prepare/launch.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "check/check.hpp"
#include "issue/launch_operation.hpp"
#include "issue/routine.hpp"
#include "prepare/aliasing.hpp"
#include "prepare/footprints.hpp"
#include "prepare/geometry.hpp"
#include "prepare/memory_fit.hpp"
#include "runtime/array_handle.hpp"
#include "support/thread_scratch.hpp"

namespace yoke::detail {
namespace {

/// A program's global variables are on one device, so all of its launches must be.
std::vector<bool> first_only(const KernelState& kernel, std::vector<bool> allowed) {
    const std::size_t first = kernel.program.home_device();
    if (!allowed[first]) {
        throw ArgumentError(
            fmt::format("kernel '{}' can run only on the first device, which has its program's "
                        "global variables",
                        kernel.name));
    }
    allowed.assign(allowed.size(), false);
    allowed[first] = true;
    return allowed;
}

/// Where none of the allowed devices has a build, those that have stand in.
std::vector<bool> or_stand_ins(const KernelState& kernel, std::vector<bool> allowed) {
    const auto has_build = [&](std::size_t d) { return kernel.exclusions[d].empty(); };
    for (std::size_t d = 0; d < allowed.size(); ++d) {
        if (allowed[d] && has_build(d)) return allowed;
    }
    allowed.assign(allowed.size(), true);
    return allowed;
}

/// With plain vectors, returns once they hold the results and nothing else uses them, even if it
/// throws.
void await_results(Core& core, const Launch& launch, const Job& job, Lock& lock) {
    if (std::ranges::all_of(launch.uses, &Region::empty, &Launch::Use::returned)) return;
    core.scheduler.wait_until_issued(lock, job);
    for (const Launch::Use& use : launch.uses) {
        if (use.array->kind == ArrayState::Kind::lent) drop_buffers(*use.array);
    }
    {
        const Unlocked unlocked(lock);
        core.executor.wait(job.tasks);
    }
    core.recovery.settle(lock);
    for (const Launch::Use& use : launch.uses) {
        // Nothing but the job can have used a vector that was only lent.
        if (use.array->kind == ArrayState::Kind::lent) {
            core.transfers.journal().note_claim(*use.array, use.array->all());
        } else if (!use.returned.empty()) {
            await_host_users(core, use.array, use.returned, lock);
        }
    }
    if (const auto failure = job.first_failure()) failure->raise();
}

/// A launch with only its arrays resolved, in storage that each thread uses again and again.
class Draft {
public:
    Draft() = default;
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() {
        scratch_->kernel = nullptr;
        scratch_->uses.clear();
    }

    [[nodiscard]] Launch& launch() const { return *scratch_; }

private:
    ThreadScratch<Launch> scratch_;
};

/// Runs a launch by its routine. Null if it has none, or none that fits the moment.
JobPtr repeat(Core& core, const Call& call, Launch& launch) {
    Lock lock(core.mutex);
    core.admit(lock);
    if (!core.repeats) return nullptr;
    // It owns nothing, and so counts nothing, until it may have to be redone.
    launch.kernel = {std::shared_ptr<void>(), call.kernel.get()};
    resolve_arrays(core, call.bindings, launch);
    write_routine_key(call, launch, launch.key);
    Routine* const routine = find_routine(core, launch);
    if (routine == nullptr || !routine->is_clear(launch)) return nullptr;
    if (JobPtr job = routine->rejoin(core, launch, call.kernel)) return job;

    if (!routine->suits(core, launch)) return nullptr;

    // It is clear, so it is issued before this returns.
    auto job = std::make_shared<Job>();
    launch.kernel = call.kernel;
    core.scheduler.submit({routine->uses(launch),
                           [&](Lock*) {
                               routine->issue(core, launch, job);
                               return true;
                           }},
                          job);
    await_results(core, launch, *job, lock);
    return job;
}

}  // namespace

std::vector<AccessRegions> Launch::touches(const Piece& ids) const {
    std::vector<AccessRegions> all;
    all.reserve(uses.size());
    for (const Use& use : uses) all.push_back(use.footprint.touch(ids));
    return all;
}

std::size_t Launch::parameter_of(std::size_t use) const {
    const auto found = std::ranges::find_if(slots, [&](const Slot& slot) {
        const auto* pointer = std::get_if<Pointer>(&slot);
        return pointer != nullptr && pointer->use == use;
    });
    return static_cast<std::size_t>(found - slots.begin());
}

void Launch::label_results() const {
    for (std::size_t i = 0; i < slots.size(); ++i) {
        const auto* pointer = std::get_if<Pointer>(&slots[i]);
        if (pointer == nullptr || !kernel->may_write[i]) continue;
        uses[pointer->use].array->kernel = kernel->name;
        uses[pointer->use].array->parameter = kernel->parameters[i].name;
    }
}

bool Launch::has_offset_argument() const {
    return std::ranges::any_of(slots, [](const Slot& slot) {
        const auto* pointer = std::get_if<Pointer>(&slot);
        return pointer != nullptr && pointer->bytes.begin != 0;
    });
}

std::vector<Operation::Use> claim_arrays(const Launch& launch) {
    std::vector<Operation::Use> uses;
    if (product(launch.grid.size) == 0) return uses;
    for (std::size_t u = 0; u < launch.uses.size(); ++u) {
        const Launch::Use& use = launch.uses[u];
        AccessRegions touch = use.footprint.touch(launch.grid.whole());
        if (use.array->ended) {
            refuse(*launch.kernel, launch.parameter_of(u),
                   "another thread released or resized the array during this call");
        }
        if (conflicts_with_view(*use.array, touch.needed, touch.written)) {
            refuse(*launch.kernel, launch.parameter_of(u),
                   "the launch conflicts with a live view of the array; let the view end first");
        }
        const bool only_reads = touch.written.empty() && use.returned.empty();
        uses.push_back({use.array, std::move(touch.written), std::nullopt, only_reads});
    }
    if (launch.kernel->features.program_state) uses.push_back({launch.kernel->program_variables});
    if (launch.baton) uses.push_back({launch.baton});
    return uses;
}

std::shared_ptr<Launch> prepare_range(Core& core, const Call& call) {
    const KernelState& kernel = *call.kernel;
    auto launch = std::make_shared<Launch>();
    launch->kernel = call.kernel;
    launch->overlapped = call.overlapped;
    const std::vector<bool> allowed = or_stand_ins(kernel, call.allowed);
    launch->grid = choose_grid(core, kernel, call.range, allowed);
    Lock lock(core.mutex);
    resolve_arrays(core, call.bindings, *launch);
    if (core.repeats) write_routine_key(call, *launch, launch->key);
    lock.unlock();
    choose_eligible(core, kernel.features.program_state ? first_only(kernel, allowed) : allowed,
                    *launch);
    return launch;
}

std::shared_ptr<Launch> prepare_launch(Core& core, const Call& call) {
    auto launch = prepare_range(core, call);
    find_footprints(call.range, call.bindings, *launch);
    fit_to_memory(core, *launch);
    return launch;
}

JobPtr launch_kernel(Core& core, const Call& call) {
    if (JobPtr job = repeat(core, call, Draft().launch())) return job;
    const auto launch = prepare_launch(core, call);
    if (core.check) check_declarations(core, *launch, call.bindings);

    auto job = std::make_shared<Job>();
    Lock lock(core.mutex);
    core.scheduler.submit({claim_arrays(*launch), LaunchOperation(core, launch, job)}, job);
    await_results(core, *launch, *job, lock);
    return job;
}

}  // namespace yoke::detail
