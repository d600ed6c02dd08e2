#include "flow/pool/task_group.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "check/check.hpp"
#include "issue/launch_operation.hpp"
#include "prepare/aliasing.hpp"

namespace yoke::detail {
namespace {

/// A little more than a launch with its transfers costs the host.
constexpr double overhead_seconds = 200e-6;

/// The task's checks hold while its handles name the same arrays, which are used as they were.
std::shared_ptr<Launch> launch_of(const BatchTask& task) {
    Launch now;
    now.kernel = task.step.kernel;
    Lock lock(task.core->mutex);
    resolve_arrays(*task.core, task.step.bindings, now);
    const auto is_same = [](const Launch::Use& a, const Launch::Use& b) {
        return a.array == b.array && !a.array->zero_copy;
    };
    const bool holds = std::ranges::equal(now.uses, task.prepared->uses, is_same);
    lock.unlock();
    return holds ? std::make_shared<Launch>(*task.prepared)
                 : prepare_launch(*task.core, task.step.call(true));
}

double size_of(const Region& region) {
    return static_cast<double>(region.size());
}

}  // namespace

TaskGroup::TaskGroup(std::span<const BatchTask> tasks, bool in_order, bool fetch) {
    const std::size_t devices = tasks.front().core->devices.size();
    const ArrayPtr baton =
        in_order ? std::make_shared<ArrayState>(ElementType::of<char>(), 1, devices) : nullptr;
    errand_ = {0, 0, std::vector<bool>(devices, true)};
    for (const BatchTask& task : tasks) {
        Member& member = members_.emplace_back(Member{&task, launch_of(task)});
        Launch& launch = *member.launch;
        launch.key.clear();  // In a train, tasks would fail together.
        launch.baton = baton;
        launch.placement = "it is a task of a pool, and this device took it";
        if (product(launch.grid.size) > 0) member.touches = launch.touches(launch.grid.whole());
        if (fetch) {
            for (std::size_t u = 0; u < member.touches.size(); ++u)
                launch.uses[u].returned = member.touches[u].written;
        }
        errand_.kind = errand_.kind * 31 + std::hash<KernelState*>()(launch.kernel.get());
        errand_.items += std::max(1.0, static_cast<double>(product(launch.grid.size)));
        for (std::size_t d = 0; d < devices; ++d)
            errand_.eligible[d] = errand_.eligible[d] && launch.eligible[d];
    }
}

void TaskGroup::bind_to(std::size_t device) {
    errand_.eligible.assign(errand_.eligible.size(), false);
    errand_.eligible[device] = true;
}

std::vector<JobPtr> TaskGroup::jobs() const {
    std::vector<JobPtr> jobs;
    jobs.reserve(members_.size());
    for (const Member& member : members_) jobs.push_back(member.job);
    return jobs;
}

void TaskGroup::check(Core& core) const {
    if (!core.check) return;
    for (const Member& member : members_)
        check_declarations(core, *member.launch, member.task->step.bindings);
}

void TaskGroup::require_clear() const {
    for (const Member& member : members_) {
        const auto is_plain = [](const Launch::Use& use) {
            return use.array->views.empty() && !use.array->ended;
        };
        if (!std::ranges::all_of(member.launch->uses, is_plain)) (void)claim_arrays(*member.launch);
    }
}

void TaskGroup::hold(Core& core) {
    require_clear();
    for (Member& member : members_) {
        member.task = nullptr;
        member.deferred = core.scheduler.hold(
            {claim_arrays(*member.launch), LaunchOperation(core, member.launch, member.job)},
            member.job);
    }
}

Residency TaskGroup::residency(const Core& core) const {
    const std::size_t devices = core.devices.size();
    Residency data{std::vector<double>(devices)};
    std::vector<double> held(devices);
    std::uint64_t latest = 0;
    const auto follow = [&](const TaskPtr& task) {
        if (task->role != Task::Role::kernel || task->done() || task->serial < latest) return;
        latest = task->serial;
        data.home = task->device;
    };
    for (const Member& member : members_) {
        for (std::size_t u = 0; u < member.touches.size(); ++u) {
            const ArrayState& array = *member.launch->uses[u].array;
            const AccessRegions& touch = member.touches[u];
            const Region needed = touch.needed - array.filled;
            const auto missing = [&](MemoryId place) {
                array.directory.visit_conflicts(place, touch.needed, {}, follow);
                return size_of(needed) - size_of(array.directory.current(place, needed));
            };
            const double off_host = missing(MemoryId::host);
            for (std::size_t d = 0; d < devices; ++d) {
                const bool in_place =
                    core.works_in_place(array, d, member.launch->kernel->requirements.alignment);
                const double bytes = in_place ? off_host : missing(memory_of(d));
                if (!in_place) held[d] += size_of(needed) - bytes;
                data.move_seconds[d] += bytes * array.history.transfer_weight() /
                                        core.backends[d]->behaviour().traits.link_bytes_per_second;
            }
        }
    }
    data.is_pending = data.home.has_value();
    if (const auto most = std::ranges::max_element(held); !data.home && *most > 0)
        data.home = most - held.begin();
    return data;
}

void TaskGroup::release(Core& core, std::size_t device) {
    for (Member& member : members_) {
        member.launch->eligible.assign(core.devices.size(), false);
        member.launch->eligible[device] = true;
        core.scheduler.release(std::exchange(member.deferred, nullptr));
        member.launch = nullptr;
    }
}

TaskGroup::Times TaskGroup::await(Core& core) const {
    Times times;
    for (const Member& member : members_) {
        core.await(*member.job);
        times.most += overhead_seconds;
        for (const TaskPtr& task : member.job->tasks) {
            times.most += task->seconds;
            if (task->role == Task::Role::kernel) times.kernels += task->seconds;
        }
    }
    return times;
}

}  // namespace yoke::detail
