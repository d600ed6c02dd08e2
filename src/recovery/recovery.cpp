#include "recovery/recovery.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "recovery/narrowing.hpp"

namespace yoke::detail {
namespace {

/// Each costs a replay on every device, and when all devices are lost, every record is one.
constexpr std::size_t max_abandoned_records = 16;

/// Buffers that have been evicted are kept only by the tasks that failed in them.
void release_holds(const Tasks& failed) {
    for (const TaskPtr& task : failed) task->holds.clear();
}

std::set<TaskPtr> find_redone(const Tasks& failed, const RedoHistory& history,
                              const Replay::Redone& redone) {
    std::map<TaskPtr, bool> is_whole;
    for (const RedoRecordPtr& record : history.records) {
        is_whole.try_emplace(record->task.lock(), record->is_first_of_task).first->second &=
            redone.contains(record.get());
    }
    std::set<TaskPtr> tasks;
    for (const TaskPtr& task : failed) {
        // A copy for a device matters only to the work that would have read it.
        if (task->tag == 0 ? task->replica : is_whole[task]) tasks.insert(task);
    }
    return tasks;
}

/// Of those whose failure stands. However many pieces of a launch fail, it has one.
std::vector<std::shared_ptr<Failure>> failures_to_tell(const Tasks& failed,
                                                       const RedoHistory& history) {
    std::map<std::shared_ptr<Failure>, std::shared_ptr<Failure>> first_of_launch;
    for (const RedoRecordPtr& record : history.records) {
        const TaskPtr task = record->task.lock();
        if (!record->pieces.empty() && task && task->is_origin &&
            task->recovery == Task::RecoveryState::stands)
            first_of_launch[task->failure] = record->pieces.front().job->first_failure();
    }
    std::vector<std::shared_ptr<Failure>> failures;
    for (const TaskPtr& task : failed) {
        if (task->recovery == Task::RecoveryState::redone) continue;
        const auto& first = first_of_launch[task->failure];
        failures.push_back(first ? first : task->failure);
    }
    return failures;
}

}  // namespace

Recovery::Recovery(Scheduler& scheduler, TransferManager& transfers, Launcher& launcher,
                   Health& health, const Log& log)
    : scheduler_(&scheduler),
      transfers_(&transfers),
      executor_(&transfers.executor()),
      launcher_(&launcher),
      health_(&health),
      log_(&log),
      redo_log_(*executor_) {
    transfers.tracker().set_observer(&redo_log_);
    scheduler.set_failure_handler([this] { recover(); });
}

/// Best first.
std::vector<std::size_t> Recovery::usable_devices(const Faults& faults) const {
    const BufferManager& buffers = transfers_->buffers();
    std::vector<std::size_t> devices;
    const auto guard = scheduler_->lock();
    for (std::size_t device = 0; device < buffers.devices(); ++device) {
        if (!health_->is_retired(device)) devices.push_back(device);
    }
    std::ranges::stable_sort(devices, {}, [&](std::size_t device) {
        return std::pair(faults.contains(device), -buffers.backend(device)->driver().traits.peak);
    });
    return devices;
}

/// A device that cannot be read is retired, and what it has just made is due too.
InputSnapshot Recovery::capture(const RedoHistory& history, ReplayExclusions& exclusions,
                                Faults& faults) {
    while (true) {
        try {
            InputSnapshot inputs(*scheduler_, *executor_);
            for (const RedoRecordPtr& record : history.records) {
                if (exclusions.is_due(*record) || record->has_failed())
                    inputs.capture(history, *record, exclusions.unreadable);
            }
            return inputs;
        } catch (const InputSnapshot::Unreadable& lost) {
            std::erase(exclusions.devices, lost.device);
            exclusions.unreadable.insert(lost.device);
            const Fault& fault =
                faults.try_emplace(lost.device, Fault{0, "its memory cannot be read"})
                    .first->second;
            const auto guard = scheduler_->lock();
            health_->retire(lost.device, fault.cause);
        }
    }
}

/// Each failure rules out a device or a record, so this ends.
Replay::Redone Recovery::replay(const RedoHistory& history, const Tasks& failed, Faults& faults) {
    ReplayExclusions exclusions{usable_devices(faults)};
    exclusions.restores_only = !executor_->has_several_devices();
    for (const auto& [device, fault] : faults) exclusions.origins.insert(device);
    const InputSnapshot inputs = capture(history, exclusions, faults);
    release_holds(failed);
    while (true) {
        try {
            Replay replay(*scheduler_, *transfers_, *launcher_, inputs, exclusions);
            replay.run(history);
            replay.commit();
            return replay.redone();
        } catch (const ReplayFailure& failure) {
            const bool was_usable =
                failure.device && std::erase(exclusions.devices, *failure.device) > 0;
            if (exclusions.devices.empty()) {
                for (auto& [device, fault] : faults) fault.is_its_own = false;
                // Work that fails everywhere must not deny the devices to the rest.
                if (was_usable && failure.record != nullptr &&
                    exclusions.abandoned.size() < max_abandoned_records &&
                    exclusions.abandoned.insert(failure.record).second) {
                    exclusions.devices = usable_devices(faults);
                    for (const std::size_t device : exclusions.unreadable)
                        std::erase(exclusions.devices, device);
                }
            }
            if (was_usable) continue;
            if (failure.record == nullptr || !exclusions.abandoned.insert(failure.record).second)
                return {};
        }
    }
}

/// `jobs` have redone the record's pieces.
void Recovery::report(const RedoRecord& record, const std::vector<JobPtr>& jobs) {
    // Somebody may be reading the figures of a job that has no failure.
    const bool has_failed = record.has_failed();
    for (std::size_t p = 0; p < jobs.size(); ++p) {
        Job& job = *record.pieces[p].job;
        for (const TaskPtr& again : jobs[p]->tasks) {
            const std::uint64_t items = again->role == Task::Role::kernel ? again->amount : 0;
            health_->count_redone(again->device, items);
            if (!has_failed) continue;
            if (job.batched && items > 0) {
                job.batched->device = again->device;
                job.batched->is_redone = true;
                continue;
            }
            job.settled.resize(transfers_->buffers().devices());
            tally(*again, job.settled);
            job.settled[again->device].redone += items;
        }
    }
}

void Recovery::recover() {
    const Tasks failed = executor_->take_failed_tasks();
    RedoHistory history = [&] {
        const auto guard = scheduler_->lock();
        return redo_log_.take();
    }();
    Faults faults;
    for (const TaskPtr& task : failed) {
        if (task->is_origin)
            faults.try_emplace(task->device, Fault{task->kernel_id, task->failure->what()});
    }

    Replay::Redone redone;
    try {
        narrow_writes(history);
        RedoHistory wanted = history;
        if (!executor_->has_several_devices()) keep_only_unchanged(wanted);
        redone = replay(wanted, failed, faults);
    } catch (const std::exception& error) {
        (*log_)(LogLevel::error, "failed work cannot be redone: {}", error.what());
        executor_->drain();
        release_holds(failed);
    }
    const std::set<TaskPtr> redone_tasks = find_redone(failed, history, redone);
    (*log_)(LogLevel::warning, "{} of {} failed commands were redone", redone_tasks.size(),
            failed.size());

    const auto guard = scheduler_->lock();
    for (const auto& [record, jobs] : redone) report(*record, jobs);
    for (const TaskPtr& task : failed)
        task->recovery =
            redone_tasks.contains(task) ? Task::RecoveryState::redone : Task::RecoveryState::stands;
    for (const auto& failure : failures_to_tell(failed, history)) executor_->note(failure);
    if (!executor_->has_several_devices()) return;
    // Work that every device fails in is no mark against any.
    const std::vector<DeviceReport> totals = executor_->totals();
    for (const auto& [device, fault] : faults) {
        if (!fault.is_its_own) continue;
        health_->record_failure(device, fault.kernel_id, fault.cause,
                                {std::chrono::steady_clock::now(), totals[device].pieces});
    }
}

}  // namespace yoke::detail
