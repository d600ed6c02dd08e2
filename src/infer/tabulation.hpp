#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "infer/evaluator.hpp"
#include "infer/index_tables.hpp"

namespace yoke::detail {

/// What a launch touches of some arrays, unit by unit, given what its index tables hold.
struct Tabulation {
    Grid grid;                         ///< With the layers that make a unit.
    std::vector<RegionTable> regions;  ///< By array.
};

struct TabulationRequest {
    std::span<const KernelSummary> variants;
    Grid grid;
    std::span<const ArgumentValue> argument_values;
    /// By parameter: the array that it points into, counting only those that are wanted.
    std::vector<std::optional<std::size_t>> array_of;
    std::uint64_t max_units = 0;
};

/// Nothing if it would take too long.
[[nodiscard]] std::optional<Tabulation> tabulate(const TabulationRequest& request,
                                                 IndexTables& tables);

}  // namespace yoke::detail
