#include "memory/host_pool.hpp"

#include <unistd.h>

#include <algorithm>

namespace yoke::detail {
namespace {

/// The C library pools what is smaller.
constexpr std::size_t min_pooled_size = PageBuffer::min_mapped_size;

constexpr std::size_t max_pooled_blocks = 256;
/// The pool keeps at most this part of the host's memory.
constexpr std::uint64_t host_pool_divisor = 16;
/// And no more than this while it has nothing of the sizes that are asked for.
constexpr std::uint64_t max_unwanted_bytes = std::uint64_t{256} << 20;

}  // namespace

std::uint64_t host_memory_size() {
    return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * system_page_size();
}

HostBlock::HostBlock(std::uint64_t size, std::size_t devices)
    : pins(devices), owned_(std::in_place, size), memory_(owned_->data(), size) {}

HostBlock::~HostBlock() {
    for (const PinPtr& pin : pins) {
        if (pin) pin->end();
    }
}

bool HostBlock::has_pins() const {
    return std::ranges::any_of(pins, [](const PinPtr& pin) { return pin && !pin->has_ended(); });
}

HostPool::HostPool(std::size_t devices)
    : devices_(devices), max_bytes_(host_memory_size() / host_pool_divisor) {}

/// The mutex must be held. It gives what it has taken out.
HostPool::Blocks HostPool::trim(std::uint64_t max_bytes) {
    Blocks removed;
    while (pool_.size() > max_pooled_blocks || pooled_bytes_ > max_bytes) {
        pooled_bytes_ -= pool_.front()->memory().size();
        removed.splice(removed.end(), pool_, pool_.begin());
    }
    return removed;
}

void HostPool::destroy(Blocks blocks) {
    if (std::ranges::none_of(blocks, &HostBlock::has_pins)) return;
    unpinner_.post([pinned = std::make_shared<Blocks>(std::move(blocks))] { pinned->clear(); });
}

std::unique_ptr<HostBlock> HostPool::take(std::uint64_t size) {
    if (size < min_pooled_size) return std::make_unique<HostBlock>(size, devices_);
    std::unique_lock lock(mutex_);
    // The smallest that fits, and of those the latest, which is the likeliest to be in a cache.
    auto best = pool_.end();
    std::uint64_t max_size = 2 * size;
    for (auto block = pool_.begin(); block != pool_.end(); ++block) {
        const std::uint64_t own = (*block)->memory().size();
        if (own < size || own > max_size) continue;
        best = block;
        max_size = own;
    }
    if (best != pool_.end()) {
        std::unique_ptr<HostBlock> block = std::move(*best);
        pool_.erase(best);
        pooled_bytes_ -= block->memory().size();
        return block;
    }
    Blocks unwanted = trim(max_unwanted_bytes);
    lock.unlock();
    destroy(std::move(unwanted));
    return std::make_unique<HostBlock>(size > max_bytes_ ? size : size_class(size), devices_);
}

void HostPool::give_back(std::unique_ptr<HostBlock> block, bool is_reusable) {
    const std::uint64_t size = block->memory().size();
    is_reusable = is_reusable && block->is_owned() && size >= min_pooled_size && size <= max_bytes_;
    if (!is_reusable && !block->has_pins()) return;
    Blocks removed;
    if (is_reusable) {
        block->is_reused = true;
        for (PinPtr& pin : block->pins) {
            if (pin && pin->has_ended()) pin = nullptr;
        }
        const std::lock_guard lock(mutex_);
        pooled_bytes_ += size;
        pool_.push_back(std::move(block));
        removed = trim(max_bytes_);
    } else {
        removed.push_back(std::move(block));
    }
    destroy(std::move(removed));
}

void HostPool::drop_pinned(std::size_t device) {
    Blocks removed;
    std::unique_lock lock(mutex_);
    for (auto next = pool_.begin(); next != pool_.end();) {
        const auto block = next++;
        if (!(*block)->pins[device]) continue;
        pooled_bytes_ -= (*block)->memory().size();
        removed.splice(removed.end(), pool_, block);
    }
    lock.unlock();
    destroy(std::move(removed));
}

}  // namespace yoke::detail
