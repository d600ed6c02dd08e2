#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/array_state.hpp"
#include "runtime/executor.hpp"
#include "runtime/staging.hpp"

namespace yoke::detail {

/// Gives arrays room on devices, and moves their bytes to where they are needed. It only submits
/// tasks, each of which it adds to `tasks`. The runtime's mutex must be held.
class Mover {
public:
    Mover(const std::vector<std::shared_ptr<Backend>>& backends, Executor& executor,
          std::optional<std::uint64_t> pin_limit, const Log& log);

    /// A buffer that holds `bytes`. If one has to be made it holds `room`, which includes them, and
    /// takes the place of those that it overlaps.
    std::shared_ptr<Allocation> reserve(ArrayState& array, std::size_t device, Interval bytes,
                                        Interval room, Tasks& tasks);

    /// Makes the region current on the host, and gives the bytes that have to move for it.
    std::uint64_t fetch(ArrayState& array, const Region& region, Tasks& tasks);

    /// The same in a device's buffer.
    std::uint64_t send(ArrayState& array, std::size_t device,
                       const std::shared_ptr<Allocation>& buffer, const Region& region,
                       Tasks& tasks);

    /// Nothing is written until some place needs the bytes.
    void fill(ArrayState& array, Interval bytes, std::span<const std::byte> element, Tasks& tasks);

    /// Each part is copied within the place where it is current.
    void copy(ArrayState& from, Interval bytes, ArrayState& to, std::uint64_t at, Tasks& tasks);

    /// Makes the region's contents a failure, which whoever reads them gets.
    void lose(ArrayState& array, const Region& region, const std::shared_ptr<Failure>& failure);

    [[nodiscard]] TaskPtr host_task(std::function<void()> chore);
    [[nodiscard]] TaskPtr device_task(std::size_t device, Command command, std::size_t queue = 0);

    /// Declares a task's access, and has it hold the memory: a buffer, or null for the host's.
    static void reads(const TaskPtr& task, ArrayState& array, const Region& region,
                      const std::shared_ptr<Allocation>& buffer = nullptr);
    static void writes(const TaskPtr& task, ArrayState& array, const Region& region,
                       const std::shared_ptr<Allocation>& buffer = nullptr);

    void submit(const TaskPtr& task, Tasks& tasks);

private:
    enum Direction : std::uint8_t { up, down };

    struct Link {
        std::shared_ptr<Backend> backend;
        PinBudget pin_budget;
        std::shared_ptr<SpareBuffers> spares;
        std::array<std::unique_ptr<StagingRing>, 2> rings;
    };
    /// One box of an array, on its way between the host and a buffer.
    struct Trip {
        ArrayState& array;
        std::size_t device;
        const std::shared_ptr<Allocation>& buffer;
        Direction direction;
    };

    void transfer(const Trip& trip, const Region& region, Tasks& tasks);
    bool needs_staging(const Trip& trip, const Box& box);
    void transfer_staged(const Trip& trip, Interval bytes, Tasks& tasks);
    TaskPtr transfer_task(const Trip& trip, Box box, std::byte* host);
    void fill_on_host(ArrayState& array, const Region& region, Tasks& tasks);
    Region fill_on_device(ArrayState& array, std::size_t device,
                          const std::shared_ptr<Allocation>& buffer, const Region& region,
                          Tasks& tasks);

    std::vector<Link> links_;
    Executor* executor_;
    const Log* log_;
};

}  // namespace yoke::detail
