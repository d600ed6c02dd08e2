#include "recovery/redo_log.hpp"

#include "support/recycling.hpp"

#include <algorithm>
#include <utility>

namespace yoke::detail {
namespace {

/// A record that outlasts so many others, or so many writes, can no longer be redone.
constexpr std::size_t max_entries = 1 << 16;

void locate_inputs(RedoRecord::Use& use) {
    if (use.needed.empty()) return;
    const ArrayState& array = *use.array;
    const auto look = [&](MemoryId memory, const Region& region, std::optional<std::size_t> device,
                          const AllocationPtr& buffer) {
        for (Directory::Written& part : array.directory.current_by_writer(memory, region))
            use.locations.push_back(
                {std::move(part.region), std::move(part.writer), device, buffer});
    };
    look(MemoryId::host, use.needed, std::nullopt, nullptr);
    const Interval hull = use.needed.hull();
    for (std::size_t device = 0; device < array.devices.size(); ++device) {
        for (const AllocationPtr& buffer : array.devices[device].allocations) {
            if (buffer->bytes().overlaps(hull))
                look(memory_of(device), use.needed & buffer->bytes(), device, buffer);
        }
    }
    use.filled = array.directory.filled(use.needed);
    if (!use.filled.empty()) use.pattern = array.pattern;
}

/// The writes of a task that fails before it is submitted make the devices' copies stale, and an
/// eviction would then just drop them.
void hold_inputs(Task& task, const RedoRecord& record) {
    for (const RedoRecord::Use& use : record.uses) {
        for (const RedoRecord::InputLocation& location : use.locations) {
            if (const AllocationPtr buffer = location.buffer.lock()) task.hold(buffer);
        }
    }
}

}  // namespace

Region RedoHistory::overwritten(const ArrayState& array, const Allocation* buffer,
                                std::uint64_t since) const {
    Region region;
    for (std::size_t i = since - first_position; i < writes.size(); ++i) {
        const LoggedWrite& write = writes[i];
        if (write.array == &array && write.memory == buffer &&
            (!write.task || write.task->has_run()))
            region |= write.region;
    }
    return region;
}

/// A record goes before any write that came after it does.
void RedoLog::trim() {
    const auto is_stale = [&](const Slot& slot) {
        return slot.record.expired() || records_.size() > max_entries ||
               next_position() - slot.position > max_entries;
    };
    for (; !records_.empty() && is_stale(records_.front()); records_.pop_front()) ++first_serial_;
    const std::uint64_t wanted = records_.empty() ? next_position() : records_.front().position;
    for (; first_position_ < wanted; writes_.pop_front()) ++first_position_;
}

RedoRecord& RedoLog::open(const TaskPtr& task) {
    trim();
    auto record = make_recycled<RedoRecord>();
    record->task = task;
    record->device = task->device;
    record->serial = first_serial_ + records_.size();
    record->position = next_position();
    record->is_first_of_task = std::exchange(task->tag, record->serial) == 0;
    records_.push_back({record, record.get(), record->position});
    task->holds.push_back(std::move(record));
    return *records_.back().while_alive;
}

void RedoLog::log(LoggedWrite write) {
    if (!executor_->defers_failures() || write.region.empty()) return;
    trim();
    if (!records_.empty()) writes_.push_back(std::move(write));
}

void RedoLog::log(const TaskPtr& task, const ArrayAccess& access) {
    if (access.written.empty() || access.relocates) return;
    log({access.array, access.written, !task->replica,
         access.memory == MemoryId::host ? nullptr : access.buffer, task, task->tag});
}

void RedoLog::record_move(const TaskPtr& task, const ArrayAccess& access) {
    RedoRecord& record = open(task);
    const Region& moved = access.relocates ? access.read : access.written;
    locate_inputs(
        record.uses.emplace_back(RedoRecord::Use{access.array->shared_from_this(), moved, moved}));
    keep_makers(record);
}

/// If results cannot be fetched from a device, what made them can then run elsewhere.
void RedoLog::keep_makers(RedoRecord& record) {
    for (const RedoRecord::InputLocation& location : record.uses.front().locations) {
        if (!location.writer || location.writer->tag < first_serial_) continue;
        RedoRecordPtr maker = records_[location.writer->tag - first_serial_].record.lock();
        if (maker && !maker->is_a_move()) record.makers.push_back(std::move(maker));
    }
}

/// The batch cannot end meanwhile, so its latest record is alive.
void RedoLog::extend(const TaskPtr& batch, ArrayAccesses accesses, const Computation& computation) {
    if (batch->tag < first_serial_) return;
    RedoRecord& record = *records_[batch->tag - first_serial_].while_alive;
    RedoRecord::LaunchPiece& piece = record.pieces.emplace_back();
    piece.job = *computation.launch;
    piece.ids = computation.ids;
    for (const ArrayAccess& access : accesses) {
        auto use = std::ranges::find(record.uses, access.array,
                                     [](const RedoRecord::Use& each) { return each.array.get(); });
        if (use == record.uses.end())
            use = record.uses.insert(use, {access.array->shared_from_this()});
        piece.uses.push_back(static_cast<std::uint32_t>(use - record.uses.begin()));
        if (use->written.contains(access.written)) continue;
        use->written |= access.written;
        log(batch, access);
    }
}

void RedoLog::on_submit(const TaskPtr& task, ArrayAccesses accesses, const Computation& computation,
                        bool is_on_record) {
    if (!executor_->defers_failures()) return;
    if (is_on_record) return extend(task, accesses, computation);
    if (computation.launch != nullptr || computation.reissue) {
        RedoRecord& record = open(task);
        for (const ArrayAccess& access : accesses) {
            locate_inputs(record.uses.emplace_back(
                RedoRecord::Use{access.array->shared_from_this(), access.read, access.written}));
        }
        record.reissue = computation.reissue;
        if (task->role == Task::Role::download) keep_makers(record);
        if (computation.launch != nullptr) {
            RedoRecord::LaunchPiece& piece = record.pieces.emplace_back();
            piece.job = *computation.launch;
            piece.ids = computation.ids;
            for (std::uint32_t u = 0; u < accesses.size(); ++u) piece.uses.push_back(u);
        }
        if (task->serial == 0 && task->failure) hold_inputs(*task, record);
    }
    for (const ArrayAccess& access : accesses) {
        // A copy for a device matters only to the work that would have read it.
        const bool is_for_host = task->replica && access.memory == MemoryId::host;
        if (access.relocates || (is_for_host && !access.written.empty())) record_move(task, access);
        log(task, access);
    }
}

void RedoLog::on_claim(const ArrayState& array, const Region& region, const Allocation* buffer) {
    log({&array, region, true, buffer});
}

void RedoLog::on_fill(const ArrayState& array, const Region& region) {
    log({&array, region});
}

RedoHistory RedoLog::take() {
    RedoHistory history{{}, std::exchange(writes_, {}), first_position_};
    for (const Slot& slot : records_) {
        if (RedoRecordPtr record = slot.record.lock()) history.records.push_back(std::move(record));
    }
    first_position_ += history.writes.size();
    first_serial_ += std::exchange(records_, {}).size();
    return history;
}

}  // namespace yoke::detail
