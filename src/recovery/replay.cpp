#include "recovery/replay.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

void copy_on_host(ArrayState& from, ArrayState& to, const Region& region) {
    for (const Interval run : region.runs())
        std::memcpy(to.host->data() + run.begin, from.host->data() + run.begin, run.size());
}

}  // namespace

bool Replay::ReplayExclusions::is_due(const RedoRecord& deed) const {
    bool is_due = deed.device && unreadable.contains(*deed.device);
    for (const std::weak_ptr<Task>& entry : deed.tasks) {
        const TaskPtr task = entry.lock();
        if (task && task->has_stowaways) return false;
        is_due |= task && task->failure;
    }
    return is_due && !hopeless.contains(&deed);
}

Replay::StandIn& Replay::stand_in_for(const ArrayPtr& array) {
    StandIn& stand_in = stand_ins_[array.get()];
    if (stand_in.array) return stand_in;
    stand_in = {array,
                std::make_shared<ArrayState>(array->type, array->size, array->devices.size())};
    stand_in.array->filled = {};
    stand_in.array->zero_copy = array->zero_copy;
    return stand_in;
}

/// Evictions are awaited too, so that all memory is at rest.
void Replay::finish(const Tasks& tasks, const RedoRecord* deed) {
    {
        const Unlocked unlocked(*lock_);
        executor_->drain();
    }
    for (const TaskPtr& task : tasks) {
        if (task->is_culprit) throw ReplayFailure{.device = task->device, .deed = deed};
    }
    if (std::ranges::any_of(tasks, &Task::failed)) throw ReplayFailure{.deed = deed};
}

/// Makes known as much of what a deed needs as has survived.
void Replay::load(const RedoRecord::Use& use) {
    StandIn& stand_in = stand_in_for(use.array);
    const Region restored =
        salvage_->restore(use, use.needed - stand_in.known, *stand_in.array->host);
    stand_in.array->directory.claim(MemoryId::host, restored);
    stand_in.known |= restored;
}

/// Work that only waited for a failure stays on its device.
std::vector<std::size_t> Replay::devices_for(const RedoRecord& deed) const {
    std::vector<std::size_t> devices = lessons_->devices;
    if (deed.device && !lessons_->culprits.contains(*deed.device))
        std::ranges::stable_partition(devices, [&](std::size_t d) { return d == deed.device; });
    return devices;
}

void Replay::redo(const RedoRecord& deed) {
    bool is_whole = true;
    std::vector<ArrayPtr> arrays;
    for (const RedoRecord::Use& use : deed.uses) {
        load(use);
        StandIn& stand_in = stand_in_for(use.array);
        is_whole = is_whole && (use.needed - stand_in.known).empty();
        if (!deed.redo) stand_in.redone |= use.written & stand_in.known;
        stand_in.array->directory.tidy();
        arrays.push_back(stand_in.array);
    }
    if (!is_whole) return;

    const std::vector<std::size_t> devices = devices_for(deed);
    Retry retry{arrays, devices, *lock_};
    try {
        is_whole = !deed.redo || deed.redo(retry);
    } catch (const Error&) {
        finish({}, nullptr);
        throw ReplayFailure{retry.device, &deed};
    }
    finish(retry.tasks, &deed);
    if (!is_whole) return;
    for (const RedoRecord::Use& use : deed.uses) {
        stand_in_for(use.array).known |= use.written;
        stand_in_for(use.array).redone |= use.written;
    }
    redone_[&deed] = std::move(retry.tasks);
    redone_serials_.insert(deed.serial);
}

void Replay::run(std::span<const RedoRecordPtr> deeds) {
    const RedoLog& journal = transfers_->journal();
    const Interval positions = journal.positions();
    for (std::uint64_t position = positions.begin; position <= positions.end; ++position) {
        for (; !deeds.empty() && deeds.front()->position <= position; deeds = deeds.subspan(1)) {
            if (deeds.front()->position == position && lessons_->is_due(*deeds.front()))
                redo(*deeds.front());
        }
        if (position == positions.end) break;
        const RedoLog::Entry& entry = journal.at(position);
        const auto found = stand_ins_.find(entry.array);
        if (found == stand_ins_.end() || !entry.is_original || redone_serials_.contains(entry.deed))
            continue;
        found->second.known -= entry.region;
        found->second.redone -= entry.region;
    }
}

void Replay::commit() {
    Tasks fetches;
    for (auto& [key, stand_in] : stand_ins_) {
        // Somebody may be looking at those.
        stand_in.redone -= sound_on_host(*stand_in.real, stand_in.redone);
        stand_in.array->directory.tidy();
        transfers_->fetch(*stand_in.array, stand_in.redone, fetches);
    }
    finish(fetches, nullptr);
    for (auto& [key, stand_in] : stand_ins_) {
        copy_on_host(*stand_in.array, *stand_in.real, stand_in.redone);
        stand_in.real->directory.claim(MemoryId::host, stand_in.redone);
    }
}

}  // namespace yoke::detail
