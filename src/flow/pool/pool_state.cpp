#include "flow/pool/pool_state.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "support/internals.hpp"

namespace yoke::detail {
namespace {

/// As the executor's: nobody may ever ask, and the earliest tell the most.
constexpr std::size_t max_kept_failures = 64;

std::optional<std::size_t> checked_depth(const PoolOptions& options) {
    if (options.depth == 0) throw ArgumentError("a pool's depth is 0, but must be at least 1");
    return options.depth;
}

}  // namespace

PoolState::PoolState(std::shared_ptr<Core> core, const PoolOptions& options)
    : core_(std::move(core)),
      fetch_(options.fetch),
      placer_(core_->table.traits(), checked_depth(options), options.in_turn),
      watchers_(core_->devices.size()) {}

PoolState::~PoolState() {
    await_all();
}

void PoolState::add(const Devices& devices) {
    std::vector<std::size_t> indices;
    for (const Device& device : devices) {
        const auto found = std::ranges::find(core_->devices, device);
        if (found == core_->devices.end()) {
            throw ArgumentError(
                fmt::format("{} is not a device of the pool's runtime, so the pool cannot have it",
                            device.name()));
        }
        indices.push_back(static_cast<std::size_t>(found - core_->devices.begin()));
    }
    const auto guard = core_->scheduler.lock();
    for (const std::size_t device : indices) placer_.add_slot(device);
    advance(Placer::Reach::horizon);
}

std::vector<std::size_t> PoolState::devices_for(const TaskGroup& group, const BatchTask& first) {
    std::vector<std::size_t> devices;
    const auto guard = core_->scheduler.lock();
    for (std::size_t d = 0; d < core_->devices.size(); ++d) {
        if (group.task().eligible[d] && placer_.has_slot(d)) devices.push_back(d);
    }
    if (devices.empty()) {
        throw ArgumentError(
            fmt::format("no device of the pool can run kernel '{}'{}", first.step.kernel->name,
                        group.jobs().size() > 1 ? " and the rest of its group" : ""));
    }
    group.require_clear();
    return devices;
}

void PoolState::make_groups(const BatchEntry& entry, std::vector<TaskGroupPtr>& groups,
                            std::vector<JobPtr>& jobs) {
    if (entry.tasks.empty()) return groups.push_back(nullptr);
    if (entry.tasks.front().core != core_) {
        throw ArgumentError(fmt::format("kernel '{}' belongs to another runtime than the pool",
                                        entry.tasks.front().step.kernel->name));
    }
    if (entry.placement != Placement::every_device) {
        groups.push_back(std::make_shared<TaskGroup>(
            entry.tasks, entry.placement == Placement::in_order, fetch_));
        (void)devices_for(*groups.back(), entry.tasks.front());
        std::ranges::move(groups.back()->jobs(), std::back_inserter(jobs));
        return;
    }
    for (const BatchTask& task : entry.tasks) {
        const auto all = jobs.emplace_back(std::make_shared<CompositeJob>(
            Report{task.step.kernel->name, "it is a task for every device of a pool", {}}));
        for (const std::size_t device : devices_for(TaskGroup({&task, 1}, false, fetch_), task)) {
            groups.push_back(std::make_shared<TaskGroup>(std::span(&task, 1), false, fetch_));
            groups.back()->bind_to(device);
            all->parts.push_back({groups.back()->jobs().front()});
        }
    }
}

std::vector<Event> PoolState::submit(std::span<const std::shared_ptr<const BatchEntry>> entries) {
    std::vector<TaskGroupPtr> groups;
    std::vector<JobPtr> jobs;
    for (const auto& entry : entries) make_groups(*entry, groups, jobs);
    for (const TaskGroupPtr& group : groups) {
        if (group) group->check(*core_);
        core_->scheduler.throttle();
        const auto guard = core_->scheduler.lock();
        enqueue(group);
        // The watchers do the rest, so that the caller gets ahead and the placer sees what is to
        // come.
        advance(Placer::Reach::enough);
    }
    std::vector<Event> events;
    events.reserve(jobs.size());
    for (JobPtr& job : jobs) events.push_back(Internals::event(core_, std::move(job)));
    return events;
}

void PoolState::enqueue(const TaskGroupPtr& group) {
    if (!group) {
        phases_.emplace_back();
        return;
    }
    group->hold(*core_);
    const std::lock_guard progress(progress_mutex_);
    unfinished_.insert(++serial_);
    phases_.back().emplace_back(serial_, group);
    if (phases_.size() == 1) placer_.expect(group->task());
}

/// Lets go of all the groups that can be placed now.
void PoolState::advance(Placer::Reach reach) {
    while (true) {
        while (phases_.front().empty()) {
            if (phases_.size() == 1 || running_ > 0) return;
            phases_.pop_front();
            for (const auto& [serial, group] : phases_.front()) placer_.expect(group->task());
        }
        const auto [serial, group] = phases_.front().front();
        const auto device = placer_.place(group->task(), group->residency(*core_), reach);
        if (!device) return;
        phases_.front().pop_front();
        ++running_;
        group->release(*core_, *device);
        watchers_[*device].worker.post(
            [this, serial = serial, group = group, device = *device, start = Clock::now()] {
                watch(serial, *group, device, start);
            });
    }
}

void PoolState::watch(std::uint64_t serial, const TaskGroup& group, std::size_t device,
                      Clock::time_point start) {
    const TaskGroup::Times times = group.await(*core_);
    // The host's clock sees how far tasks overlap, and the device's leaves compilation out.
    const Clock::time_point end = Clock::now();
    const std::chrono::duration<double> seconds =
        end - std::max(start, std::exchange(watchers_[device].last_end, end));

    const auto guard = core_->scheduler.lock();
    placer_.finish(group.task(), device, std::min(seconds.count(), times.max_seconds),
                   times.kernels);
    --running_;
    advance(Placer::Reach::horizon);

    const std::lock_guard progress(progress_mutex_);
    for (const JobPtr& job : group.jobs()) {
        auto failure = job->first_failure();
        if (!failure) continue;
        std::erase_if(failures_, std::mem_fn(&Failure::raised));
        if (failures_.size() < max_kept_failures) failures_.push_back(std::move(failure));
    }
    unfinished_.erase(serial);
    // Waking a waiter for each group would take a core from a CPU device.
    if (unfinished_.empty() || (!awaited_.empty() && *unfinished_.begin() > *awaited_.begin()))
        finished_.notify_all();
}

void PoolState::await_earlier() {
    std::unique_lock lock(progress_mutex_);
    const auto last = awaited_.insert(serial_);
    finished_.wait(lock, [&] { return unfinished_.empty() || *unfinished_.begin() > *last; });
    awaited_.erase(last);
}

/// Callbacks may queue more.
void PoolState::await_all() {
    for (bool had_callbacks = true; had_callbacks;) {
        await_earlier();
        had_callbacks = core_->notifier.drain();
    }
}

void PoolState::wait() {
    await_all();
    const std::lock_guard progress(progress_mutex_);
    for (const auto& failure : failures_) {
        if (!failure->raised()) failure->raise();
    }
}

}  // namespace yoke::detail
