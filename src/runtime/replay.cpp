#include "runtime/replay.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <yoke/error.hpp>

#include "runtime/filling.hpp"

namespace yoke::detail {
namespace {

constexpr int download_tries = 2;

void copy_on_host(ArrayState& from, ArrayState& to, const Region& region) {
    for (const Interval run : region.runs())
        std::memcpy(to.host->data() + run.begin, from.host->data() + run.begin, run.size());
}

Region sound_on_host(const ArrayState& array, const Region& region) {
    Region sound;
    for (const Directory::Written& part : array.directory.current_by_writer(Place::host, region)) {
        if (!part.writer || !part.writer->failure) sound |= part.region;
    }
    return sound;
}

}  // namespace

bool Replay::is_due(const Deed& deed) const {
    bool is_due = deed.device && lessons_->unreadable.contains(*deed.device);
    for (const std::weak_ptr<Task>& entry : deed.tasks) {
        const TaskPtr task = entry.lock();
        if (task && task->has_stowaways) return false;
        is_due |= task && task->failure;
    }
    return is_due && !lessons_->hopeless.contains(&deed);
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
void Replay::finish(const Tasks& tasks, const Deed* deed) {
    {
        const Unlocked unlocked(*lock_);
        executor_->drain();
    }
    for (const TaskPtr& task : tasks) {
        if (task->is_culprit) throw Setback{.device = task->device, .deed = deed};
    }
    if (std::ranges::any_of(tasks, &Task::failed)) throw Setback{.deed = deed};
}

void Replay::download(std::size_t device, const AllocationPtr& buffer, Interval run,
                      ArrayState& to) {
    for (int tries = 0; tries < download_tries; ++tries) {
        const TaskPtr task =
            mover_->device_task(device,
                                Download{buffer->id(),
                                         {run.begin - buffer->bytes().begin, run.size()},
                                         to.host->data() + run.begin},
                                0);
        task->role = Task::Role::download;
        task->amount = run.size();
        executor_->submit(task);
        const Unlocked unlocked(*lock_);
        executor_->wait(task);
        if (!task->failure) return;
    }
    throw Setback{device, true};
}

/// Makes known as much of what the deed needs as has survived.
void Replay::load(const Deed& deed, const Deed::Use& use) {
    StandIn& stand_in = stand_in_for(use.array);
    ArrayState& to = *stand_in.array;
    Region missing = use.needed - stand_in.known;
    const auto take = [&](const Region& region) {
        to.directory.claim(Place::host, region);
        stand_in.known |= region;
        missing -= region;
    };
    const Region filled = missing & use.filled;
    for (const Interval run : filled.runs()) write_pattern(to.host->data(), run, use.pattern);
    take(filled);

    for (const Deed::Holding& holding : use.holdings) {
        const AllocationPtr buffer = holding.buffer.lock();
        Region intact = holding.region & missing;
        if (intact.empty() || (holding.writer && holding.writer->failure) ||
            (holding.device && (!buffer || lessons_->unreadable.contains(*holding.device))))
            continue;
        intact -= mover_->journal().overwritten(*use.array, buffer.get(), deed.position);
        if (holding.device) {
            for (const Interval run : intact.runs()) download(*holding.device, buffer, run, to);
        } else {
            copy_on_host(*use.array, to, intact);
        }
        take(intact);
    }
}

/// Work that only waited for a failure stays on its device.
std::vector<std::size_t> Replay::devices_for(const Deed& deed) const {
    std::vector<std::size_t> devices = lessons_->devices;
    if (deed.device && !lessons_->culprits.contains(*deed.device))
        std::ranges::stable_partition(devices, [&](std::size_t d) { return d == deed.device; });
    return devices;
}

void Replay::redo(const Deed& deed) {
    bool is_whole = true;
    std::vector<ArrayPtr> arrays;
    for (const Deed::Use& use : deed.uses) {
        load(deed, use);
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
        throw Setback{retry.device, false, &deed};
    }
    finish(retry.tasks, &deed);
    if (!is_whole) return;
    for (const Deed::Use& use : deed.uses) {
        stand_in_for(use.array).known |= use.written;
        stand_in_for(use.array).redone |= use.written;
    }
    redone_[&deed] = std::move(retry.tasks);
    redone_serials_.insert(deed.serial);
}

void Replay::run(std::span<const DeedPtr> deeds) {
    const Journal& journal = mover_->journal();
    const Interval positions = journal.positions();
    for (std::uint64_t position = positions.begin; position <= positions.end; ++position) {
        for (; !deeds.empty() && deeds.front()->position <= position; deeds = deeds.subspan(1)) {
            if (deeds.front()->position == position && is_due(*deeds.front())) redo(*deeds.front());
        }
        if (position == positions.end) break;
        const Journal::Entry& entry = journal.at(position);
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
        mover_->fetch(*stand_in.array, stand_in.redone, fetches);
    }
    finish(fetches, nullptr);
    for (auto& [key, stand_in] : stand_ins_) {
        copy_on_host(*stand_in.array, *stand_in.real, stand_in.redone);
        stand_in.real->directory.claim(Place::host, stand_in.redone);
    }
}

}  // namespace yoke::detail
