#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "exec/task.hpp"
#include "plan/packing.hpp"

namespace yoke::detail {

class DeviceMemory;

/// A device buffer that holds some bytes of an array. Tasks keep it alive while they use it.
class Allocation : public std::enable_shared_from_this<Allocation> {
public:
    /// `cost` is the device memory that it takes, which is none for a buffer on host memory.
    Allocation(std::shared_ptr<DeviceMemory> owner, BufferId id, Interval bytes, std::uint64_t cost,
               std::shared_ptr<const Packing> packing = nullptr,
               std::optional<ImageShape> image = std::nullopt)
        : owner_(std::move(owner)),
          id_(id),
          bytes_(bytes),
          cost_(cost),
          packing_(std::move(packing)),
          image_(image) {}
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation();

    [[nodiscard]] BufferId id() const { return id_; }
    [[nodiscard]] Interval bytes() const { return bytes_; }
    [[nodiscard]] std::uint64_t cost() const { return cost_; }
    /// If it is set, the buffer has only some of its bytes, and serves one streamed piece alone.
    [[nodiscard]] const Packing* packing() const { return packing_.get(); }
    /// Its own shape, if it is an image object.
    [[nodiscard]] const std::optional<ImageShape>& image() const { return image_; }
    /// Where one of the array's bytes is in the buffer.
    [[nodiscard]] std::uint64_t offset_of(std::uint64_t byte) const {
        return packing_ ? packing_->offset_of(byte) : byte - bytes_.begin;
    }

    /// Its array has given it up, so it lasts only as long as the tasks that use it.
    void mark_leaving();

    std::uint64_t last_use = 0;  ///< By the BufferManager's clock.
    bool is_external = false;    ///< See ExternalAccess.
    bool is_reusable = true;     ///< It goes to the pool as it ends.

private:
    std::shared_ptr<DeviceMemory> owner_;
    BufferId id_;
    Interval bytes_;
    std::uint64_t cost_;
    std::shared_ptr<const Packing> packing_;
    std::optional<ImageShape> image_;
    bool is_leaving_ = false;
};

using AllocationPtr = std::shared_ptr<Allocation>;

/// Host memory that is page-locked for one device. Locking and unlocking both keep the driver for
/// milliseconds, so they are steps of their own, for when no lock is held.
class Pin {
public:
    Pin(std::shared_ptr<DeviceMemory> owner, std::span<std::byte> memory)
        : owner_(std::move(owner)), memory_(memory) {}
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;
    ~Pin() { end(); }

    /// If the driver refuses, the pin ends.
    void begin();
    /// Returns once the driver has let go of the memory. Any thread may call it, and again.
    void end();
    [[nodiscard]] bool has_ended() const { return has_ended_; }
    [[nodiscard]] std::uint64_t size() const { return memory_.size(); }

    // The scheduler's lock guards these.
    bool is_retired = false;  ///< It is to end, so new transfers must not count on it.
    TaskPtr locking;          ///< Calls begin().
    Tasks users;              ///< The latest transfer of each lane, for any device.

private:
    std::shared_ptr<DeviceMemory> owner_;
    std::span<std::byte> memory_;
    std::mutex mutex_;
    BufferId id_ = BufferId::none;
    std::atomic<bool> has_ended_ = false;
};

using PinPtr = std::shared_ptr<Pin>;

/// Makes all of one device's buffers, and keeps their sum within its capacity. A driver takes far
/// longer to make a buffer than to launch a kernel, so those that end are pooled. They may end on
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
    /// What will still be in use once the buffers that are leaving have gone.
    [[nodiscard]] std::uint64_t staying() const {
        const std::uint64_t leaving = leaving_;
        return std::max(in_use_.load(), leaving) - leaving;
    }
    /// By how much the buffers that are in use are larger than was asked.
    [[nodiscard]] std::uint64_t excess() const { return excess_; }
    [[nodiscard]] std::uint64_t pinned() const { return pinned_; }

    /// There must be room for the bytes, and for `slack` more, by which it may be too large.
    /// With a shape, it is an image object of exactly that, and there must be room for its padding.
    [[nodiscard]] AllocationPtr allocate(Interval bytes, std::uint64_t slack,
                                         std::shared_ptr<const Packing> packing = nullptr,
                                         const std::optional<ImageShape>& image = std::nullopt);
    /// What a kernel is given for an array that it does not touch, since it can tell null from a
    /// buffer. Its one byte is not counted.
    [[nodiscard]] BufferId placeholder();
    /// Some bytes of the host's copy of an array, as a buffer. It may reach into the padding; see
    /// works_in_place().
    [[nodiscard]] AllocationPtr adopt(std::byte* array, Interval bytes);

    /// One that is yet to begin. It takes as much device memory as it pins, on NVIDIA at least.
    /// Null if there is no room, or the limit on pins is reached.
    [[nodiscard]] PinPtr reserve_pin(std::span<std::byte> memory);
    /// Those that have not ended, oldest first.
    [[nodiscard]] std::vector<PinPtr> pins();

private:
    friend class Allocation;
    friend class Pin;

    /// Pooled buffers serve each other's requests by size, and image objects only by shape.
    using PoolKey = std::pair<std::optional<ImageShape>, std::uint64_t>;

    struct Buffer {
        BufferId id;
        std::uint64_t size;
        std::optional<ImageShape> image;

        [[nodiscard]] PoolKey key() const { return {image, size}; }
    };

    [[nodiscard]] std::uint64_t max_size_for(std::uint64_t size, std::uint64_t slack) const;
    [[nodiscard]] BufferId create(const Buffer& wanted);
    void give_back(Buffer buffer, bool is_reusable);
    void make_way_for(std::uint64_t size);
    void trim_pool(std::uint64_t max_bytes);

    std::shared_ptr<Backend> backend_;
    std::uint64_t capacity_;
    std::uint64_t pin_limit_;
    BufferId placeholder_ = BufferId::none;
    std::vector<std::weak_ptr<Pin>> pins_;
    std::atomic<std::uint64_t> in_use_ = 0;  ///< Pins included, and the pool not.
    std::atomic<std::uint64_t> leaving_ = 0;
    std::atomic<std::uint64_t> excess_ = 0;
    std::atomic<std::uint64_t> pinned_ = 0;

    std::mutex mutex_;        ///< Guards what follows.
    std::list<Buffer> pool_;  ///< Oldest first.
    std::multimap<PoolKey, std::list<Buffer>::iterator> pool_by_size_;
    std::uint64_t pooled_bytes_ = 0;
};

/// The size rounded up by at most an eighth, so that memory of about one size can be used again.
[[nodiscard]] std::uint64_t size_class(std::uint64_t size);

}  // namespace yoke::detail
