#include "recovery/redo.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "issue/issuer.hpp"
#include "prepare/geometry.hpp"
#include "prepare/memory_fit.hpp"

namespace yoke::detail {
namespace {

const KernelState& kernel_of(const LaunchPiece& work) {
    return work.kernel ? *work.kernel : *work.launch->kernel;
}

/// Makes the first of the devices that can run the launch its only one, and gives that.
std::optional<std::size_t> confine(Core& core, Launch& launch, std::span<const std::size_t> devices,
                                   Lock& lock) {
    const Unlocked unlocked(lock);
    for (const std::size_t device : devices) {
        std::vector<bool> allowed(core.backends.size());
        allowed[device] = true;
        try {
            choose_eligible(core, allowed, launch);
            fit_to_memory(core, launch);
            return device;
        } catch (const ArgumentError&) {
            continue;
        }
    }
    return std::nullopt;
}

/// The task's writes make the devices' copies stale, and an eviction would then just drop them.
void hold_inputs(Task& task, const RedoRecord& deed) {
    for (const RedoRecord::Use& use : deed.uses) {
        for (const RedoRecord::InputLocation& holding : use.holdings) {
            if (const AllocationPtr buffer = holding.buffer.lock()) task.hold(buffer);
        }
    }
}

}  // namespace

bool redo_on(Core& core, const LaunchPiece& work, std::span<const ArrayPtr> arrays, Retry& retry) {
    const auto launch = std::make_shared<Launch>(*work.launch);
    if (work.kernel) launch->kernel = work.kernel;
    if (work.slots) launch->slots = *work.slots;
    launch->baton = nullptr;
    for (std::size_t u = 0; u < launch->uses.size(); ++u)
        launch->uses[u] = {arrays[u], launch->uses[u].footprint};
    retry.device = confine(core, *launch, retry.devices, retry.lock);
    if (!retry.device) return false;

    const Grid& grid = launch->grid;
    const std::size_t cut = launch->cut;
    const Interval units{(work.ids[cut].begin - grid.offset[cut]) / grid.thickness(cut),
                         divide_up(work.ids[cut].end - grid.offset[cut], grid.thickness(cut))};
    const Capacity& capacity = launch->capacities[*retry.device];
    const bool streamed = units.size() > capacity.resident_units;
    const std::uint64_t most = streamed ? capacity.piece_units : units.size();
    Plan plan;
    plan.parts.resize(core.backends.size());
    plan.parts[*retry.device] = {.units = units, .max_piece = most, .streamed = streamed};

    const auto job = std::make_shared<Job>();
    Issuer issuer(core, launch, std::move(plan), job, work.ids);
    for (std::uint64_t begin = units.begin; begin < units.end; begin += most)
        issuer.issue(*retry.device, units.overlap({begin, begin + most}), &retry.lock);
    std::ranges::copy(job->tasks, std::back_inserter(retry.tasks));
    return true;
}

std::vector<RedoRecord::Use> deed_uses(const Launch& launch, std::span<const AccessRegions> touches,
                                       std::span<const ArrayPtr> in_their_place) {
    std::vector<RedoRecord::Use> uses;
    uses.reserve(touches.size());
    for (std::size_t u = 0; u < touches.size(); ++u) {
        uses.push_back({in_their_place.empty() ? launch.uses[u].array : in_their_place[u],
                        touches[u].needed, touches[u].written});
    }
    return uses;
}

RedoRecordPtr enter_in_journal(Core& core, LaunchPiece work, std::vector<RedoRecord::Use> uses,
                               const JobPtr& job) {
    // A program's global variables exist on its one device alone.
    if (kernel_of(work).features.program_state) return nullptr;
    RedoRecord deed{.uses = std::move(uses), .device = work.device, .job = job};
    deed.redo = [&core, work = std::move(work)](Retry& retry) {
        return redo_on(core, work, retry.arrays, retry);
    };
    return core.transfers.journal().open(std::move(deed));
}

void forfeit(Core& core, const LaunchPiece& work, const std::vector<RedoRecord::Use>& uses,
             const JobPtr& job, const std::exception_ptr& error) {
    const TaskPtr task = core.transfers.host_task({});
    task->device = work.device;
    task->kernel = kernel_of(work).name;
    task->hold(work.kernel ? work.kernel : work.launch->kernel);
    core.executor.forfeit(*task, error);
    if (const RedoRecordPtr deed = enter_in_journal(core, work, uses, job)) {
        RedoLog::assign(deed, task);
        hold_inputs(*task, *deed);
    }
    for (const RedoRecord::Use& use : uses) core.transfers.writes(task, *use.array, use.written);
    core.transfers.submit(task, job->tasks);
}

std::shared_ptr<const Launch> rerouted(Core& core, std::shared_ptr<const Launch> launch,
                                       Lock* lock) {
    if (core.health.revision() == 0 || launch->kernel->features.program_state) return launch;
    const auto changed = std::make_shared<Launch>(*launch);
    std::vector<std::size_t> others;
    for (std::size_t d = 0; d < core.backends.size(); ++d) {
        const std::string objection = core.health.objection(d, launch->kernel->name);
        if (objection.empty()) {
            others.push_back(d);
        } else if (launch->eligible[d]) {
            changed->eligible[d] = false;
            changed->misfits.push_back(fmt::format("on {}: {}", core.devices[d].name(), objection));
        }
    }
    if (std::count(changed->eligible.begin(), changed->eligible.end(), true) > 0) return changed;
    if (lock == nullptr) return nullptr;
    std::ranges::stable_sort(others, std::greater(), [&](std::size_t d) {
        return core.backends[d]->behaviour().traits.peak;
    });
    changed->placement = "another device stands in";
    return confine(core, *changed, others, *lock) ? changed : launch;
}

}  // namespace yoke::detail
