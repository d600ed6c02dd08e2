#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "device/backend.hpp"

namespace yoke::detail {

/// Buffers that plain vectors have finished with, kept because their next launch is likely to ask
/// for the same again, and a driver takes milliseconds to make one. Any thread may use it.
class SpareBuffers {
public:
    struct Buffer {
        BufferId id;
        std::uint64_t size;
    };

    explicit SpareBuffers(std::shared_ptr<Backend> backend) : backend_(std::move(backend)) {}
    SpareBuffers(const SpareBuffers&) = delete;
    SpareBuffers& operator=(const SpareBuffers&) = delete;
    ~SpareBuffers() { clear(); }

    /// A spare one that fits well, or else a new one.
    [[nodiscard]] Buffer take(std::uint64_t size);
    /// Past a few, or an eighth of the device, the oldest are released.
    void put(Buffer buffer);
    void clear();

private:
    std::shared_ptr<Backend> backend_;
    std::mutex mutex_;
    std::deque<Buffer> buffers_;
};

/// A device buffer that holds some bytes of an array. Tasks keep it alive while they use it.
class Allocation {
public:
    Allocation(const std::shared_ptr<Backend>& backend, BufferId id, Interval bytes)
        : id_(id), bytes_(bytes), dispose_([backend, id] { backend->release(id); }) {}
    Allocation(const std::shared_ptr<SpareBuffers>& spares, Interval bytes);
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation() { dispose_(); }

    [[nodiscard]] BufferId id() const { return id_; }
    [[nodiscard]] Interval bytes() const { return bytes_; }

private:
    BufferId id_{};
    Interval bytes_;
    std::function<void()> dispose_;
};

/// How much more host memory may be pinned for a device.
using PinBudget = std::shared_ptr<std::atomic<std::uint64_t>>;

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
    [[nodiscard]] std::shared_ptr<Allocation> in_place(std::size_t device,
                                                       const std::shared_ptr<Backend>& backend);

    [[nodiscard]] bool is_pinned(std::size_t device) const {
        return devices_[device].pin != nullptr;
    }
    /// Does nothing if the budget or the driver does not allow it.
    void try_to_pin(std::size_t device, const std::shared_ptr<Backend>& backend,
                    const PinBudget& budget);

    /// Ends every device's hold on the memory. No task may be using it.
    void detach();

private:
    struct Attachment {
        std::shared_ptr<Allocation> in_place;
        std::unique_ptr<Allocation> pin;
        PinBudget budget;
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
