#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <yoke/runtime.hpp>

namespace yoke {

namespace detail {
class PoolState;
struct BatchEntry;
}  // namespace detail

/// Where the tasks of a batch run.
enum class Placement : std::uint8_t {
    anywhere,      ///< Each on whichever device takes it.
    one_device,    ///< All on one.
    in_order,      ///< All on one, each after the one before it has ended.
    every_device,  ///< Each on all of the pool's devices that its kernel may use.
};

/// Tasks for a Pool, which are checked once and may be submitted any number of times.
/// It is a value, and holds handles to its arrays. A call that throws has not changed it.
class Batch {
public:
    /// Appends a task, with arguments as for Kernel::operator(). Plain vectors cannot be kept:
    /// wrap them, and keep the wraps, whose end waits. Throws ArgumentError if the launch could not
    /// run.
    template <class... Arguments>
    Batch& add(const Kernel& kernel, const Range& range, Arguments&&... arguments) {
        const std::array<Argument, sizeof...(Arguments)> list{
            Argument(std::forward<Arguments>(arguments))...};
        return add_launch(kernel, range, list);
    }

    /// As add(), for a list that is made at run time.
    Batch& add_launch(const Kernel& kernel, const Range& range,
                      std::span<const Argument> arguments);

    /// Appends a group. Unless it may run anywhere, it must have no barriers or groups of its own.
    Batch& add_group(const Batch& group, Placement placement);

    /// All of the pool's earlier tasks end before any later one starts.
    Batch& barrier();

    /// The number of tasks.
    [[nodiscard]] std::size_t size() const;

private:
    friend class Pool;
    std::vector<std::shared_ptr<const detail::BatchEntry>> entries_;
};

struct PoolOptions {
    /// Devices take tasks in turn, and not as they become free.
    bool in_turn = false;

    /// How many tasks a device has at once, at least 1. By default two, or up to 12 small ones.
    std::optional<std::size_t> depth{};

    /// A task ends only once what it wrote is on the host.
    bool fetch = false;
};

/// Runs launches each whole on one device: the first that is free, or the one that has their data.
///
///     yoke::Pool pool(rt);
///     for (Tile& tile : tiles) pool.run(render, tile.range, tile.pixels, tile.view);
///     pool.wait();
///
/// Tasks keep program order wherever they share an array, with each other and with all other work.
/// A device is passed over if the others would finish all that is waiting before it finished one.
///
/// It is a shared handle, which any thread may use. The last to end waits as wait() does.
class Pool {
public:
    /// On all of the runtime's devices, or on some of them.
    explicit Pool(const Runtime& runtime, const PoolOptions& options = {})
        : Pool(runtime, runtime.devices(), options) {}
    Pool(const Runtime& runtime, const Devices& devices, const PoolOptions& options = {});

    // There is no move, so it is never a handle to nothing.
    Pool(const Pool&) = default;
    Pool& operator=(const Pool&) = default;

    /// Lets more of the runtime's devices take tasks, those that are waiting included. One that is
    /// added again has twice as many at once, and twice the turns.
    void add_devices(const Devices& devices) const;

    /// Queues one task. A failure is that of its event, and of what reads its results.
    template <class... Arguments>
    Event run(const Kernel& kernel, const Range& range, Arguments&&... arguments) const {
        return submit(Batch().add(kernel, range, std::forward<Arguments>(arguments)...)).front();
    }

    /// Queues a batch, and gives an event for each task. It waits only while much is queued.
    /// Throws ArgumentError, with nothing run, if a task cannot run on any device of the pool.
    std::vector<Event> submit(const Batch& batch) const;
    std::vector<Event> submit(const Batch& batch, Placement placement) const {
        return submit(Batch().add_group(batch, placement));
    }

    /// All earlier tasks end before any later one starts. It does not wait.
    void barrier() const { submit(Batch().barrier()); }

    /// Waits for all tasks and for the runtime's callbacks, and gives the seconds that took. Throws
    /// the first failure of a task that no other wait or read has thrown.
    double wait() const;

private:
    std::shared_ptr<detail::PoolState> state_;
};

}  // namespace yoke
