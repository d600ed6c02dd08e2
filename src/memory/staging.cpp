#include "memory/staging.hpp"

#include <algorithm>
#include <thread>

namespace yoke::detail {
namespace {

constexpr std::size_t slots_per_thread = 2;
constexpr std::uint64_t own_slot_size = std::uint64_t{4} << 20;
constexpr std::size_t shared_slots = 4;
constexpr std::uint64_t min_slot_size = std::uint64_t{256} << 10;

std::uint64_t full_size() {
    return StagingRing::threads() * slots_per_thread * own_slot_size;
}

/// What has just been downloaded is still in a cache, so it takes fewer threads to keep up.
std::size_t sharing_threads(bool is_for_uploads) {
    const std::size_t threads = StagingRing::threads();
    return is_for_uploads ? threads + threads / 4 : threads - threads / 3;
}

}  // namespace

std::size_t StagingRing::threads() {
    // Asking opens a file.
    static const std::size_t count =
        std::clamp<std::size_t>(std::thread::hardware_concurrency() * 7 / 16, 1, 7);
    return count;
}

std::uint64_t StagingRing::size_within(std::uint64_t bytes) {
    if (bytes >= full_size()) return full_size();
    return bytes / (shared_slots * min_slot_size) * (shared_slots * min_slot_size);
}

StagingRing::StagingRing(const std::shared_ptr<Backend>& backend, Executor& executor,
                         std::uint64_t size, bool is_for_uploads)
    : block_(std::make_shared<HostBlock>(size, 1)) {
    const bool is_shared = size < full_size();
    slot_size_ = is_shared ? size / shared_slots : own_slot_size;
    block_->pins[0] =
        std::make_shared<DeviceMemory>(backend, size, size)->reserve_pin(block_->memory());
    const TaskPtr locking = executor.host_task([block = block_] { block->pins[0]->begin(); });
    executor.submit(locking);
    const std::size_t lanes = is_shared ? 1 : threads();
    const auto copier =
        std::make_shared<ParallelCopier>(is_shared ? sharing_threads(is_for_uploads) : 1);
    for (std::size_t i = 0; i < size / slot_size_; ++i) {
        Lane* lane = i < lanes ? &executor.add_host_lane() : slots_[i - lanes].lane;
        slots_.push_back({block_->memory().data() + i * slot_size_, lane, copier, locking});
    }
}

}  // namespace yoke::detail
