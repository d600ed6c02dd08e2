#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include <yoke/error.hpp>

#include "memory/transfer_manager.hpp"
#include "support/lock.hpp"

namespace yoke::detail {

/// Makes room on devices, by sending what was used least recently back to the host.
/// The runtime's mutex must be held.
class Evictor {
public:
    /// There will be no room before recovery has run.
    struct Blocked : Error {
        Blocked() : Error("work that has failed is keeping the memory that is needed") {}
    };

    Evictor(TransferManager& transfers, Executor& executor, std::size_t devices, const Log& log)
        : transfers_(&transfers), executor_(&executor), log_(&log), leaving_(devices) {}

    /// Afterwards, until the mutex is released, TransferManager::reserve() has room for all the
    /// wants, which may have been narrowed. It is false if that takes a wait and it has no lock to
    /// release. Throws Blocked, or an Error if they could never fit.
    [[nodiscard]] bool make_room(std::size_t device, std::span<BufferRequest> wants, Lock* lock);

    /// Makes room for some bytes of an array, and sends them. Gives their buffer, null where
    /// make_room() throws Blocked, and nothing where it is false.
    [[nodiscard]] std::optional<AllocationPtr> move_in(ArrayState& array, std::size_t device,
                                                       Interval bytes, Tasks& tasks, Lock* lock);

    /// Queues saving what only the buffer holds. Its memory is free once that has ended, and the
    /// caller's copy of the pointer is gone.
    void evict(ArrayState& array, std::size_t device, const AllocationPtr& buffer);

private:
    void clear_way(std::size_t device, std::span<const BufferRequest> wants);
    void evict_others(std::size_t device, std::span<const BufferRequest> wants, Pins* pins);
    bool await_room(std::size_t device, Lock& lock);

    TransferManager* transfers_;
    Executor* executor_;
    const Log* log_;
    std::vector<std::deque<Tasks>> leaving_;  ///< By device: the last users of evicted buffers.
};

}  // namespace yoke::detail
