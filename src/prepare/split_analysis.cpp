#include "prepare/split_analysis.hpp"

#include <algorithm>

#include "infer/inference.hpp"

namespace yoke::detail {
namespace {

using Key = SplitCache::Key;

Key without_values(Key key, const std::vector<std::size_t>& parameters) {
    for (const std::size_t parameter : parameters) key.argument_values[parameter].value.clear();
    return key;
}

/// Judged by a few pieces, since only speed depends on the answer.
bool is_as_fine(const SplitAnalysis& general, const SplitAnalysis& own, Grid grid) {
    if (general.cut != own.cut || general.layers != own.layers || !general.obstacle.empty())
        return false;
    grid.layers[own.cut] = own.layers;
    const std::uint64_t units = grid.units(own.cut);
    const auto agree = [&](const SplitAnalysis::Use& wide, const SplitAnalysis::Use& narrow) {
        const auto need_the_same = [&](Interval some) {
            const Piece piece = grid.piece(own.cut, some);
            return (wide.footprint.touch(piece).needed - narrow.footprint.touch(piece).needed)
                .empty();
        };
        return wide.reduce == narrow.reduce && need_the_same({0, 1}) &&
               need_the_same({units / 2, units / 2 + 1}) && need_the_same({units - 1, units});
    };
    return std::ranges::equal(general.uses, own.uses, agree);
}

}  // namespace

SplitCache::SplitCache(const KernelAnalysis& analysis, std::size_t parameters) {
    for (std::size_t i = 0; i < parameters; ++i) {
        const auto in_any_variant = [&](auto holds) {
            return std::ranges::any_of(
                analysis.variants, [&](const KernelSummary& variant) { return holds(variant, i); });
        };
        matters_.push_back(in_any_variant(depends_on));
        if (matters_.back() && !in_any_variant(affects_writes_or_guards))
            move_only_reads_.push_back(i);
    }
}

SplitAnalysisPtr SplitCache::find(const Key& key) {
    const std::lock_guard lock(mutex_);
    if (const SplitAnalysisPtr* found = entries_.find(key)) return *found;
    if (changing_.empty()) return nullptr;
    const General* general = general_.find(without_values(key, changing_));
    return general != nullptr && general->serves ? general->division : nullptr;
}

void SplitCache::note_changes(const Key& key) {
    const std::optional<Key> before = std::exchange(latest_, key);
    if (!before ||
        without_values(*before, move_only_reads_) != without_values(key, move_only_reads_))
        return;
    for (const std::size_t i : move_only_reads_) {
        if (before->argument_values[i] != key.argument_values[i] &&
            std::ranges::count(changing_, i) == 0)
            changing_.push_back(i);
    }
}

void SplitCache::add(const Key& key, const SplitAnalysisPtr& division,
                     const std::function<SplitAnalysisPtr(const Key&)>& divide_for_any) {
    const std::lock_guard lock(mutex_);
    entries_.put(key, division);
    if (!move_only_reads_.empty()) note_changes(key);
    if (changing_.empty()) return;
    const Key open = without_values(key, changing_);
    General* const known = general_.find(open);
    General& general = known != nullptr ? *known : general_.put(open, {divide_for_any(open)});
    general.serves = general.division && is_as_fine(*general.division, *division, key.grid);
}

}  // namespace yoke::detail
