#include "launch/division.hpp"

#include <algorithm>

#include "infer/inference.hpp"

namespace yoke::detail {

DivisionCache::DivisionCache(const KernelAnalysis& analysis, std::size_t parameters) {
    for (std::size_t i = 0; i < parameters; ++i) {
        matters_.push_back(std::ranges::any_of(
            analysis.readings,
            [&](const KernelSummary& reading) { return depends_on(reading, i); }));
    }
}

std::shared_ptr<const Division> DivisionCache::find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto* found = entries_.find(key);
    return found != nullptr ? *found : nullptr;
}

void DivisionCache::add(Key key, std::shared_ptr<const Division> division) {
    const std::lock_guard lock(mutex_);
    entries_.put(std::move(key), std::move(division));
}

}  // namespace yoke::detail
