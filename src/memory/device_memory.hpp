#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "device/backend.hpp"

namespace yoke::detail {

/// A device buffer that holds some bytes of an array. Tasks keep it alive while they use it.
class Allocation {
public:
    Allocation(BufferId id, Interval bytes, std::uint64_t cost, std::function<void()> dispose)
        : id_(id), bytes_(bytes), cost_(cost), dispose_(std::move(dispose)) {}
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation() { dispose_(); }

    [[nodiscard]] BufferId id() const { return id_; }
    [[nodiscard]] Interval bytes() const { return bytes_; }
    /// The device memory that it takes.
    [[nodiscard]] std::uint64_t cost() const { return cost_; }

    std::uint64_t last_use = 0;  ///< By the transfers's clock.
    bool is_lent = false;        ///< See Loan.

private:
    BufferId id_;
    Interval bytes_;
    std::uint64_t cost_;
    std::function<void()> dispose_;
};

using AllocationPtr = std::shared_ptr<Allocation>;

/// Makes all of one device's buffers, and keeps their sum within its capacity. Buffers may end on
/// any thread, but only one at a time may make them.
class DeviceMemory : public std::enable_shared_from_this<DeviceMemory> {
public:
    DeviceMemory(std::shared_ptr<Backend> backend, std::uint64_t capacity, std::uint64_t pin_limit)
        : backend_(std::move(backend)), capacity_(capacity), pin_limit_(pin_limit) {}
    DeviceMemory(const DeviceMemory&) = delete;
    DeviceMemory& operator=(const DeviceMemory&) = delete;
    ~DeviceMemory();

    [[nodiscard]] std::uint64_t capacity() const { return capacity_; }
    /// What more can be allocated now.
    [[nodiscard]] std::uint64_t room() const {
        return capacity_ - std::min(capacity_, in_use_.load());
    }

    /// There must be room for it.
    [[nodiscard]] AllocationPtr allocate(Interval bytes);

    /// The same, for a short life. Such a buffer is kept as a spare afterwards, since a driver
    /// takes milliseconds to make one. It may be a spare that is up to `slack` bytes too large.
    [[nodiscard]] AllocationPtr borrow(Interval bytes, std::uint64_t slack);

    /// What a kernel is given for an array that it does not touch, since it can tell null from a
    /// buffer. Its one byte is not counted.
    [[nodiscard]] BufferId placeholder();

    /// Some bytes of the host's copy of an array, as a buffer. It takes no device memory, and may
    /// reach into the padding; see Core::works_in_place().
    [[nodiscard]] AllocationPtr adopt(std::byte* array, Interval bytes) const;

    /// A pin takes as much device memory as it pins, on NVIDIA at least. Null if there is no room,
    /// or the limit on pins is reached. Throws if the driver refuses.
    [[nodiscard]] AllocationPtr pin(std::span<std::byte> memory);

private:
    struct Buffer {
        BufferId id;
        std::uint64_t size;
    };

    [[nodiscard]] Buffer make(std::uint64_t size, const std::function<BufferId()>& create);
    void release(Buffer buffer, bool is_pin);
    void keep(Buffer buffer);
    void trim_spares(std::uint64_t max_bytes, std::size_t max_count);

    std::shared_ptr<Backend> backend_;
    std::uint64_t capacity_;
    std::uint64_t pin_limit_;
    BufferId placeholder_ = BufferId::none;

    std::mutex mutex_;                       ///< Guards changes to what follows.
    std::atomic<std::uint64_t> in_use_ = 0;  ///< Pins included, spares not.
    std::uint64_t pinned_ = 0;
    std::deque<Buffer> spares_;  ///< Oldest first.
};

}  // namespace yoke::detail
