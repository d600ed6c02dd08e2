#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "memory/merge_policy.hpp"
#include "plan/footprint.hpp"

namespace yoke::detail {

/// What an index table holds, on the host.
struct TableContents {
    const std::byte* data = nullptr;
    std::uint64_t version = 0;  ///< See Directory::version().
};

/// What a launch touches, and how it may be cut.
struct SplitAnalysis {
    struct Use {
        Footprint footprint;
        std::optional<MergePolicy> merge{};  ///< If so, devices that share it get private copies.
        bool is_table = false;    ///< Its contents could narrow the footprints of others.
        bool is_indexed = false;  ///< It is one of those.

        [[nodiscard]] bool is_reduced() const {
            return merge && std::holds_alternative<MergeByReduction>(*merge);
        }
    };

    std::vector<Use> uses;
    Grid grid;            ///< With its layers.
    std::size_t cut = 0;  ///< The dimension that units are counted along.
    bool is_splittable = true;
    /// It is not, but its dependences are yet to be tested; see refine().
    bool may_be_splittable = false;
    std::vector<bool> inferred;  ///< By parameter: from the source, and not from a declaration.

    [[nodiscard]] std::uint64_t units() const { return grid.units(cut); }
    [[nodiscard]] bool divisible() const { return is_splittable && units() > 1; }
    [[nodiscard]] bool has_tables() const { return std::ranges::any_of(uses, &Use::is_table); }
    [[nodiscard]] Piece piece(Interval some) const { return grid.piece(cut, some); }
};

using SplitAnalysisPtr = std::shared_ptr<const SplitAnalysis>;

}  // namespace yoke::detail
