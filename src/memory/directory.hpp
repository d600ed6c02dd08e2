#pragma once

#include <vector>

#include "exec/task.hpp"
#include "plan/region_map.hpp"

namespace yoke::detail {

/// A memory that an array can have a copy in: the host's, or one device's own.
enum class MemoryId : std::size_t { host };

constexpr MemoryId memory_of(std::size_t device) {
    return MemoryId{device + 1};
}

/// Knows, for each byte of an array in each memory, whether it is current there, and which tasks
/// are using it. The order of all work follows from this.
///
/// A current byte is pending until its writer is done; then it is valid, or lost if that failed. A
/// *filled* byte holds the array's pattern, so any memory can make it without a transfer.
class Directory {
public:
    /// All of it starts valid on the host, or else filled and current nowhere.
    Directory(std::uint64_t size, std::size_t devices, bool is_on_host);

    /// The part of the region that is current there, in any of the three states.
    [[nodiscard]] Region current(MemoryId memory, const Region& region) const {
        return cells(memory).where(region, [](const Cell& cell) { return cell.current; });
    }
    [[nodiscard]] bool is_current(MemoryId memory, const Region& region) const {
        return cells(memory).all_of(region, [](const Cell& cell) { return cell.current; });
    }
    /// The part that is not.
    [[nodiscard]] Region missing(MemoryId memory, const Region& region) const {
        return cells(memory).where(region, [](const Cell& cell) { return !cell.current; });
    }
    [[nodiscard]] Region filled(const Region& region) const {
        return filled_.where(region, [](bool is_filled) { return is_filled; });
    }
    [[nodiscard]] Region unfilled(const Region& region) const {
        return filled_.where(region, [](bool is_filled) { return !is_filled; });
    }
    /// Whether any byte is known to be lost, as of the last tidy().
    [[nodiscard]] bool has_losses() const { return has_losses_; }

    struct Written {
        TaskPtr writer{};  ///< Null if it is known to have ended well.
        Region region{};
    };
    using Parts = InlineVector<Written, 2>;
    /// What is current, split by writer, in the order in which those were submitted.
    [[nodiscard]] Parts current_by_writer(MemoryId memory, const Region& region) const;

    /// The tasks whose results are in the region, and all that use it.
    [[nodiscard]] Tasks writers(MemoryId memory, const Region& region) const;
    [[nodiscard]] Tasks users(MemoryId memory, const Region& region) const;

    /// Calls `visitor(const TaskPtr&)` with each task that an access would have to wait for.
    template <class Visitor>
    void visit_conflicts(MemoryId memory, const Region& read, const Region& written,
                         Visitor visitor) const {
        const auto visit = [&](const TaskPtr& task) {
            if (task && !task->succeeded()) visitor(task);
        };
        cells(memory).visit_values(read, [&](const Cell& cell) { visit(cell.writer); });
        cells(memory).visit_values(written, [&](const Cell& cell) {
            visit(cell.writer);
            for (const TaskPtr& reader : cell.readers) visit(reader);
        });
    }

    /// Whether a batch that is still open is on record for such an access already.
    [[nodiscard]] bool has_on_record(const Task& batch, MemoryId memory, const Region& read,
                                     const Region& written) const;

    // These three also add to the task what it must wait for. Call them before submitting it.
    void read(MemoryId memory, const Region& region, const TaskPtr& task);
    /// The region becomes current there and, unless the task is a replica, nowhere else.
    void write(MemoryId memory, const Region& region, const TaskPtr& task);
    /// The task carries the bytes, current or not, to another buffer of the same memory.
    void relocate(MemoryId memory, Interval bytes, const TaskPtr& task);

    /// The caller writes the region itself, and all of its users in that memory are done.
    void claim(MemoryId memory, const Region& region);
    /// The region is filled, and current nowhere.
    void fill(const Region& region);
    /// Nothing is filled any more. What was must be current somewhere.
    void forget_pattern();
    /// The memory happens to hold what is filled already, and no task uses it.
    void adopt_filled(MemoryId memory);
    /// The memory no longer has a buffer for the bytes, so a new one need not wait for the old.
    void forget(MemoryId memory, Interval bytes);

    /// Forgets tasks that are done, and replicas that failed. Unless Executor::failure_epoch() has
    /// changed, it goes through the array only as often as earlier changes have paid for.
    void tidy(std::uint64_t failure_epoch) {
        if (failure_epoch != failure_epoch_ || changes_ >= changes_between_sweeps_)
            sweep(failure_epoch);
    }

    /// Counts a pass over the whole array towards the next sweep, which may make later ones short.
    void note_pass() {
        for (const RegionMap<Cell>& memory : memories_)
            changes_ += memory.segment_count() / segments_per_change;
    }

    /// Stands for the array's contents, once all that writes them is done. It is not zero, and no
    /// other array or contents have had it.
    [[nodiscard]] std::uint64_t version();

    /// Why bytes are current nowhere, if any are: the copy that was to save them failed.
    [[nodiscard]] const std::shared_ptr<Failure>& last_failed_copy() const {
        return last_failed_copy_;
    }

private:
    /// A sweep costs about as much as changing so many of the parts that it goes through.
    static constexpr std::uint64_t min_changes_between_sweeps = 16;
    /// Looking at so many parts costs about as much as changing one.
    static constexpr std::size_t segments_per_change = 4;

    struct Cell {
        bool current = false;
        TaskPtr writer{};
        Tasks readers{};  ///< Since the writer; only the latest of each lane.

        friend bool operator==(const Cell&, const Cell&) = default;
    };

    RegionMap<Cell>& cells(MemoryId memory) { return memories_[static_cast<std::size_t>(memory)]; }
    [[nodiscard]] const RegionMap<Cell>& cells(MemoryId memory) const {
        return memories_[static_cast<std::size_t>(memory)];
    }
    void invalidate(const Region& region, bool is_filled);
    void sweep(std::uint64_t failure_epoch);

    std::uint64_t size_;
    std::vector<RegionMap<Cell>> memories_;
    RegionMap<bool> filled_;
    std::uint64_t changes_ = 0;  ///< Runs, since the last sweep.
    std::uint64_t changes_between_sweeps_ = min_changes_between_sweeps;
    std::uint64_t failure_epoch_ = 0;
    std::uint64_t version_ = 0;  ///< Zero until it is asked for.
    bool has_losses_ = false;
    std::shared_ptr<Failure> last_failed_copy_;
};

}  // namespace yoke::detail
