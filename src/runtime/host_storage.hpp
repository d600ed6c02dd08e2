#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/device_memory.hpp"

namespace yoke::detail {

/// An array's memory on the host, and what each device has made of it.
/// Tasks keep it alive while they use it.
class HostStorage {
public:
    /// Zeros, page-aligned, allocated when first needed.
    HostStorage(std::uint64_t size, std::size_t devices) : size_(size), devices_(devices) {}
    /// The caller's memory.
    HostStorage(std::span<std::byte> memory, std::size_t devices)
        : data_(memory.data()), size_(memory.size()), owned_(false), devices_(devices) {}
    HostStorage(const HostStorage&) = delete;
    HostStorage& operator=(const HostStorage&) = delete;
    ~HostStorage();

    [[nodiscard]] std::byte* data();
    [[nodiscard]] bool is_aligned_to(std::size_t alignment) const;

    /// The memory itself, as a buffer of a device that shares it.
    [[nodiscard]] AllocationPtr in_place(std::size_t device, const DeviceMemory& memory);

    [[nodiscard]] bool is_pinned(std::size_t device) const {
        return devices_[device].pin != nullptr;
    }
    /// Does nothing if the device's memory or its driver does not allow it.
    void try_to_pin(std::size_t device, DeviceMemory& memory);
    /// For good. No task may be using the memory.
    void unpin(std::size_t device);

    /// Ends every device's hold on the memory. No task may be using it.
    void detach();

private:
    struct Attachment {
        AllocationPtr in_place;
        AllocationPtr pin;
        bool pin_refused = false;
    };

    std::byte* data_ = nullptr;
    std::uint64_t size_;
    bool owned_ = true;
    std::vector<Attachment> devices_;
};

/// The machine's memory, in bytes.
[[nodiscard]] std::uint64_t host_memory_size();

}  // namespace yoke::detail
