#include "memory/device_memory.hpp"

#include <bit>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

constexpr std::size_t max_pooled_buffers = 256;
/// The pool keeps at most this part of a device's memory from other programs.
constexpr std::uint64_t device_pool_divisor = 8;

}  // namespace

std::uint64_t size_class(std::uint64_t size) {
    const std::uint64_t step = std::max<std::uint64_t>(std::bit_floor(size) / 8, 1);
    return divide_up(size, step) * step;
}

Allocation::~Allocation() {
    if (cost_ == 0) {
        owner_->backend_->release(id_);
        return;
    }
    owner_->give_back({id_, cost_, image_}, is_reusable);
    if (!image_) owner_->excess_ -= cost_ - (packing_ ? packing_->size() : bytes_.size());
    if (is_leaving_) owner_->leaving_ -= cost_;
}

void Allocation::mark_leaving() {
    if (!std::exchange(is_leaving_, true)) owner_->leaving_ += cost_;
}

void Pin::begin() {
    try {
        const std::lock_guard lock(mutex_);
        if (!has_ended_) id_ = owner_->backend_->pin(memory_);
    } catch (const DeviceError&) {
        end();
    }
}

void Pin::end() {
    const std::lock_guard lock(mutex_);
    if (has_ended_) return;
    if (id_ != BufferId::none) owner_->backend_->release(id_);
    owner_->in_use_ -= size();
    owner_->pinned_ -= size();
    has_ended_ = true;
}

DeviceMemory::~DeviceMemory() {
    trim_pool(0);
    if (placeholder_ != BufferId::none) backend_->release(placeholder_);
}

BufferId DeviceMemory::placeholder() {
    if (placeholder_ != BufferId::none) return placeholder_;
    // On host memory it stays outside the capacity. Nothing reads or writes it, so all can share
    // it.
    alignas(128) static std::byte unused{};
    const bool is_remote = backend_->driver().network != nullptr;
    placeholder_ = is_remote ? backend_->allocate(1) : backend_->adopt({&unused, 1});
    return placeholder_;
}

/// The mutex must be held.
void DeviceMemory::trim_pool(std::uint64_t max_bytes) {
    for (; pool_.size() > max_pooled_buffers || pooled_bytes_ > max_bytes; pool_.pop_front()) {
        // Among equal sizes the oldest comes first.
        pool_by_size_.erase(pool_by_size_.lower_bound(pool_.front().key()));
        pooled_bytes_ -= pool_.front().size;
        backend_->release(pool_.front().id);
    }
}

void DeviceMemory::make_way_for(std::uint64_t size) {
    const std::lock_guard lock(mutex_);
    trim_pool(capacity_ - std::min(capacity_, in_use_ + size));
}

void DeviceMemory::give_back(Buffer buffer, bool is_reusable) {
    const std::uint64_t max_bytes = backend_->info().global_memory / device_pool_divisor;
    const std::lock_guard lock(mutex_);
    if (is_reusable && buffer.size <= max_bytes) {
        pool_by_size_.emplace(buffer.key(), pool_.insert(pool_.end(), buffer));
        pooled_bytes_ += buffer.size;
        trim_pool(max_bytes);
    } else {
        backend_->release(buffer.id);
    }
    in_use_ -= buffer.size;
}

/// What fits constant memory must be in a buffer that does.
std::uint64_t DeviceMemory::max_size_for(std::uint64_t size, std::uint64_t slack) const {
    const DeviceInfo& info = backend_->info();
    const std::uint64_t limit =
        size <= info.constant_memory ? info.constant_memory : info.max_allocation;
    return std::max(size, std::min(size + std::min(size, slack), limit));
}

/// Other programs use the device too, so the driver may be short of memory that the pool holds.
BufferId DeviceMemory::create(const Buffer& wanted) {
    const auto make = [&] {
        return wanted.image ? backend_->allocate_image(*wanted.image)
                            : backend_->allocate(wanted.size);
    };
    make_way_for(wanted.size);
    try {
        return make();
    } catch (const DeviceError&) {
        const std::lock_guard lock(mutex_);
        if (pool_.empty()) throw;
        trim_pool(0);
    }
    return make();
}

AllocationPtr DeviceMemory::allocate(Interval bytes, std::uint64_t slack,
                                     std::shared_ptr<const Packing> packing,
                                     const std::optional<ImageShape>& image) {
    std::uint64_t size = packing ? packing->size() : bytes.size();
    if (image) size = backend_->driver().images.memory_for(*image);
    const std::uint64_t max_size = max_size_for(size, image ? 0 : slack);
    const std::uint64_t rounded = size_class(size);
    Buffer buffer{BufferId::none, rounded <= max_size ? rounded : size, image};
    {
        const std::lock_guard lock(mutex_);
        const auto fit = pool_by_size_.lower_bound({image, size});
        if (fit != pool_by_size_.end() && fit->first <= PoolKey{image, max_size}) {
            // The one that was used last is the likeliest to be in a cache.
            const auto latest = std::prev(pool_by_size_.upper_bound(fit->first));
            buffer = *latest->second;
            pooled_bytes_ -= buffer.size;
            pool_.erase(latest->second);
            pool_by_size_.erase(latest);
        }
    }
    if (buffer.id == BufferId::none) buffer.id = create(buffer);
    in_use_ += buffer.size;
    excess_ += buffer.size - size;
    return std::make_shared<Allocation>(shared_from_this(), buffer.id, bytes, buffer.size,
                                        std::move(packing), image);
}

AllocationPtr DeviceMemory::adopt(std::byte* array, Interval bytes) {
    const std::size_t multiple = backend_->driver().in_place_size_multiple;
    const BufferId id =
        backend_->adopt({array + bytes.begin, divide_up(bytes.size(), multiple) * multiple});
    return std::make_shared<Allocation>(shared_from_this(), id, bytes, 0);
}

PinPtr DeviceMemory::reserve_pin(std::span<std::byte> memory) {
    if (pinned_ + memory.size() > pin_limit_ || memory.size() > room()) return nullptr;
    make_way_for(memory.size());
    in_use_ += memory.size();
    pinned_ += memory.size();
    auto pin = std::make_shared<Pin>(shared_from_this(), memory);
    if (pins_.size() == pins_.capacity())
        std::erase_if(pins_, std::mem_fn(&std::weak_ptr<Pin>::expired));
    pins_.push_back(pin);
    return pin;
}

std::vector<PinPtr> DeviceMemory::pins() {
    std::vector<PinPtr> live;
    for (const std::weak_ptr<Pin>& entry : pins_) {
        if (PinPtr pin = entry.lock(); pin && !pin->has_ended()) live.push_back(std::move(pin));
    }
    pins_.assign(live.begin(), live.end());
    return live;
}

}  // namespace yoke::detail
