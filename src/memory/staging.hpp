#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "exec/executor.hpp"
#include "memory/host_pool.hpp"
#include "support/parallel_copy.hpp"

namespace yoke::detail {

/// Pinned slots that ordinary memory passes through, one way, to or from one device. Several host
/// threads fill or empty them while the device transfers others.
///
/// A transfer costs the driver about 50 us whatever its size, so slots must be large. A ring with
/// room for that has two for each thread. A smaller one has a few, which the threads share.
class StagingRing {
public:
    struct Slot {
        std::byte* data;
        Lane* lane;  ///< Where the host's copy runs.
        std::shared_ptr<ParallelCopier> copier;
        TaskPtr last;  ///< The slot is free once this is done.
    };

    /// `size` is one that size_within() gave.
    StagingRing(const std::shared_ptr<Backend>& backend, Executor& executor, std::uint64_t size,
                bool is_for_uploads);

    /// The size of the best ring that takes no more than this. Zero if none would be of use.
    [[nodiscard]] static std::uint64_t size_within(std::uint64_t bytes);

    /// How many host copies run at once.
    [[nodiscard]] static std::size_t threads();

    [[nodiscard]] std::uint64_t slot_size() const { return slot_size_; }

    /// The slot that has gone longest without use.
    [[nodiscard]] Slot& next() { return slots_[turn_++ % slots_.size()]; }

private:
    std::shared_ptr<HostBlock> block_;
    std::uint64_t slot_size_;
    std::vector<Slot> slots_;
    std::size_t turn_ = 0;
};

}  // namespace yoke::detail
