#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "exec/task.hpp"
#include "plan/region_map.hpp"

namespace yoke::detail {

/// A memory that an array can have a copy in: the host's, or one device's own.
enum class MemoryId : std::size_t { host };

constexpr MemoryId memory_of(std::size_t device) {
    return MemoryId{device + 1};
}

/// Knows, for each byte of an array in each place, whether it is current there, and which tasks are
/// using it. The order of all work follows from this.
///
/// A current byte is pending until its writer is done; then it is valid, or lost if that failed.
class Directory {
public:
    /// All of it starts valid on the host.
    Directory(std::uint64_t size, std::size_t devices);

    /// The part of the region that is current there, in any of the three states.
    [[nodiscard]] Region current(MemoryId place, const Region& region) const;

    struct Written {
        TaskPtr writer{};  ///< Null if it is known to have ended well.
        Region region{};
    };
    using Parts = InlineVector<Written, 2>;
    /// The same, split by writer, in the order in which those were submitted.
    [[nodiscard]] Parts current_by_writer(MemoryId place, const Region& region) const;

    /// The tasks whose results are in the region, and all that use it.
    [[nodiscard]] Tasks writers(MemoryId place, const Region& region) const;
    [[nodiscard]] Tasks users(MemoryId place, const Region& region) const;

    /// Calls `visitor(const TaskPtr&)` with each task that an access would have to wait for.
    template <class Visitor>
    void visit_conflicts(MemoryId place, const Region& read, const Region& written,
                         Visitor visitor) const {
        const auto visit = [&](const TaskPtr& task) {
            if (task && (!task->done() || task->failure)) visitor(task);
        };
        cells(place).visit(read, [&](Interval, const Cell& cell) { visit(cell.writer); });
        cells(place).visit(written, [&](Interval, const Cell& cell) {
            visit(cell.writer);
            for (const TaskPtr& reader : cell.readers) visit(reader);
        });
    }

    /// Changes whenever a byte gets another writer, or stops being current.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }

    // These three also add to the task what it must wait for. Call them before submitting it.

    void read(MemoryId place, const Region& region, const TaskPtr& task);

    /// The region becomes current there and, unless the task is a replica, nowhere else.
    void write(MemoryId place, const Region& region, const TaskPtr& task);

    /// The task carries the bytes, current or not, to another buffer of the same place.
    void relocate(MemoryId place, Interval bytes, const TaskPtr& task);

    /// The caller writes the region itself, and all of its users in that place are done.
    void claim(MemoryId place, const Region& region);

    /// The region is no longer current anywhere.
    void invalidate(const Region& region);

    /// The place no longer has a buffer for the bytes, so a new one need not wait for the old.
    void forget(MemoryId place, Interval bytes);

    /// Forgets tasks that are done, and replicas that failed.
    void tidy();

    /// Why bytes are current nowhere, if any are: the copy that was to save them failed.
    [[nodiscard]] const std::shared_ptr<Failure>& last_failed_copy() const {
        return last_failed_copy_;
    }

private:
    struct Cell {
        bool current = false;
        TaskPtr writer{};
        Tasks readers{};  ///< Since the writer; only the latest of each lane.

        friend bool operator==(const Cell&, const Cell&) = default;
    };

    RegionMap<Cell>& cells(MemoryId place) { return places_[static_cast<std::size_t>(place)]; }
    [[nodiscard]] const RegionMap<Cell>& cells(MemoryId place) const {
        return places_[static_cast<std::size_t>(place)];
    }

    std::uint64_t size_;
    std::uint64_t revision_ = 0;
    std::vector<RegionMap<Cell>> places_;
    std::shared_ptr<Failure> last_failed_copy_;
};

}  // namespace yoke::detail
