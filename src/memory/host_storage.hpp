#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "memory/device_memory.hpp"
#include "support/page_buffer.hpp"

namespace yoke::detail {

/// Page-locked memory. Ending that waits for the driver, so it is a step of its own, for when the
/// runtime's mutex is not held.
class Pin {
public:
    explicit Pin(AllocationPtr allocation) : allocation_(std::move(allocation)) {}

    /// Returns once the driver has let go of the memory. Any thread may call it, and again.
    void end() {
        const std::lock_guard lock(mutex_);
        allocation_ = nullptr;
    }

private:
    std::mutex mutex_;
    AllocationPtr allocation_;
};

using Pins = std::vector<std::shared_ptr<Pin>>;

/// An array's memory on the host, and what each device has made of it.
/// Tasks keep it alive while they use it.
class HostStorage {
public:
    /// Zeros, allocated when first needed; see `host_alignment`.
    HostStorage(std::uint64_t size, std::size_t devices) : size_(size), devices_(devices) {}
    /// The caller's memory.
    HostStorage(std::span<std::byte> memory, std::size_t devices)
        : data_(memory.data()), size_(memory.size()), owned_(false), devices_(devices) {}
    HostStorage(const HostStorage&) = delete;
    HostStorage& operator=(const HostStorage&) = delete;
    ~HostStorage();

    [[nodiscard]] std::byte* data();
    [[nodiscard]] bool is_aligned_to(std::size_t alignment) const;
    /// Padding included. `multiple` is a power of two.
    [[nodiscard]] bool ends_on_multiple_of(std::size_t multiple) const {
        return ((owned_ ? host_alignment : size_) & (multiple - 1)) == 0;
    }

    /// The memory itself, as a buffer of a device that shares it.
    [[nodiscard]] AllocationPtr in_place(std::size_t device, const DeviceMemory& memory);

    [[nodiscard]] bool is_pinned(std::size_t device) const {
        return devices_[device].pin != nullptr && !devices_[device].pin_refused;
    }
    /// Does nothing if the device's memory or its driver does not allow it.
    void try_to_pin(std::size_t device, DeviceMemory& memory);
    /// For good. No task may be using the memory. The caller ends the pin.
    [[nodiscard]] std::shared_ptr<Pin> unpin(std::size_t device);

    /// Ends every device's hold on the memory, but for the pins, which the caller ends. No task may
    /// be using it.
    [[nodiscard]] Pins detach();

private:
    struct Attachment {
        AllocationPtr in_place;
        std::shared_ptr<Pin> pin;  ///< Kept after unpin(), as it may not have ended yet.
        bool pin_refused = false;
    };

    std::optional<PageBuffer> pages_;
    std::byte* data_ = nullptr;
    std::uint64_t size_;
    bool owned_ = true;
    std::vector<Attachment> devices_;
};

/// The machine's memory, in bytes.
[[nodiscard]] std::uint64_t host_memory_size();

}  // namespace yoke::detail
