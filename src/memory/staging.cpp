#include "memory/staging.hpp"

#include <algorithm>
#include <bit>
#include <thread>

namespace yoke::detail {
namespace {

constexpr std::size_t slots_per_thread = 2;
constexpr std::uint64_t min_slot_size = std::uint64_t{256} << 10;
constexpr std::uint64_t max_slot_size = std::uint64_t{4} << 20;

std::size_t slot_count() {
    return StagingRing::threads() * slots_per_thread;
}

}  // namespace

std::size_t StagingRing::threads() {
    // Asking opens a file.
    static const std::size_t count =
        std::clamp<std::size_t>(std::thread::hardware_concurrency() * 7 / 16, 1, 7);
    return count;
}

std::uint64_t StagingRing::size_within(std::uint64_t bytes) {
    const std::uint64_t slot = std::bit_floor(std::min(max_slot_size, bytes / slot_count()));
    return slot < min_slot_size ? 0 : slot * slot_count();
}

StagingRing::StagingRing(const std::shared_ptr<Backend>& backend, Executor& executor,
                         std::uint64_t size)
    : block_(std::make_shared<HostBlock>(size, 1)), slot_size_(size / slot_count()) {
    block_->pins[0] =
        std::make_shared<DeviceMemory>(backend, size, size)->reserve_pin(block_->memory());
    const TaskPtr locking = executor.host_task([block = block_] { block->pins[0]->begin(); });
    executor.submit(locking);
    for (std::size_t i = 0; i < slot_count(); ++i) {
        Lane* lane = i < threads() ? &executor.add_host_lane() : slots_[i - threads()].lane;
        slots_.push_back({block_->memory().data() + i * slot_size_, lane, locking});
    }
}

}  // namespace yoke::detail
