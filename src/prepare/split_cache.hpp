#pragma once

#include <functional>
#include <mutex>
#include <span>

#include <yoke/kernel.hpp>

#include "infer/analysis.hpp"
#include "prepare/split_analysis.hpp"
#include "support/lru_cache.hpp"

namespace yoke::detail {

/// The analyses of a kernel's latest kinds of launch, so that a loop works each out once. Any
/// thread may use it.
///
/// A value that only moves reads, as an angle does, may be new at every launch. Once it has
/// changed, the launch is also analysed for any such value. If that needs no more data, it serves
/// from then on.
class SplitCache {
public:
    /// All that an analysis depends on: the values that matter(), and then what its maker adds.
    using Key = InlineVector<std::uint64_t, 64>;

    SplitCache(const KernelAnalysis& analysis, const std::vector<Parameter>& parameters);

    /// Whether a by-value parameter can change what the kernel touches.
    [[nodiscard]] bool matters(std::size_t parameter) const { return !words_[parameter].empty(); }
    /// With room for the values.
    [[nodiscard]] Key blank_key() const { return Key(value_words_); }
    void set_value(Key& key, std::size_t parameter, std::span<const std::byte> value) const;

    /// Null if it is not known.
    [[nodiscard]] SplitAnalysisPtr find(const Key& key);

    /// `analyse_for_any` is given the parameters whose values it must not count on. It returns null
    /// if what it would check depends on them.
    void add(const Key& key, const SplitAnalysisPtr& analysis,
             const std::function<SplitAnalysisPtr(std::span<const std::size_t>)>& analyse_for_any);

    // The same for closer analyses, which are larger.
    [[nodiscard]] SplitAnalysisPtr find_refined(const Key& key);
    void add_refined(const Key& key, const SplitAnalysisPtr& analysis);

private:
    struct Hash {
        std::size_t operator()(const Key& key) const;
    };

    struct General {
        SplitAnalysisPtr analysis;
        bool serves = false;
    };

    [[nodiscard]] Key without_values(Key key, std::span<const std::size_t> parameters) const;
    void note_changes(const Key& key);

    std::vector<Interval> words_;  ///< By parameter: where its value lies in a key.
    std::size_t value_words_ = 0;
    std::vector<std::size_t> move_only_reads_;  ///< Parameters.

    std::mutex mutex_;  ///< Guards what follows. It is not held while anything is analysed.
    LruCache<Key, SplitAnalysisPtr, 256, Hash> entries_;
    LruCache<Key, SplitAnalysisPtr, 64, Hash> refined_;
    Key latest_;                                ///< That was added.
    std::vector<std::size_t> changing_;         ///< Those of move_only_reads_ that were seen to.
    LruCache<Key, General, 16, Hash> general_;  ///< By keys without those.
};

}  // namespace yoke::detail
