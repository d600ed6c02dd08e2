#include "memory/host_storage.hpp"

#include <unistd.h>

#include <utility>

#include <yoke/error.hpp>

namespace yoke::detail {

static_assert(PageBuffer::alignment == host_alignment);

HostStorage::~HostStorage() {
    for (const auto& pin : detach()) pin->end();
}

std::byte* HostStorage::data() {
    if (data_ == nullptr && owned_) data_ = pages_.emplace(size_).data();
    return data_;
}

bool HostStorage::is_aligned_to(std::size_t alignment) const {
    return (owned_ ? host_alignment : reinterpret_cast<std::uintptr_t>(data_)) % alignment == 0;
}

AllocationPtr HostStorage::in_place(std::size_t device, const DeviceMemory& memory) {
    AllocationPtr& buffer = devices_[device].in_place;
    if (!buffer) buffer = memory.adopt(data(), {0, size_});
    return buffer;
}

void HostStorage::try_to_pin(std::size_t device, DeviceMemory& memory) {
    Attachment& attachment = devices_[device];
    if (attachment.pin || attachment.pin_refused) return;
    try {
        if (AllocationPtr pin = memory.pin({data(), size_}))
            attachment.pin = std::make_shared<Pin>(std::move(pin));
    } catch (const DeviceError&) {
        attachment.pin_refused = true;
    }
}

std::shared_ptr<Pin> HostStorage::unpin(std::size_t device) {
    devices_[device].pin_refused = true;
    return devices_[device].pin;
}

Pins HostStorage::detach() {
    Pins pins;
    for (Attachment& attachment : devices_) {
        if (auto pin = std::exchange(attachment, {}).pin) pins.push_back(std::move(pin));
    }
    return pins;
}

std::uint64_t host_memory_size() {
    return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * system_page_size();
}

}  // namespace yoke::detail
