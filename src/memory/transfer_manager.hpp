#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <yoke/options.hpp>

#include "exec/executor.hpp"
#include "memory/array_state.hpp"
#include "memory/staging.hpp"
#include "recovery/redo_log.hpp"

namespace yoke::detail {

struct Route;

/// Bytes of an array that a device must have in one buffer.
struct BufferRequest {
    ArrayState* array = nullptr;
    Interval bytes;
    Interval room;           ///< What a new buffer is to hold, which includes them.
    bool transient = false;  ///< A new buffer will not be kept for long.
};

/// Gives arrays room on devices, and moves their bytes to where they are needed. It only submits
/// tasks, each of which it adds to `tasks`. The runtime's mutex must be held.
class TransferManager {
public:
    TransferManager(const std::vector<std::shared_ptr<Backend>>& backends, Executor& executor,
                    const Options& options, const Log& log);

    [[nodiscard]] std::size_t devices() const { return links_.size(); }
    /// It is off for one device, which has no other to turn to.
    [[nodiscard]] RedoLog& journal() { return journal_; }

    [[nodiscard]] Backend& backend(std::size_t device) const { return *links_[device].backend; }
    /// For arrays: what staging takes is set aside.
    [[nodiscard]] DeviceMemory& memory(std::size_t device) const { return *links_[device].memory; }

    /// The arrays that have had a buffer on the device, and are still alive.
    [[nodiscard]] std::vector<ArrayPtr> residents(std::size_t device) const;

    /// The bytes of the buffer that the want would have made, which takes the place of those that
    /// it overlaps. Empty if it needs none.
    [[nodiscard]] static Interval growth(std::size_t device, const BufferRequest& want);

    /// Whether wants on different arrays can all be met with nothing evicted.
    [[nodiscard]] bool has_room(std::size_t device, std::span<const BufferRequest> wants) const;

    /// A buffer that meets the first of some wants, all of which there is room for.
    AllocationPtr reserve(std::size_t device, std::span<const BufferRequest> wants, Tasks& tasks);

    /// Makes the region current on the host, and gives the bytes that have to move for it.
    std::uint64_t fetch(ArrayState& array, const Region& region, Tasks& tasks);

    /// The same in a device's buffer.
    std::uint64_t send(ArrayState& array, std::size_t device, const AllocationPtr& buffer,
                       const Region& region, Tasks& tasks);

    /// Does ahead of time what send() would begin with: brings to the host what must pass it.
    void gather(ArrayState& array, std::size_t device, const Region& region, Tasks& tasks);

    /// Makes the region's contents a failure, which whoever reads them gets.
    void lose(ArrayState& array, const Region& region, const std::shared_ptr<Failure>& failure,
              Tasks& tasks);

    [[nodiscard]] TaskPtr host_task(std::function<void()> chore);
    [[nodiscard]] TaskPtr device_task(std::size_t device, Command command, std::size_t queue);

    /// Declares a task's access, and has it hold the memory: a buffer, or null for the host's.
    static void reads(const TaskPtr& task, ArrayState& array, const Region& region,
                      const AllocationPtr& buffer = nullptr);
    void writes(const TaskPtr& task, ArrayState& array, const Region& region,
                const AllocationPtr& buffer = nullptr);

    void submit(const TaskPtr& task, Tasks& tasks);

private:
    enum Direction : std::uint8_t { up, down };

    struct Link {
        std::shared_ptr<Backend> backend;
        std::shared_ptr<DeviceMemory> memory;
        std::uint64_t ring_size = 0;  ///< Zero if nothing is staged.
        std::array<std::unique_ptr<StagingRing>, 2> rings{};
        std::vector<std::weak_ptr<ArrayState>> residents{};
    };
    /// One box of an array, on its way between the host and a buffer.
    struct Transfer {
        ArrayState& array;
        std::size_t device;
        const AllocationPtr& buffer;
        Direction direction;
    };

    void list_resident(ArrayState& array, std::size_t device);
    void hand_over(const Route& route, const Transfer& trip, Tasks& tasks);
    [[nodiscard]] std::size_t transfer_queue(std::size_t device, Direction direction) const;
    void transfer(const Transfer& trip, const Region& region, Tasks& tasks);
    bool needs_staging(const Transfer& trip, const Box& box);
    void transfer_staged(const Transfer& trip, StagingRing::Slot& slot, Interval bytes,
                         Tasks& tasks);
    TaskPtr transfer_task(const Transfer& trip, Box box, std::byte* host);

    std::vector<Link> links_;
    RedoLog journal_;
    std::uint64_t clock_ = 0;  ///< Counts uses of buffers.
    Executor* executor_;
    const Log* log_;
};

}  // namespace yoke::detail
