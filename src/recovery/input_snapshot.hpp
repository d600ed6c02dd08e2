#pragma once

#include <map>
#include <set>
#include <vector>

#include "issue/scheduler.hpp"
#include "recovery/redo_log.hpp"

namespace yoke::detail {

/// What survives of the inputs of failed work, set aside on the host before any of it is redone.
/// Redoing takes memory, and an eviction frees a buffer and writes over the host's older bytes. It
/// is for a failure handler; see Scheduler::set_failure_handler().
class InputSnapshot {
public:
    /// Thrown when a device's memory cannot be read.
    struct Unreadable {
        std::size_t device = 0;
    };

    InputSnapshot(Scheduler& scheduler, Executor& executor)
        : scheduler_(&scheduler), executor_(&executor) {}

    /// Sets aside what a record needs, but for what lies on devices that are known to be
    /// unreadable.
    void capture(const RedoHistory& history, const RedoRecord& record,
                 const std::set<std::size_t>& unreadable);

    /// Writes what it has of `wanted`, as a captured record's use needed it, and gives that.
    Region restore(const RedoRecord::Use& use, const Region& wanted, std::byte* to) const;

private:
    /// Bytes of an array, in memory that starts with its byte `first`.
    struct Source {
        Region region;
        const std::byte* data = nullptr;
        std::uint64_t first = 0;
    };

    /// A copy of some of one memory's bytes.
    struct MemoryCopy {
        explicit MemoryCopy(Interval span) : bytes(span), block(span.size(), 0) {}

        Interval bytes;
        HostBlock block;
        Region taken;
    };

    [[nodiscard]] Source copy_aside(ArrayState& array, const RedoRecord::InputLocation& location,
                                    const AllocationPtr& buffer, const Region& region);
    void download(std::size_t device, const Allocation& buffer, Interval run, std::byte* to);

    Scheduler* scheduler_;
    Executor* executor_;
    std::map<const RedoRecord::Use*, std::vector<Source>> sources_;
    /// By array and buffer, which is null for the host's memory.
    std::map<std::pair<const ArrayState*, const Allocation*>, MemoryCopy> copies_;
};

}  // namespace yoke::detail
