#include "flow/pool/task_group.hpp"

#include <algorithm>
#include <utility>

#include "runtime/launching.hpp"

namespace yoke::detail {
namespace {

/// A little more than a launch with its transfers costs the host.
constexpr double overhead_seconds = 200e-6;

/// The task's checks hold while its handles name the same arrays, which are used as they were.
LaunchOnArrays prepared_for_now(const BatchTask& task) {
    Launcher& launcher = task.core->launcher;
    {
        const auto guard = task.core->scheduler.lock();
        const auto is_same = [](const ArrayPtr& a, const ArrayPtr& b) {
            return a == b && !a->zero_copy;
        };
        if (std::ranges::equal(launcher.arrays_of(task.step), task.prepared.arrays, is_same))
            return {std::make_shared<PreparedLaunch>(*task.prepared.launch), task.prepared.arrays};
    }
    return launcher.prepare(task.step, Scrutiny::analysed);
}

double size_of(const Region& region) {
    return static_cast<double>(region.size());
}

}  // namespace

TaskGroup::TaskGroup(std::span<const BatchTask> tasks, bool in_order, bool fetch) {
    Core& core = *tasks.front().core;
    const std::size_t devices = core.devices.size();
    task_ = {0, 0, std::vector<bool>(devices, true)};
    JobPtr previous;
    for (const BatchTask& task : tasks) {
        Member& member = members_.emplace_back(Member{prepared_for_now(task)});
        PreparedLaunch& launch = *member.prepared.launch;
        launch.returns_results = fetch;
        for (std::size_t u = 0; u < launch.uses.size() && launch.analysis; ++u)
            member.touches.push_back(launch.regions(launch.analysis.get(), u, launch.grid.whole()));
        member.operation = core.launcher.make_operation(member.prepared);
        member.job = member.operation->job();
        if (in_order && previous) member.operation->dependencies.push_back(previous);
        previous = member.job;

        task_.kind = task_.kind * 31 + launch.kernel->id;
        task_.items += std::max(1.0, static_cast<double>(launch.items()));
        for (std::size_t d = 0; d < devices; ++d)
            task_.eligible[d] = task_.eligible[d] && launch.devices->eligible[d];
    }
}

void TaskGroup::bind_to(std::size_t device) {
    task_.eligible.assign(task_.eligible.size(), false);
    task_.eligible[device] = true;
}

std::vector<JobPtr> TaskGroup::jobs() const {
    std::vector<JobPtr> jobs;
    jobs.reserve(members_.size());
    for (const Member& member : members_) jobs.push_back(member.job);
    return jobs;
}

void TaskGroup::check(Core& core) const {
    for (const Member& member : members_) check_if_asked(core, member.prepared);
}

void TaskGroup::require_clear() const {
    // Each has its analysis, so there is nothing to wait for.
    for (const Member& member : members_) (void)member.operation->refuse_conflicts();
}

/// Zero unless the device has run each of the kernels.
double TaskGroup::forecast(std::size_t device) const {
    double total = 0;
    for (const Member& member : members_) {
        const PreparedLaunch& launch = *member.prepared.launch;
        const auto seconds = KernelSpeeds::of(*launch.kernel).forecast(device, launch);
        if (!seconds) return 0;
        total += *seconds;
    }
    return total;
}

void TaskGroup::hold(Core& core) {
    require_clear();
    for (std::size_t d = 0; d < core.devices.size(); ++d) task_.forecasts.push_back(forecast(d));
    for (Member& member : members_)
        member.deferred = core.launcher.hold(std::move(member.operation));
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
            const ArrayState& array = *member.prepared.arrays[u];
            const AccessRegions& touch = member.touches[u];
            const Region needed = array.directory.unfilled(touch.needed);
            const auto missing = [&](MemoryId place) {
                array.directory.visit_conflicts(place, touch.needed, {}, follow);
                return size_of(needed) - size_of(array.directory.current(place, needed));
            };
            const double off_host = missing(MemoryId::host);
            for (std::size_t d = 0; d < devices; ++d) {
                const bool in_place = core.buffers.works_in_place(
                    array, d, member.prepared.launch->kernel->requirements.alignment);
                const double bytes = in_place ? off_host : missing(memory_of(d));
                if (!in_place) held[d] += size_of(needed) - bytes;
                data.move_seconds[d] += bytes * array.history.transfer_weight() /
                                        core.backends[d]->driver().traits.link_bytes_per_second;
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
        const DeferredPtr deferred = std::exchange(member.deferred, nullptr);
        static_cast<LaunchOperation&>(*deferred->operation)
            .place_on(device, "it is a task of a pool, and this device took it");
        core.scheduler.release(deferred);
        member.prepared = {};
    }
}

TaskGroup::Times TaskGroup::await(Core& core) const {
    Times times;
    for (const Member& member : members_) {
        core.scheduler.await(*member.job);
        times.max_seconds += overhead_seconds;
        for (const TaskPtr& task : member.job->tasks) {
            times.max_seconds += task->seconds;
            if (task->role == Task::Role::kernel) times.kernels += task->seconds;
        }
    }
    return times;
}

}  // namespace yoke::detail
