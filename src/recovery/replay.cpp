#include "recovery/replay.hpp"

#include <algorithm>
#include <cstring>

#include "issue/host_access.hpp"

namespace yoke::detail {

bool ReplayExclusions::is_due(const RedoRecord& record) const {
    if (restores_only)
        return record.has_failed() && record.is_a_move() && !record.task.lock()->is_origin;
    return (record.has_failed() ||
            (!record.pieces.empty() && unreadable.contains(record.device))) &&
           !abandoned.contains(&record);
}

Replay::Scratch& Replay::scratch_for(const ArrayPtr& array) {
    Scratch& scratch = scratches_[array.get()];
    if (scratch.array) return scratch;
    const auto guard = scheduler_->lock();
    scratch = {array, array->make_alike(array->size)};
    return scratch;
}

/// Evictions are awaited too, so that all memory is at rest.
void Replay::finish(const Tasks& tasks, const RedoRecord* record) {
    transfers_->executor().drain();
    for (const TaskPtr& task : tasks) {
        if (task->is_origin) throw ReplayFailure{.device = task->device, .record = record};
    }
    if (std::ranges::any_of(tasks, &Task::failed)) throw ReplayFailure{.record = record};
}

/// Makes known as much of what a record needs as has survived. What it leaves unchanged is then as
/// good as redone.
void Replay::load(const RedoRecord::Use& use) {
    if (use.needed.empty() && use.unchanged.empty()) return;
    Scratch& scratch = scratch_for(use.array);
    const Region restored =
        inputs_->restore(use, use.needed - scratch.known, scratch.array->host_data());
    scratch.array->directory.claim(MemoryId::host, restored);
    scratch.known |= restored;
    scratch.redone |= use.unchanged & scratch.known;
}

/// Work that only waited for a failure stays on its device.
std::vector<std::size_t> Replay::devices_for(const RedoRecord& record) const {
    std::vector<std::size_t> devices = exclusions_->devices;
    if (!exclusions_->origins.contains(record.device))
        std::ranges::stable_partition(devices, [&](std::size_t d) { return d == record.device; });
    return devices;
}

/// Null if an input is lost, or no device can take it. It goes by the launch's analysis, even if
/// the launch itself had none, so that it needs no more than it must.
JobPtr Replay::redo_piece(const RedoRecord& record, const RedoRecord::LaunchPiece& piece) {
    LaunchOnArrays again;
    for (const std::uint32_t use : piece.uses)
        again.arrays.push_back(scratch_for(record.uses[use].array).array);
    again.launch = launcher_->confine(launch_of(*piece.job), again.arrays, devices_for(record));
    if (!again.launch) return nullptr;
    for (std::size_t u = 0; u < piece.uses.size(); ++u) {
        const auto [needed, written] =
            again.launch->regions(again.launch->analysis.get(), u, piece.ids);
        Scratch& scratch = scratch_for(record.uses[piece.uses[u]].array);
        if (!scratch.known.contains(needed)) return nullptr;
        // If it goes no further, the record's own writes make this unknown again.
        scratch.known |= written;
    }
    const std::vector<bool>& eligible = again.launch->devices->eligible;
    const auto device = static_cast<std::size_t>(std::find(eligible.begin(), eligible.end(), true) -
                                                 eligible.begin());
    try {
        return launcher_->issue_directly(again, device, piece.ids);
    } catch (const Error&) {
        finish({}, nullptr);
        throw ReplayFailure{device, &record};
    }
}

/// False if an input is lost.
bool Replay::redo_other_work(const RedoRecord& record) {
    bool has_inputs = true;
    std::vector<ArrayPtr> arrays;
    for (const RedoRecord::Use& use : record.uses) {
        Scratch& scratch = scratch_for(use.array);
        has_inputs = has_inputs && scratch.known.contains(use.needed);
        if (record.is_a_move()) scratch.redone |= use.written & scratch.known;
        arrays.push_back(scratch.array);
    }
    if (!has_inputs || record.is_a_move()) return has_inputs;
    Tasks tasks;
    try {
        const auto guard = scheduler_->lock();
        for (const ArrayPtr& array : arrays) transfers_->tracker().tidy(*array);
        record.reissue(arrays, tasks);
    } catch (const Error&) {
        finish({}, nullptr);
        throw ReplayFailure{.record = &record};
    }
    finish(tasks, &record);
    for (const RedoRecord::Use& use : record.uses) scratch_for(use.array).known |= use.written;
    return true;
}

void Replay::redo(const RedoRecord& record) {
    if (record.pieces.empty() && !redo_other_work(record)) return;
    std::vector<JobPtr> jobs;
    Tasks tasks;
    for (const RedoRecord::LaunchPiece& piece : record.pieces) {
        JobPtr job = redo_piece(record, piece);
        if (!job) break;
        std::ranges::copy(job->tasks, std::back_inserter(tasks));
        jobs.push_back(std::move(job));
    }
    finish(tasks, &record);
    if (jobs.size() < record.pieces.size()) return;

    bool is_complete = true;
    for (const RedoRecord::Use& use : record.uses) {
        Scratch& scratch = scratch_for(use.array);
        scratch.redone |= use.written & scratch.known;
        is_complete = is_complete && scratch.known.contains(use.written | use.unchanged);
    }
    replayed_serials_.insert(record.serial);
    if (is_complete) redone_[&record] = std::move(jobs);
}

void Replay::run(const RedoHistory& history) {
    auto record = history.records.begin();
    const auto redo_those_before = [&](std::uint64_t position) {
        for (; record != history.records.end() && (*record)->position <= position; ++record) {
            const bool is_due = exclusions_->is_due(**record);
            if (!is_due && !(*record)->has_failed()) continue;
            for (const RedoRecord::Use& use : (*record)->uses) load(use);
            if (is_due) redo(**record);
        }
    };
    std::uint64_t position = history.first_position;
    for (const LoggedWrite& write : history.writes) {
        redo_those_before(position++);
        const auto found = scratches_.find(write.array);
        if (found == scratches_.end() || !write.is_original ||
            replayed_serials_.contains(write.record))
            continue;
        found->second.known -= write.region;
        found->second.redone -= write.region;
    }
    redo_those_before(position);
}

void Replay::commit() {
    Tasks fetches;
    for (auto& [key, scratch] : scratches_) {
        // Somebody may be looking at those.
        scratch.changed =
            scratch.redone - sound_on_host(*scheduler_, *scratch.real, scratch.redone);
        const auto guard = scheduler_->lock();
        transfers_->tracker().tidy(*scratch.array);
        transfers_->make_current_on_host(*scratch.array, scratch.changed, fetches);
        if (!scratch.changed.empty()) (void)scratch.real->host_data();
    }
    finish(fetches, nullptr);
    for (auto& [key, scratch] : scratches_) {
        for (const Interval run : scratch.changed.runs()) {
            std::memcpy(scratch.real->host_data() + run.begin,
                        scratch.array->host_data() + run.begin, run.size());
        }
        const auto guard = scheduler_->lock();
        // Where the host was right already, a device may still have what a failed move left.
        scratch.real->directory.claim(MemoryId::host, scratch.redone);
    }
}

}  // namespace yoke::detail
