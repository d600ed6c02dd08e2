#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "memory/transfer_manager.hpp"

namespace yoke::detail {

/// What survives of the inputs of failed work, set aside on the host before any of it is redone.
/// Redoing takes memory, and an eviction frees a buffer and writes over the host's older bytes.
/// The mutex must be held, and no work may be queued or issued.
class InputSnapshot {
public:
    /// Thrown when a device's memory cannot be read.
    struct Unreadable {
        std::size_t device = 0;
    };

    InputSnapshot(TransferManager& transfers, Executor& executor, Lock& lock)
        : transfers_(&transfers), executor_(&executor), lock_(&lock) {}

    /// Sets aside what a deed needs, but for what lies on devices that are known to be unreadable.
    void rescue(const RedoRecord& deed, const std::set<std::size_t>& unreadable);

    /// Writes what it has of `wanted`, as a rescued deed's use needed it, and gives that.
    Region restore(const RedoRecord::Use& use, const Region& wanted, HostStorage& to) const;

private:
    /// Bytes of an array, in memory that starts with its byte `first`.
    struct Source {
        Region region;
        const std::byte* data = nullptr;
        std::uint64_t first = 0;
    };
    /// A copy of some of one memory's bytes.
    struct Snapshot {
        explicit Snapshot(Interval span) : bytes(span), storage(span.size(), 0) {}

        Interval bytes;
        HostStorage storage;
        Region taken;
    };

    [[nodiscard]] Source snapshot(ArrayState& array, const RedoRecord::InputLocation& holding,
                                  const AllocationPtr& buffer, const Region& region);
    void download(std::size_t device, const Allocation& buffer, Interval run, std::byte* to);

    TransferManager* transfers_;
    Executor* executor_;
    Lock* lock_;
    std::map<const RedoRecord::Use*, std::vector<Source>> sources_;
    /// By array and buffer, which is null for the host's memory.
    std::map<std::pair<const ArrayState*, const Allocation*>, Snapshot> snapshots_;
};

/// The part of a region that is current on the host, and that no failure has spoiled.
[[nodiscard]] Region sound_on_host(const ArrayState& array, const Region& region);

}  // namespace yoke::detail
