#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <yoke/argument.hpp>
#include <yoke/report.hpp>

#include "infer/analysis.hpp"
#include "infer/evaluator.hpp"
#include "plan/footprint.hpp"
#include "support/lru_cache.hpp"

namespace yoke::detail {

/// What a launch touches, and how it may be cut.
struct SplitAnalysis {
    struct Reduce {
        Reduction op;
        Scalar scalar;
        friend bool operator==(const Reduce&, const Reduce&) = default;
    };
    struct Use {
        Footprint footprint;
        std::optional<Reduce> reduce{};
    };

    std::vector<Use> uses;
    std::size_t cut = 0;
    std::uint64_t layers = 1;  ///< See Grid::layers.
    std::string obstacle;
    std::vector<ArgumentReport> arguments;
};

using SplitAnalysisPtr = std::shared_ptr<const SplitAnalysis>;

/// The divisions of a kernel's latest kinds of launch, so that a loop works each out once.
///
/// A value that only moves reads, as an angle does, may be new at every launch. Once it has
/// changed, the launch is also divided for any such value. If that needs no more data, it serves
/// from then on.
class SplitCache {
public:
    /// All that a division depends on.
    struct Key {
        struct Pointer {
            std::size_t use = 0;
            std::uint64_t array_size = 0;
            std::size_t element_size = 0;
            bool read_only = false;
            Declaration declaration;
            friend bool operator==(const Pointer&, const Pointer&) = default;
        };

        Grid grid;
        Sizes unpadded{};
        bool group_is_given = false;
        std::vector<ArgumentValue> argument_values;  ///< By parameter; only values that matter().
        std::vector<Pointer> pointers;

        friend bool operator==(const Key&, const Key&) = default;
    };

    SplitCache(const KernelAnalysis& analysis, std::size_t parameters);

    /// Whether a by-value parameter can change what the kernel touches.
    [[nodiscard]] bool matters(std::size_t parameter) const { return matters_[parameter]; }

    /// Null if it is not known.
    [[nodiscard]] SplitAnalysisPtr find(const Key& key);
    /// `divide_for_any` is given a key that lacks some values. It returns null if what it would
    /// check depends on them.
    void add(const Key& key, const SplitAnalysisPtr& division,
             const std::function<SplitAnalysisPtr(const Key&)>& divide_for_any);

private:
    struct General {
        SplitAnalysisPtr division;
        bool serves = false;
    };

    void note_changes(const Key& key);

    std::vector<bool> matters_;
    std::vector<std::size_t> move_only_reads_;  ///< Parameters.
    std::mutex mutex_;
    LruCache<Key, SplitAnalysisPtr, 64> entries_;
    std::optional<Key> latest_;           ///< That was added.
    std::vector<std::size_t> changing_;   ///< Those of move_only_reads_ that were seen to.
    LruCache<Key, General, 16> general_;  ///< By keys without those.
};

}  // namespace yoke::detail
