#include "recovery/input_snapshot.hpp"

#include <cstring>

#include "memory/filling.hpp"

namespace yoke::detail {
namespace {

constexpr int download_tries = 2;

}  // namespace

Region sound_on_host(const ArrayState& array, const Region& region) {
    Region sound;
    for (const Directory::Written& part :
         array.directory.current_by_writer(MemoryId::host, region)) {
        if (!part.writer || !part.writer->failure) sound |= part.region;
    }
    return sound;
}

void InputSnapshot::download(std::size_t device, const Allocation& buffer, Interval run,
                             std::byte* to) {
    for (int tries = 0; tries < download_tries; ++tries) {
        const TaskPtr task = transfers_->device_task(
            device, Download{buffer.id(), {run.begin - buffer.bytes().begin, run.size()}, to}, 0);
        task->role = Task::Role::download;
        task->amount = run.size();
        executor_->submit(task);
        const Unlocked unlocked(*lock_);
        executor_->wait(task);
        if (!task->failure) return;
    }
    throw Unreadable{device};
}

InputSnapshot::Source InputSnapshot::snapshot(ArrayState& array,
                                              const RedoRecord::InputLocation& holding,
                                              const AllocationPtr& buffer, const Region& region) {
    if (region.empty()) return {};
    Snapshot& copy =
        snapshots_.try_emplace({&array, buffer.get()}, buffer ? buffer->bytes() : array.all())
            .first->second;
    const Region fresh = region - copy.taken;
    for (const Interval run : fresh.runs()) {
        std::byte* const to = copy.storage.data() + (run.begin - copy.bytes.begin);
        if (holding.device) {
            download(*holding.device, *buffer, run, to);
        } else {
            std::memcpy(to, array.host->data() + run.begin, run.size());
        }
    }
    copy.taken |= fresh;
    return {region, copy.storage.data(), copy.bytes.begin};
}

void InputSnapshot::rescue(const RedoRecord& deed, const std::set<std::size_t>& unreadable) {
    for (const RedoRecord::Use& use : deed.uses) {
        ArrayState& array = *use.array;
        std::vector<Source>& sources = sources_[&use];
        Region missing = use.needed - use.filled;
        for (const RedoRecord::InputLocation& holding : use.holdings) {
            const AllocationPtr buffer = holding.buffer.lock();
            Region intact = holding.region & missing;
            if (intact.empty() || (holding.writer && holding.writer->failure) ||
                (holding.device && (!buffer || unreadable.contains(*holding.device))))
                continue;
            intact -= transfers_->journal().overwritten(array, buffer.get(), deed.position);
            missing -= intact;
            // No eviction writes where the host is up to date.
            const Region safe = buffer ? Region() : sound_on_host(array, intact);
            if (!safe.empty()) sources.push_back({safe, array.host->data()});
            sources.push_back(snapshot(array, holding, buffer, intact - safe));
        }
    }
}

Region InputSnapshot::restore(const RedoRecord::Use& use, const Region& wanted,
                              HostStorage& to) const {
    Region restored = wanted & use.filled;
    for (const Interval run : restored.runs()) write_pattern(to.data(), run, use.pattern);
    for (const Source& source : sources_.at(&use)) {
        const Region part = source.region & wanted;
        for (const Interval run : part.runs())
            std::memcpy(to.data() + run.begin, source.data + (run.begin - source.first),
                        run.size());
        restored |= part;
    }
    return restored;
}

}  // namespace yoke::detail
