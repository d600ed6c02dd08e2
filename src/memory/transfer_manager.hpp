#pragma once

#include <array>
#include <memory>
#include <vector>

#include "memory/buffer_manager.hpp"
#include "memory/staging.hpp"

namespace yoke::detail {

/// A smaller transfer is over before a second queue, or a pin, could help it.
inline constexpr std::uint64_t min_large_transfer = std::uint64_t{256} << 10;

/// Moves arrays' bytes to where they are needed. It only submits tasks, each of which it adds to
/// `tasks`. The scheduler's lock must be held.
class TransferManager {
public:
    enum Direction : std::uint8_t { up, down };

    /// An array's bytes, on their way between the host and a buffer.
    struct Transfer {
        ArrayState& array;
        std::size_t device;
        Allocation& buffer;
        Direction direction;

        /// Where they come from, and where they go.
        [[nodiscard]] ArrayAccess source(Region bytes) const;
        [[nodiscard]] ArrayAccess target(Region bytes) const;
    };

    TransferManager(Executor& executor, AccessTracker& tracker, BufferManager& buffers,
                    ParallelCopier& copier, const Log& log)
        : executor_(&executor),
          tracker_(&tracker),
          buffers_(&buffers),
          copier_(&copier),
          log_(&log),
          rings_(buffers.devices()) {}

    // What it works with, for the functions that are built on it.
    [[nodiscard]] Executor& executor() const { return *executor_; }
    [[nodiscard]] AccessTracker& tracker() const { return *tracker_; }
    [[nodiscard]] BufferManager& buffers() const { return *buffers_; }
    [[nodiscard]] ParallelCopier& copier() const { return *copier_; }

    /// Gives the bytes that have to move for it.
    std::uint64_t make_current_on_host(ArrayState& array, const Region& region, Tasks& tasks);
    /// The same, in a device's buffer.
    std::uint64_t make_current_on_device(ArrayState& array, std::size_t device, Allocation& buffer,
                                         const Region& region, Tasks& tasks);
    /// Does ahead of time what that would begin with: brings to the host what must pass it.
    void gather(ArrayState& array, std::size_t device, const Region& region, Tasks& tasks);

    /// Writes the table at the start of a packed buffer, on the given queue. The task also stands
    /// for `after`, if that is set.
    TaskPtr upload_packing(std::size_t device, std::size_t queue, Allocation& buffer,
                           const TaskPtr& after, Tasks& tasks);

    // For transfers whose other end is not the array's host memory.

    /// It is made now if need be. Null if the device has none.
    [[nodiscard]] StagingRing* ring(std::size_t device, Direction direction);
    /// A replica, which is yet to be submitted. The box is in the buffer.
    [[nodiscard]] TaskPtr link_task(const Transfer& transfer, Box box, std::byte* host);

private:
    void copy_from_peer(std::size_t peer, const Region& region, const Transfer& to, Tasks& tasks);
    [[nodiscard]] std::size_t transfer_queue(std::size_t device, Direction direction) const;
    void move(const Transfer& transfer, const Region& region, Tasks& tasks);
    [[nodiscard]] bool is_worth_pinning(const Transfer& transfer) const;
    void try_to_pin(ArrayState& array, std::size_t device);
    bool needs_staging(const Transfer& transfer, const Box& box);
    void move_directly(const Transfer& transfer, const Box& box, Tasks& tasks);
    void move_staged(const Transfer& transfer, const Region& region, Tasks& tasks);
    void move_through_slot(const Transfer& transfer, const Region& region, Tasks& tasks);

    Executor* executor_;
    AccessTracker* tracker_;
    BufferManager* buffers_;
    ParallelCopier* copier_;
    const Log* log_;
    std::vector<std::array<std::unique_ptr<StagingRing>, 2>> rings_;  ///< By device and direction.
};

}  // namespace yoke::detail
