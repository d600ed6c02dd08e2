#pragma once

#include <deque>

#include "memory/access_tracker.hpp"
#include "recovery/redo_record.hpp"

namespace yoke::detail {

/// A change to some bytes of an array, in one memory.
struct LoggedWrite {
    const ArrayState* array = nullptr;
    Region region;
    /// Whether it gave the bytes new values, as against moving the old ones.
    bool is_original = true;
    /// The memory that it changed: a buffer, null for the host's, or nothing for a fill.
    std::optional<const Allocation*> memory{};
    TaskPtr task{};            ///< Null if it took effect at once.
    std::uint64_t record = 0;  ///< Its serial.
};

/// Records, and every write since the oldest of them. Between them they tell whether the bytes that
/// failed work needed still lie anywhere. All tasks are done.
struct RedoHistory {
    std::vector<RedoRecordPtr> records;  ///< Oldest first.
    std::deque<LoggedWrite> writes;
    std::uint64_t first_position = 0;

    /// What may have been written in some memory since a position.
    [[nodiscard]] Region overwritten(const ArrayState& array, const Allocation* buffer,
                                     std::uint64_t since) const;
};

/// Keeps the history of the work that may yet fail, while the executor defers failures. The
/// scheduler's lock guards it.
class RedoLog final : public AccessObserver {
public:
    explicit RedoLog(const Executor& executor) : executor_(&executor) {}

    void on_submit(const TaskPtr& task, ArrayAccesses accesses, const Computation& computation,
                   bool is_on_record) override;
    void on_claim(const ArrayState& array, const Region& region, const Allocation* buffer) override;
    void on_fill(const ArrayState& array, const Region& region) override;

    /// Leaves it empty.
    [[nodiscard]] RedoHistory take();

private:
    struct Slot {
        std::weak_ptr<RedoRecord> record;
        RedoRecord* while_alive = nullptr;
        std::uint64_t position = 0;
    };

    [[nodiscard]] std::uint64_t next_position() const { return first_position_ + writes_.size(); }
    RedoRecord& open(const TaskPtr& task);
    void extend(const TaskPtr& batch, ArrayAccesses accesses, const Computation& computation);
    void keep_makers(RedoRecord& record);
    void record_move(const TaskPtr& task, const ArrayAccess& access);
    void log(const TaskPtr& task, const ArrayAccess& access);
    void log(LoggedWrite write);
    void trim();

    const Executor* executor_;
    std::deque<Slot> records_;
    std::uint64_t first_serial_ = 1;
    std::deque<LoggedWrite> writes_;
    std::uint64_t first_position_ = 0;
};

}  // namespace yoke::detail
