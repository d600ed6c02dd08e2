#include "memory/device_memory.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

constexpr std::size_t max_spares = 32;
/// A smaller spare must fit exactly, as it may be bound as constant memory.
constexpr std::uint64_t min_loose_size = std::uint64_t{256} << 10;

}  // namespace

DeviceMemory::~DeviceMemory() {
    trim_spares(0, 0);
    if (placeholder_ != BufferId::none) backend_->release(placeholder_);
}

BufferId DeviceMemory::placeholder() {
    if (placeholder_ != BufferId::none) return placeholder_;
    // On host memory it stays outside the capacity. Nothing reads or writes it, so all can share
    // it.
    alignas(128) static std::byte unused{};
    const bool is_remote = backend_->behaviour().network != nullptr;
    placeholder_ = is_remote ? backend_->allocate(1) : backend_->adopt({&unused, 1});
    return placeholder_;
}

void DeviceMemory::trim_spares(std::uint64_t max_bytes, std::size_t max_count) {
    std::uint64_t held = 0;
    for (const Buffer spare : spares_) held += spare.size;
    for (; spares_.size() > max_count || held > max_bytes; spares_.pop_front()) {
        held -= spares_.front().size;
        backend_->release(spares_.front().id);
    }
}

DeviceMemory::Buffer DeviceMemory::make(std::uint64_t size,
                                        const std::function<BufferId()>& create) {
    std::unique_lock lock(mutex_);
    trim_spares(capacity_ - std::min(capacity_, in_use_ + size), max_spares);
    lock.unlock();
    const BufferId id = create();
    lock.lock();
    in_use_ += size;
    return {id, size};
}

void DeviceMemory::release(Buffer buffer, bool is_pin) {
    backend_->release(buffer.id);
    const std::lock_guard lock(mutex_);
    in_use_ -= buffer.size;
    if (is_pin) pinned_ -= buffer.size;
}

void DeviceMemory::keep(Buffer buffer) {
    const std::lock_guard lock(mutex_);
    in_use_ -= buffer.size;
    spares_.push_back(buffer);
    trim_spares(std::min(capacity_, backend_->info().global_memory / 8), max_spares);
}

AllocationPtr DeviceMemory::allocate(Interval bytes) {
    const Buffer buffer = make(bytes.size(), [&] { return backend_->allocate(bytes.size()); });
    return std::make_shared<Allocation>(
        buffer.id, bytes, buffer.size,
        [self = shared_from_this(), buffer] { self->release(buffer, false); });
}

AllocationPtr DeviceMemory::borrow(Interval bytes, std::uint64_t slack) {
    const std::uint64_t size = bytes.size();
    const std::uint64_t most = size < min_loose_size ? size : size + std::min(size, slack);
    std::unique_lock lock(mutex_);
    const auto spare = std::ranges::find_if(
        spares_, [&](Buffer buffer) { return buffer.size >= size && buffer.size <= most; });
    Buffer buffer{};
    if (spare != spares_.end()) {
        buffer = *spare;
        spares_.erase(spare);
        in_use_ += buffer.size;
    } else {
        lock.unlock();
        buffer = make(size, [&] { return backend_->allocate(size); });
    }
    return std::make_shared<Allocation>(
        buffer.id, bytes, buffer.size, [self = shared_from_this(), buffer] { self->keep(buffer); });
}

AllocationPtr DeviceMemory::adopt(std::byte* array, Interval bytes) const {
    const std::size_t multiple = backend_->behaviour().in_place_size_multiple;
    const BufferId id =
        backend_->adopt({array + bytes.begin, divide_up(bytes.size(), multiple) * multiple});
    return std::make_shared<Allocation>(id, bytes, 0,
                                        [backend = backend_, id] { backend->release(id); });
}

AllocationPtr DeviceMemory::pin(std::span<std::byte> memory) {
    std::unique_lock lock(mutex_);
    if (pinned_ + memory.size() > pin_limit_ || in_use_ + memory.size() > capacity_) return nullptr;
    lock.unlock();
    const Buffer buffer = make(memory.size(), [&] { return backend_->pin(memory); });
    lock.lock();
    pinned_ += buffer.size;
    return std::make_shared<Allocation>(
        buffer.id, Interval{0, buffer.size}, buffer.size,
        [self = shared_from_this(), buffer] { self->release(buffer, true); });
}

}  // namespace yoke::detail
