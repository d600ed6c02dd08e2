#include "prepare/split_cache.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

#include "infer/inference.hpp"

namespace yoke::detail {
namespace {

/// Judged by a few pieces, since only speed depends on the answer.
bool is_as_fine(const SplitAnalysis& general, const SplitAnalysis& own) {
    if (general.cut != own.cut || general.grid != own.grid || !general.is_splittable) return false;
    const std::uint64_t units = own.units();
    const auto agree = [&](const SplitAnalysis::Use& wide, const SplitAnalysis::Use& narrow) {
        const auto need_the_same = [&](Interval some) {
            const Piece piece = own.piece(some);
            return narrow.footprint.touch(piece).needed.contains(
                wide.footprint.touch(piece).needed);
        };
        return wide.merge == narrow.merge && wide.is_table == narrow.is_table &&
               need_the_same({0, 1}) && need_the_same({units / 2, units / 2 + 1}) &&
               need_the_same({units - 1, units});
    };
    return std::ranges::equal(general.uses, own.uses, agree);
}

}  // namespace

std::size_t SplitCache::Hash::operator()(const Key& key) const {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(key.data()), key.size() * sizeof(std::uint64_t)});
}

SplitCache::SplitCache(const KernelAnalysis& analysis, const std::vector<Parameter>& parameters)
    : words_(parameters.size()) {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const auto in_any_variant = [&](auto holds) {
            return std::ranges::any_of(
                analysis.variants, [&](const KernelSummary& variant) { return holds(variant, i); });
        };
        if (parameters[i].image || !in_any_variant(depends_on)) continue;
        words_[i].begin = value_words_;
        words_[i].end = value_words_ += divide_up(parameters[i].type.size, sizeof(std::uint64_t));
        if (!in_any_variant(affects_writes_or_guards)) move_only_reads_.push_back(i);
    }
}

void SplitCache::set_value(Key& key, std::size_t parameter,
                           std::span<const std::byte> value) const {
    std::memcpy(&key[words_[parameter].begin], value.data(), value.size());
}

SplitCache::Key SplitCache::without_values(Key key, std::span<const std::size_t> parameters) const {
    for (const std::size_t parameter : parameters)
        std::fill_n(&key[words_[parameter].begin], words_[parameter].size(), 0);
    // An analysis for fewer unknowns does not serve, though its other values are zeros.
    key.push_back(parameters.size());
    return key;
}

SplitAnalysisPtr SplitCache::find(const Key& key) {
    const std::lock_guard lock(mutex_);
    if (const SplitAnalysisPtr* found = entries_.find(key)) return *found;
    if (changing_.empty()) return nullptr;
    const General* general = general_.find(without_values(key, changing_));
    return general != nullptr && general->serves ? general->analysis : nullptr;
}

SplitAnalysisPtr SplitCache::find_refined(const Key& key) {
    const std::lock_guard lock(mutex_);
    const SplitAnalysisPtr* const found = refined_.find(key);
    return found != nullptr ? *found : nullptr;
}

void SplitCache::add_refined(const Key& key, const SplitAnalysisPtr& analysis) {
    const std::lock_guard lock(mutex_);
    refined_.put(key, analysis);
}

void SplitCache::note_changes(const Key& key) {
    const Key before = std::exchange(latest_, key);
    if (before.empty() ||
        without_values(before, move_only_reads_) != without_values(key, move_only_reads_))
        return;
    for (const std::size_t i : move_only_reads_) {
        const auto [first, last] = words_[i];
        if (!std::equal(&key[first], key.data() + last, &before[first]) &&
            std::ranges::count(changing_, i) == 0)
            changing_.push_back(i);
    }
}

void SplitCache::add(
    const Key& key, const SplitAnalysisPtr& analysis,
    const std::function<SplitAnalysisPtr(std::span<const std::size_t>)>& analyse_for_any) {
    std::unique_lock lock(mutex_);
    entries_.put(key, analysis);
    if (!move_only_reads_.empty()) note_changes(key);
    if (changing_.empty()) return;

    const std::vector<std::size_t> unknown = changing_;
    const Key open = without_values(key, unknown);
    const General* const known = general_.find(open);
    General general = known != nullptr ? *known : General{};
    lock.unlock();
    if (known == nullptr) general.analysis = analyse_for_any(unknown);
    general.serves = general.analysis && is_as_fine(*general.analysis, *analysis);
    lock.lock();
    general_.put(open, std::move(general));
}

}  // namespace yoke::detail
