#include "recovery/recovery.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace yoke::detail {
namespace {

/// Each costs a replay on every device, and when all devices are lost, every deed is one.
constexpr std::size_t max_hopeless_deeds = 16;

/// Buffers that have been evicted are kept only by the tasks that failed in them.
void release(const Tasks& casualties) {
    for (const TaskPtr& task : casualties) task->holds.clear();
}

bool has_failed(const RedoRecord& deed) {
    return std::ranges::any_of(deed.tasks, [](const std::weak_ptr<Task>& entry) {
        const TaskPtr task = entry.lock();
        return task && task->failure;
    });
}

std::set<TaskPtr> find_healed(const Tasks& casualties, const std::vector<RedoRecordPtr>& deeds,
                              const Replay::Redone& redone) {
    std::map<TaskPtr, bool> is_redone;
    for (const RedoRecordPtr& deed : deeds) {
        for (const std::weak_ptr<Task>& task : deed->tasks)
            is_redone.try_emplace(task.lock(), true).first->second &= redone.contains(deed.get());
    }
    std::set<TaskPtr> healed;
    for (const TaskPtr& task : casualties) {
        // A copy for a device matters only to the work that would have read it.
        if (task->deed == 0 ? task->replica : is_redone[task]) healed.insert(task);
    }
    return healed;
}

/// Of those that were not healed. However many pieces of a launch fail, it has one.
std::vector<std::shared_ptr<Failure>> failures_to_tell(const Tasks& casualties,
                                                       const std::vector<RedoRecordPtr>& deeds) {
    std::map<std::shared_ptr<Failure>, std::shared_ptr<Failure>> stand_ins;
    for (const RedoRecordPtr& deed : deeds) {
        const JobPtr job = deed->job.lock();
        for (const std::weak_ptr<Task>& entry : deed->tasks) {
            const TaskPtr task = entry.lock();
            if (job && task && task->is_culprit && task->fate == Task::RecoveryState::plain)
                stand_ins[task->failure] = job->first_failure();
        }
    }
    std::vector<std::shared_ptr<Failure>> failures;
    for (const TaskPtr& task : casualties) {
        if (task->fate == Task::RecoveryState::healed) continue;
        const auto& stand_in = stand_ins[task->failure];
        failures.push_back(stand_in ? stand_in : task->failure);
    }
    return failures;
}

}  // namespace

Replay::ReplayExclusions Recovery::first_lessons(const Faults& faults) const {
    Replay::ReplayExclusions lessons;
    for (const auto& [device, fault] : faults) lessons.culprits.insert(device);
    for (std::size_t device = 0; device < transfers_->devices(); ++device) {
        if (!health_->is_retired(device)) lessons.devices.push_back(device);
    }
    std::ranges::stable_sort(lessons.devices, {}, [&](std::size_t device) {
        return std::pair(faults.contains(device),
                         -transfers_->backend(device).behaviour().traits.peak);
    });
    return lessons;
}

/// A device that cannot be read is retired, and what it has just made is due too.
InputSnapshot Recovery::rescue(const std::vector<RedoRecordPtr>& deeds,
                               Replay::ReplayExclusions& lessons, Faults& faults, Lock& lock) {
    while (true) {
        try {
            InputSnapshot salvage(*transfers_, *executor_, lock);
            for (const RedoRecordPtr& deed : deeds) {
                if (lessons.is_due(*deed)) salvage.rescue(*deed, lessons.unreadable);
            }
            return salvage;
        } catch (const InputSnapshot::Unreadable& lost) {
            std::erase(lessons.devices, lost.device);
            lessons.unreadable.insert(lost.device);
            const Fault& fault =
                faults.try_emplace(lost.device, Fault{"", "its memory cannot be read"})
                    .first->second;
            health_->retire(lost.device, fault.cause);
        }
    }
}

/// Each setback rules out a device or a deed, so this ends.
Replay::Redone Recovery::replay(const std::vector<RedoRecordPtr>& deeds, const Tasks& casualties,
                                Faults& faults, Lock& lock) {
    Replay::ReplayExclusions lessons = first_lessons(faults);
    const InputSnapshot salvage = rescue(deeds, lessons, faults, lock);
    release(casualties);
    while (true) {
        try {
            Replay replay(*transfers_, *executor_, salvage, lessons, lock);
            replay.run(deeds);
            replay.commit();
            return replay.redone();
        } catch (const Replay::ReplayFailure& setback) {
            const bool was_usable =
                setback.device && std::erase(lessons.devices, *setback.device) > 0;
            if (lessons.devices.empty()) {
                for (auto& [device, fault] : faults) fault.is_its_own = false;
                // A deed that fails everywhere must not deny the devices to the others.
                if (was_usable && setback.deed != nullptr &&
                    lessons.hopeless.size() < max_hopeless_deeds &&
                    lessons.hopeless.insert(setback.deed).second) {
                    lessons.devices = first_lessons(faults).devices;
                    for (const std::size_t device : lessons.unreadable)
                        std::erase(lessons.devices, device);
                }
            }
            if (was_usable) continue;
            if (setback.deed == nullptr || !lessons.hopeless.insert(setback.deed).second) return {};
        }
    }
}

void Recovery::report(const RedoRecord& deed, const Tasks& tasks) {
    // Somebody may be reading the figures of a job that has no failure.
    const JobPtr job = has_failed(deed) ? deed.job.lock() : nullptr;
    if (job) job->settled.resize(transfers_->devices());
    std::size_t stand_in = 0;
    for (const TaskPtr& task : tasks) {
        const std::uint64_t items = task->role == Task::Role::kernel ? task->amount : 0;
        health_->count_redone(task->device, items);
        if (items > 0) stand_in = task->device;
        if (!job) continue;
        tally(*task, job->settled);
        job->settled[task->device].redone += items;
    }
    if (!has_failed(deed)) return;
    for (const std::weak_ptr<Job>& entry : deed.riders) {
        const JobPtr rider = entry.lock();
        if (!rider || !rider->ride) continue;
        rider->ride->device = stand_in;
        rider->ride->is_redone = true;
    }
}

void Recovery::recover(Lock& lock) {
    is_running_ = true;
    scheduler_->pause(lock);
    RedoLog& journal = transfers_->journal();
    journal.set(RedoLog::State::suspended);
    {
        const Unlocked unlocked(lock);
        executor_->drain();
    }
    const Tasks casualties = executor_->take_casualties();
    const std::vector<RedoRecordPtr> deeds = journal.deeds();
    Faults faults;
    for (const TaskPtr& task : casualties) {
        if (task->is_culprit)
            faults.try_emplace(task->device,
                               Fault{std::string(task->kernel), task->failure->what()});
    }

    Replay::Redone redone;
    try {
        redone = replay(deeds, casualties, faults, lock);
    } catch (const std::exception& error) {
        (*log_)(LogLevel::error, "failed work cannot be redone: {}", error.what());
        release(casualties);
    }
    for (const auto& [deed, tasks] : redone) report(*deed, tasks);
    const std::set<TaskPtr> healed = find_healed(casualties, deeds, redone);
    for (const TaskPtr& task : casualties)
        task->fate =
            healed.contains(task) ? Task::RecoveryState::healed : Task::RecoveryState::plain;
    for (const auto& failure : failures_to_tell(casualties, deeds)) executor_->note(failure);
    // Work that every device fails in is no mark against any.
    const std::vector<DeviceReport> totals = executor_->totals();
    for (const auto& [device, fault] : faults) {
        if (!fault.is_its_own) continue;
        health_->record_failure(device, fault.kernel, fault.cause,
                                {std::chrono::steady_clock::now(), totals[device].pieces});
    }
    (*log_)(LogLevel::warning, "{} of {} failed commands were made good", healed.size(),
            casualties.size());

    journal.set(RedoLog::State::on);
    executor_->end_trouble();
    scheduler_->resume();
    is_running_ = false;
    over_.notify_all();
}

}  // namespace yoke::detail
