#include "recovery/redo_log.hpp"

#include <algorithm>
#include <utility>

namespace yoke::detail {
namespace {

/// A deed that outlasts so many others, or so many writes, can no longer be redone.
constexpr std::size_t max_entries = 1 << 16;

void find_holdings(RedoRecord::Use& use) {
    if (use.needed.empty()) return;
    const ArrayState& array = *use.array;
    const auto look = [&](MemoryId place, const Region& region, std::optional<std::size_t> device,
                          const AllocationPtr& buffer) {
        for (Directory::Written& part : array.directory.current_by_writer(place, region))
            use.holdings.push_back(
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
    use.filled = use.needed & array.filled;
    if (!use.filled.empty()) use.pattern = array.pattern;
}

}  // namespace

/// A deed goes before any entry that came after it does.
void RedoLog::trim() {
    const auto is_stale = [&](const Slot& slot) {
        return slot.deed.expired() || deeds_.size() > max_entries ||
               positions().end - slot.position > max_entries;
    };
    for (; !deeds_.empty() && is_stale(deeds_.front()); deeds_.pop_front()) ++first_serial_;
    const std::uint64_t wanted = deeds_.empty() ? positions().end : deeds_.front().position;
    for (; first_ < wanted; entries_.pop_front()) ++first_;
}

/// If results cannot be fetched from a device, what made them can then run elsewhere.
void RedoLog::find_makers(RedoRecord& move) const {
    for (const RedoRecord::InputLocation& holding : move.uses.front().holdings) {
        if (!holding.writer || holding.writer->deed < first_serial_) continue;
        RedoRecordPtr maker = deeds_[holding.writer->deed - first_serial_].deed.lock();
        if (maker && maker->redo) move.makers.push_back(std::move(maker));
    }
}

RedoRecordPtr RedoLog::open(RedoRecord deed) {
    trim();
    for (RedoRecord::Use& use : deed.uses) find_holdings(use);
    if (!deed.redo) find_makers(deed);
    deed.serial = first_serial_ + deeds_.size();
    deed.position = positions().end;
    auto kept = std::make_shared<RedoRecord>(std::move(deed));
    deeds_.push_back({kept, kept->position});
    return kept;
}

void RedoLog::assign(const RedoRecordPtr& deed, const TaskPtr& task) {
    if (!deed || std::exchange(task->deed, deed->serial) == deed->serial) return;
    task->manifest = nullptr;
    task->holds.push_back(deed);
    deed->tasks.push_back(task);
}

void RedoLog::add(Entry entry) {
    if (is_on()) trim();
    if (!deeds_.empty() && !entry.region.empty()) entries_.push_back(std::move(entry));
}

void RedoLog::note_claim(const ArrayState& array, const Region& region, const Allocation* buffer) {
    if (state_ != State::off) add({&array, region, true, buffer});
}

void RedoLog::note_fill(const ArrayState& array, const Region& region) {
    if (state_ != State::off) add({&array, region});
}

void RedoLog::note_write(const ArrayState& array, const Region& region, const Allocation* buffer,
                         const TaskPtr& task, bool is_original) {
    if (state_ != State::off) add({&array, region, is_original, buffer, task, task->deed});
}

std::vector<RedoRecordPtr> RedoLog::deeds() const {
    std::vector<RedoRecordPtr> alive;
    if (state_ == State::off) return alive;
    for (const Slot& slot : deeds_) {
        if (RedoRecordPtr deed = slot.deed.lock()) alive.push_back(std::move(deed));
    }
    return alive;
}

Region RedoLog::overwritten(const ArrayState& array, const Allocation* buffer,
                            std::uint64_t since) const {
    Region region;
    for (std::uint64_t position = since; position < positions().end; ++position) {
        const Entry& entry = at(position);
        if (entry.array == &array && entry.memory == buffer &&
            (!entry.task || entry.task->has_run()))
            region |= entry.region;
    }
    return region;
}

}  // namespace yoke::detail
