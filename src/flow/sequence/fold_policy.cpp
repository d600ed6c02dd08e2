#include "flow/sequence/fold_policy.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

/// Watchdogs allow two seconds or more, which leaves room for rounds to grow dearer.
constexpr double aimed_seconds = 0.02;
constexpr double longest_pass_seconds = 0.2;
constexpr double passes_limit = 1 << 20;

/// The first timing of either kind pays for cold caches and fresh pages.
constexpr int timings_to_compare = 2;

}  // namespace

void FoldPolicy::observe(const Timing& timing) {
    Record& record = timing.folded ? folded_ : unfolded_;
    record.timings = std::min(record.timings + 1, timings_to_compare);
    record.best = std::min(record.best, timing.seconds / static_cast<double>(timing.passes));
    if (timing.folded) latest_ = timing;
}

/// A CPU's compiler may fail to vectorise the folded kernel, which can cost more than the launches
/// and the memory traffic that are saved.
bool FoldPolicy::is_in_doubt() const {
    return prior_.cpus_only && folded_.best > prior_.launch_seconds;
}

bool FoldPolicy::is_learning() const {
    return folded_.timings < timings_to_compare ||
           (is_in_doubt() && unfolded_.timings < timings_to_compare);
}

FoldPolicy::Advice FoldPolicy::advice() const {
    if (folded_.timings < timings_to_compare) return Advice::fold;
    if (!prior_.cpus_only && folded_.best > longest_pass_seconds) return Advice::too_long;
    if (!is_in_doubt()) return Advice::fold;
    if (unfolded_.timings < timings_to_compare) return Advice::compare;
    return folded_.best <= unfolded_.best ? Advice::fold : Advice::slower;
}

std::uint64_t FoldPolicy::max_passes() const {
    if (latest_.seconds <= 0) return prior_.safe_passes;
    const double passes = static_cast<double>(latest_.passes) * aimed_seconds / latest_.seconds;
    return static_cast<std::uint64_t>(std::clamp(passes, 1.0, passes_limit));
}

}  // namespace yoke::detail
