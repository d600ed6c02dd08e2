#pragma once

#include "memory/host_pool.hpp"

namespace yoke::detail {

/// An array's memory on the host, and what each device has made of it. Tasks keep it alive while
/// they use it.
class HostStorage {
public:
    /// It has no memory until allocate().
    HostStorage(std::uint64_t size, std::shared_ptr<HostPool> pool)
        : pool_(std::move(pool)), size_(size), in_place_(pool_->devices()) {}
    /// The caller's memory.
    HostStorage(std::span<std::byte> memory, std::shared_ptr<HostPool> pool);
    HostStorage(const HostStorage&) = delete;
    HostStorage& operator=(const HostStorage&) = delete;
    ~HostStorage();

    [[nodiscard]] const std::shared_ptr<HostPool>& pool() const { return pool_; }
    /// Null before allocate().
    [[nodiscard]] HostBlock* block() const { return block_.get(); }
    /// Throws Error if the host has no room.
    void allocate() { block_ = pool_->take(size_); }

    /// Whether the address and the size, padding included, are multiples of these powers of two.
    [[nodiscard]] bool is_aligned(std::size_t alignment, std::size_t size_multiple) const {
        return (address_bits_ & (alignment - 1)) == 0 && (size_bits_ & (size_multiple - 1)) == 0;
    }

    /// The memory itself, as a buffer of a device that shares it. It must have been allocated.
    [[nodiscard]] Allocation& in_place(std::size_t device, DeviceMemory& memory);

    /// Null unless transfers for the device can count on one.
    [[nodiscard]] Pin* pin(std::size_t device) const;
    /// Whether a pin is about to end. No device may then start a transfer of the memory itself.
    [[nodiscard]] bool is_being_unpinned() const;

    /// Ends every device's hold on the memory, but for the pins, which the caller ends. No task may
    /// be using it.
    [[nodiscard]] std::vector<PinPtr> detach();

    bool is_reusable = true;  ///< Its block goes to the pool as it ends.

private:
    std::shared_ptr<HostPool> pool_;
    std::uint64_t size_;
    std::uintptr_t address_bits_ = host_alignment;
    std::uint64_t size_bits_ = host_alignment;
    std::unique_ptr<HostBlock> block_;
    InlineVector<AllocationPtr, 2> in_place_;  ///< By device.
};

}  // namespace yoke::detail
