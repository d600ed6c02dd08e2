#include "runtime/staging.hpp"

#include <algorithm>
#include <thread>

namespace yoke::detail {
namespace {

constexpr std::size_t slots_per_thread = 2;

}  // namespace

std::size_t StagingRing::threads() {
    return std::clamp<std::size_t>(std::thread::hardware_concurrency() * 3 / 8, 1, 6);
}

StagingRing::StagingRing(const std::shared_ptr<Backend>& backend, Executor& executor)
    : storage_(threads() * slots_per_thread * slot_size, 1) {
    const std::size_t count = threads() * slots_per_thread;
    storage_.try_to_pin(0, backend, std::make_shared<PinBudget::element_type>(count * slot_size));
    for (std::size_t i = 0; i < count; ++i) {
        Lane* lane = i < threads() ? &executor.add_host_lane() : slots_[i - threads()].lane;
        slots_.push_back({storage_.data() + i * slot_size, lane, nullptr});
    }
}

}  // namespace yoke::detail
