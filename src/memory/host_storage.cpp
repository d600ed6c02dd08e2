#include "memory/host_storage.hpp"

#include <algorithm>

namespace yoke::detail {

HostStorage::HostStorage(std::span<std::byte> memory, std::shared_ptr<HostPool> pool)
    : pool_(std::move(pool)),
      size_(memory.size()),
      address_bits_(reinterpret_cast<std::uintptr_t>(memory.data())),
      size_bits_(memory.size()),
      block_(std::make_unique<HostBlock>(memory, pool_->devices())),
      in_place_(pool_->devices()) {}

HostStorage::~HostStorage() {
    in_place_.clear();
    if (block_) pool_->give_back(std::move(block_), is_reusable);
}

Allocation& HostStorage::in_place(std::size_t device, DeviceMemory& memory) {
    AllocationPtr& buffer = in_place_[device];
    if (!buffer) buffer = memory.adopt(block_->memory().data(), {0, size_});
    return *buffer;
}

Pin* HostStorage::pin(std::size_t device) const {
    Pin* const pin = block_ ? block_->pins[device].get() : nullptr;
    return pin != nullptr && !pin->is_retired && !pin->has_ended() ? pin : nullptr;
}

bool HostStorage::is_being_unpinned() const {
    return block_ && std::ranges::any_of(block_->pins, [](const PinPtr& pin) {
               return pin && pin->is_retired && !pin->has_ended();
           });
}

std::vector<PinPtr> HostStorage::detach() {
    for (AllocationPtr& buffer : in_place_) buffer = nullptr;
    std::vector<PinPtr> pins;
    for (PinPtr& pin : block_->pins) {
        if (pin) pins.push_back(std::exchange(pin, nullptr));
    }
    return pins;
}

}  // namespace yoke::detail
