#include "launch/division.hpp"

#include <algorithm>

#include "infer/inference.hpp"

namespace yoke::detail {
namespace {

constexpr std::size_t most_entries = 64;

}  // namespace

DivisionCache::DivisionCache(const KernelAnalysis& analysis, std::size_t parameters) {
    for (std::size_t i = 0; i < parameters; ++i) {
        matters_.push_back(std::ranges::any_of(
            analysis.readings,
            [&](const KernelSummary& reading) { return depends_on(reading, i); }));
    }
}

std::shared_ptr<const Division> DivisionCache::find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::ranges::find_if(entries_, [&](const auto& entry) { return entry.first == key; });
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->second;
}

void DivisionCache::add(Key key, std::shared_ptr<const Division> division) {
    const std::lock_guard lock(mutex_);
    entries_.emplace_front(std::move(key), std::move(division));
    if (entries_.size() > most_entries) entries_.pop_back();
}

}  // namespace yoke::detail
