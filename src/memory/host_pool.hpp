#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "memory/device_memory.hpp"
#include "support/page_buffer.hpp"
#include "support/worker.hpp"

namespace yoke::detail {

/// Host memory, and the pins on it.
class HostBlock {
public:
    /// Zeros; see `host_alignment`. Throws Error if the host has no room.
    HostBlock(std::uint64_t size, std::size_t devices);
    /// The caller's memory.
    HostBlock(std::span<std::byte> memory, std::size_t devices) : pins(devices), memory_(memory) {}
    HostBlock(const HostBlock&) = delete;
    HostBlock& operator=(const HostBlock&) = delete;
    /// It waits for the drivers if it has pins.
    ~HostBlock();

    [[nodiscard]] std::span<std::byte> memory() const { return memory_; }
    [[nodiscard]] bool is_owned() const { return owned_.has_value(); }
    [[nodiscard]] bool has_pins() const;

    InlineVector<PinPtr, 2> pins;  ///< By device. One that has ended is not made again.
    bool is_reused = false;        ///< It has been another array's, and so is not zeros.

private:
    std::optional<PageBuffer> owned_;
    std::span<std::byte> memory_;
};

/// Keeps the large blocks of arrays that have ended, for those to come. Such a block needs neither
/// its pages faulted in nor a new pin, each of which costs more than copying to it. Any thread may
/// use it.
class HostPool {
public:
    explicit HostPool(std::size_t devices);

    [[nodiscard]] std::size_t devices() const { return devices_; }

    /// It may be larger than is asked. Throws Error if the host has no room.
    [[nodiscard]] std::unique_ptr<HostBlock> take(std::uint64_t size);
    /// No task may be using it. It never waits for a driver.
    void give_back(std::unique_ptr<HostBlock> block, bool is_reusable);
    /// Frees the pooled blocks that are pinned for a device.
    void drop_pinned(std::size_t device);

private:
    using Blocks = std::list<std::unique_ptr<HostBlock>>;

    [[nodiscard]] Blocks trim(std::uint64_t max_bytes);
    void destroy(Blocks blocks);

    const std::size_t devices_;
    const std::uint64_t max_bytes_;

    std::mutex mutex_;  ///< Guards the next two.
    Blocks pool_;       ///< Oldest first.
    std::uint64_t pooled_bytes_ = 0;
    Worker unpinner_;
};

/// The machine's memory, in bytes.
[[nodiscard]] std::uint64_t host_memory_size();

}  // namespace yoke::detail
