#include "flow/sequence/fold_cache.hpp"

#include <yoke/error.hpp>

#include "runtime/core.hpp"

namespace yoke::detail {
namespace {

constexpr std::size_t max_entries = 64;

/// Drops what no sequence uses, once there is much of it.
template <class Map>
void make_room(Map& map) {
    if (map.size() < max_entries) return;
    std::erase_if(map, [](const auto& entry) { return entry.second.use_count() <= 1; });
}

/// All that a FoldedKernel depends on.
std::string key_of(const FoldShape& shape, std::string text) {
    text += shape.small_ids ? 's' : 'l';
    for (const FoldShape::Slot& slot : shape.slots) text += slot.counter ? 'r' : '-';
    for (const FoldShape::Call& call : shape.calls) {
        for (const FoldShape::Argument& argument : call.arguments)
            text += argument.reads_old ? 'o' : 'n';
    }
    return text;
}

}  // namespace

FoldCache& FoldCache::of(Core& core, KernelState& first) {
    const auto guard = core.scheduler.lock();
    if (!first.folds) first.folds = std::make_shared<FoldCache>();
    return *first.folds;
}

std::shared_ptr<FoldedKernel> FoldCache::kernel(const Core& core, const FoldShape& shape,
                                                FoldForm form) {
    const std::string text = folded_kernel_text(shape, form);
    std::string key = key_of(shape, text);
    const std::lock_guard lock(mutex_);
    if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;

    std::shared_ptr<FoldedKernel> kernel;
    try {
        kernel = std::make_shared<FoldedKernel>(core, shape, text);
    } catch (const Error& error) {
        core.log(LogLevel::warning, "launches from kernel '{}' on are not folded: {}",
                 shape.calls.front().kernel->name, error.what());
    }
    make_room(kernels_);
    return kernels_[std::move(key)] = kernel;
}

std::shared_ptr<FoldTimings> FoldCache::timings(const std::string& key,
                                                const FoldPolicy::Prior& prior) {
    const std::lock_guard lock(mutex_);
    if (const auto known = timings_.find(key); known != timings_.end()) return known->second;
    make_room(timings_);
    return timings_[key] = std::make_shared<FoldTimings>(prior);
}

}  // namespace yoke::detail
