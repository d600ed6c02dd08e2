#pragma once

#include <deque>
#include <span>
#include <vector>

#include <yoke/error.hpp>

#include "memory/transfer_manager.hpp"
#include "support/wait.hpp"

namespace yoke::detail {

/// Makes room on devices, by sending what was used least recently back to the host. The
/// scheduler's lock must be held.
class Evictor {
public:
    /// There will be no room while a failure is pending.
    struct Blocked : Error {
        Blocked() : Error("work that has failed is keeping the memory that is needed") {}
    };

    Evictor(TransferManager& transfers, const Log& log)
        : transfers_(&transfers),
          buffers_(&transfers.buffers()),
          executor_(&transfers.executor()),
          log_(&log),
          leaving_(buffers_->devices()) {}

    /// Once it gives no wait, and until the lock is released, BufferManager::reserve() has room for
    /// all the requests, which may have been narrowed. Throws Blocked, or an Error if they could
    /// never fit.
    [[nodiscard]] Wait make_room(std::size_t device, std::span<BufferRequest> requests);

    /// Makes room for a request, and makes its bytes current there. It does neither where
    /// make_room() throws Blocked.
    [[nodiscard]] Wait move_in(std::size_t device, BufferRequest request, Tasks& tasks);

    /// Queues saving what only the buffer holds. Its memory is free once that has ended.
    void evict(ArrayState& array, std::size_t device, Allocation& buffer, Tasks& saves);
    /// The same, for each buffer of the array that has some of the bytes.
    void evict_overlapping(ArrayState& array, std::size_t device, Interval bytes);

private:
    void evict(ArrayState& array, std::size_t device, Allocation& buffer);
    void clear_way(std::size_t device, std::span<const BufferRequest> requests);
    [[nodiscard]] Wait end_pins(std::size_t device, std::uint64_t wanted);
    void evict_others(std::size_t device, std::span<const BufferRequest> requests,
                      std::uint64_t wanted);
    [[nodiscard]] Wait await_room(std::size_t device);

    TransferManager* transfers_;
    BufferManager* buffers_;
    Executor* executor_;
    const Log* log_;
    std::vector<std::deque<Tasks>> leaving_;  ///< By device: the last users of evicted buffers.
};

}  // namespace yoke::detail
