#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flow/sequence/recording.hpp"
#include "plan/footprint.hpp"
#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// What folding needs to know of one step. It holds for any arrays of the same sizes, in any round.
struct FoldFacts {
    struct Parameter {
        /// As inferred, whatever is declared: a declaration speaks of rows and groups, not items.
        std::array<Footprint, 3> by_cut{};
        bool hidden = false;      ///< See Folding::hidden.
        std::uint64_t bytes = 0;  ///< Of its array, or part of one.
        std::optional<RoundCounter> counter{};

        [[nodiscard]] bool reads() const { return !by_cut[0].reads.empty(); }
        [[nodiscard]] bool writes() const { return !by_cut[0].writes.empty(); }
    };

    /// Why the step folds with no other, or empty. If it is set, the rest means nothing.
    std::string unfoldable_reason;

    Grid grid{};  ///< In groups of one item.
    std::vector<bool> eligible{};
    /// A pattern's source is the Scalar that its access takes the memory for.
    std::vector<Parameter> parameters{};
    bool hides_aliasing = false;  ///< See Folding::hides_aliasing.
};

/// `launch` is the step's, prepared.
[[nodiscard]] FoldFacts fold_facts_of(const BoundLaunch& step, const PreparedLaunch& launch,
                                      std::span<const RoundCounter> counters);

/// Gives all the scalars that a compiler takes to alias one value, and opaque to those that may
/// alias any.
[[nodiscard]] Scalar alias_class(Scalar scalar);

}  // namespace yoke::detail
