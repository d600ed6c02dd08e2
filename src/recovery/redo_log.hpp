#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "exec/job.hpp"
#include "memory/array_state.hpp"
#include "support/lock.hpp"

namespace yoke::detail {

/// What a deed is redone with.
struct Retry {
    std::span<const ArrayPtr> arrays;      ///< By use: stand-ins that hold what it needs.
    std::span<const std::size_t> devices;  ///< Those that it may take, best first.
    Lock& lock;
    Tasks tasks{};
    std::optional<std::size_t> device{};  ///< The one that it took.
};

/// Work that has been issued, with all that it takes to do it again. Its tasks keep it alive, so
/// it is forgotten once they have ended well.
struct RedoRecord {
    /// Where some bytes that it needs lay when it was issued.
    struct InputLocation {
        Region region;
        TaskPtr writer;
        std::optional<std::size_t> device;  ///< Or else the host.
        std::weak_ptr<Allocation> buffer;
    };
    struct Use {
        ArrayPtr array;
        Region needed{};
        Region written{};

        // The journal sets these.
        InlineVector<InputLocation, 2> holdings{};
        Region filled{};
        std::vector<std::byte> pattern{};
    };

    std::vector<Use> uses;
    /// Submits the work anew, or is false if none of the devices can take it. A *move* has none, as
    /// it writes just what it reads.
    std::function<bool(Retry&)> redo{};
    std::optional<std::size_t> device{};       ///< Where a kernel ran.
    std::weak_ptr<Job> job{};                  ///< Whose report tells of a redo.
    std::vector<std::weak_ptr<Job>> riders{};  ///< The same, for a deed of many launches.

    // The journal sets these.
    std::uint64_t serial = 0;
    std::uint64_t position = 0;  ///< Of the first entry that came after it.
    InlineVector<std::weak_ptr<Task>, 1> tasks{};
    InlineVector<std::shared_ptr<RedoRecord>, 1> makers{};  ///< Of what a move carries.
};

using RedoRecordPtr = std::shared_ptr<RedoRecord>;

/// The deeds that may yet fail, and every write since the oldest of them. Between them they tell
/// whether the bytes that failed work needed still lie anywhere. The runtime's mutex guards it.
class RedoLog {
public:
    struct Entry {
        const ArrayState* array = nullptr;
        Region region;
        /// Whether it gave the bytes new values, as against moving the old ones.
        bool is_original = true;
        /// The memory that it changed: a buffer, null for the host's, or nothing for a fill.
        std::optional<const Allocation*> memory{};
        TaskPtr task{};  ///< Null if it took effect at once.
        std::uint64_t deed = 0;
    };
    enum class State : std::uint8_t {
        off,
        on,
        suspended  ///< Writes are still entered, but no deed is.
    };

    explicit RedoLog(State state) : state_(state) {}

    [[nodiscard]] bool is_on() const { return state_ == State::on; }
    /// One that is off stays so.
    void set(State state) { state_ = state_ == State::off ? state_ : state; }

    /// Call it once the inputs are on their way, and before the writes are declared.
    [[nodiscard]] RedoRecordPtr open(RedoRecord deed);
    /// Makes the task one of the deed's, which may be null. Call it before declaring its writes.
    static void assign(const RedoRecordPtr& deed, const TaskPtr& task);
    /// Does both for one task, if the journal is on. `make` gives the RedoRecord.
    template <class Make>
    void cover(const TaskPtr& task, Make make) {
        if (is_on()) assign(open(make()), task);
    }

    /// An original that is no task's: the caller writes the bytes, or takes them away.
    void note_claim(const ArrayState& array, const Region& region,
                    const Allocation* buffer = nullptr);
    void note_fill(const ArrayState& array, const Region& region);
    void note_write(const ArrayState& array, const Region& region, const Allocation* buffer,
                    const TaskPtr& task, bool is_original);

    /// Oldest first.
    [[nodiscard]] std::vector<RedoRecordPtr> deeds() const;

    /// The positions that it has entries for.
    [[nodiscard]] Interval positions() const { return {first_, first_ + entries_.size()}; }
    [[nodiscard]] const Entry& at(std::uint64_t position) const {
        return entries_[position - first_];
    }

    /// What may have been written in some memory since a position. All tasks must be done.
    [[nodiscard]] Region overwritten(const ArrayState& array, const Allocation* buffer,
                                     std::uint64_t since) const;

private:
    struct Slot {
        std::weak_ptr<RedoRecord> deed;
        std::uint64_t position = 0;
    };

    void add(Entry entry);
    void trim();
    void find_makers(RedoRecord& move) const;

    State state_;
    std::deque<Slot> deeds_;
    std::uint64_t first_serial_ = 1;
    std::deque<Entry> entries_;
    std::uint64_t first_ = 0;
};

}  // namespace yoke::detail
