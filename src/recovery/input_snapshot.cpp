#include "recovery/input_snapshot.hpp"

#include <cstring>

#include "issue/host_access.hpp"
#include "memory/fill_tasks.hpp"

namespace yoke::detail {
namespace {

constexpr int download_tries = 2;

}  // namespace

void InputSnapshot::download(std::size_t device, const Allocation& buffer, Interval run,
                             std::byte* to) {
    for (int tries = 0; tries < download_tries; ++tries) {
        const TaskPtr task = executor_->device_task(
            device, 0, Download{buffer.id(), {buffer.offset_of(run.begin), run.size()}, to});
        task->role = Task::Role::download;
        task->amount = run.size();
        {
            const auto guard = scheduler_->lock();
            executor_->submit(task);
        }
        executor_->wait(task);
        if (!task->failure) return;
    }
    throw Unreadable{device};
}

InputSnapshot::Source InputSnapshot::copy_aside(ArrayState& array,
                                                const RedoRecord::InputLocation& location,
                                                const AllocationPtr& buffer, const Region& region) {
    if (region.empty()) return {};
    MemoryCopy& copy =
        copies_.try_emplace({&array, buffer.get()}, buffer ? buffer->bytes() : array.all())
            .first->second;
    std::byte* const data = copy.block.memory().data();
    const Region fresh = region - copy.taken;
    for (const Interval run : fresh.runs()) {
        std::byte* const to = data + (run.begin - copy.bytes.begin);
        if (location.device) {
            download(*location.device, *buffer, run, to);
        } else {
            std::memcpy(to, array.host_data() + run.begin, run.size());
        }
    }
    copy.taken |= fresh;
    return {region, data, copy.bytes.begin};
}

void InputSnapshot::capture(const RedoHistory& history, const RedoRecord& record,
                            const std::set<std::size_t>& unreadable) {
    for (const RedoRecord::Use& use : record.uses) {
        ArrayState& array = *use.array;
        std::vector<Source>& sources = sources_[&use];
        Region missing = use.needed - use.filled;
        for (const RedoRecord::InputLocation& location : use.locations) {
            const AllocationPtr buffer = location.buffer.lock();
            Region intact = location.region & missing;
            if (intact.empty() || (location.writer && location.writer->failure) ||
                (location.device && (!buffer || unreadable.contains(*location.device))))
                continue;
            intact -= history.overwritten(array, buffer.get(), record.position);
            missing -= intact;
            // No eviction writes where the host is up to date.
            const Region safe = buffer ? Region() : sound_on_host(*scheduler_, array, intact);
            if (!safe.empty()) sources.push_back({safe, array.host_data()});
            sources.push_back(copy_aside(array, location, buffer, intact - safe));
        }
    }
}

Region InputSnapshot::restore(const RedoRecord::Use& use, const Region& wanted,
                              std::byte* to) const {
    Region restored = wanted & use.filled;
    for (const Interval run : restored.runs()) write_pattern(to, run, use.pattern);
    for (const Source& source : sources_.at(&use)) {
        const Region part = source.region & wanted;
        for (const Interval run : part.runs())
            std::memcpy(to + run.begin, source.data + (run.begin - source.first), run.size());
        restored |= part;
    }
    return restored;
}

}  // namespace yoke::detail
