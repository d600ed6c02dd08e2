#pragma once

// An index table is an array that a launch only reads, and whose values go into its addresses.

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "infer/shapes.hpp"
#include "infer/summary.hpp"

namespace yoke::detail {

/// Bounds on some integers, which leave out one gap between them. So a few stray values, such as
/// the -1 that pads a row or an edge that wraps around, do not spoil the bounds of the rest.
struct Clusters {
    Span lower;
    Span upper;  ///< The same as `lower` if there is no gap.

    [[nodiscard]] Span hull() const { return {lower.low, upper.high}; }
    /// Whether the gap is most of the hull.
    [[nodiscard]] bool are_far_apart() const {
        return 2 * (upper.low - lower.high - 1) > upper.high - lower.low;
    }
};

/// The contents of a launch's index tables, for pieces that are cut along one dimension. They must
/// not change while it lives.
class IndexTables {
public:
    /// By parameter: the start of the array that it points into, or null if that is no table.
    IndexTables(std::vector<const std::byte*> arrays, std::size_t cut)
        : arrays_(std::move(arrays)), cut_(cut) {}

    [[nodiscard]] bool has(std::size_t parameter) const { return arrays_[parameter] != nullptr; }
    [[nodiscard]] std::size_t cut() const { return cut_; }

    /// Of the signed integers at those places. Nothing if there are none.
    [[nodiscard]] std::optional<Clusters> values(std::size_t parameter, const Places& places);

private:
    /// A table's elements of one size, stride and phase.
    using Column = std::tuple<const std::byte*, std::uint64_t, std::uint64_t, std::uint64_t>;

    struct Answer {
        std::size_t parameter = 0;
        Places places;
        std::optional<Clusters> values;
    };

    [[nodiscard]] std::optional<Clusters> scan(const std::byte* array, const Places& places);

    std::vector<const std::byte*> arrays_;
    std::size_t cut_;
    std::map<Column, std::vector<std::optional<Clusters>>> chunks_;  ///< Each found when needed.
    std::vector<Answer> latest_;  ///< An evaluation asks the same many times.
};

/// By parameter: which are loaded from for an address, and whose addresses such loads can bound.
struct TableRoles {
    std::vector<bool> is_table;
    std::vector<bool> is_indexed;
};

/// `may_be_table` is by parameter.
[[nodiscard]] TableRoles table_roles(std::span<const KernelSummary> variants,
                                     const std::vector<bool>& may_be_table);

}  // namespace yoke::detail
