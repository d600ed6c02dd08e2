#pragma once

// Holds what a closer analysis finds against brute force.

#include <span>

#include "infer/evaluator.hpp"
#include "infer/generator/array_truth.hpp"

namespace yoke::test::generator {

struct CloserCounts {
    int independent =
        0;           ///< Arrays and cuts whose footprints overlap, though no unit reads another's.
    int merged = 0;  ///< Of those.
    int contested = 0;  ///< Merges in which two devices wrote one element.
    int tabulated = 0;  ///< Arrays that a table indexes.
    int narrowed = 0;   ///< Those of which a unit then touches less than half.
};

/// If the array would be given private copies, runs three devices' writes on such, and merges them.
[[nodiscard]] Fault check_merge(const Evaluation& evaluation, std::size_t parameter, Type type,
                                const Truth& truth, std::size_t cut, Dice& dice,
                                CloserCounts& counts);

/// Bounds each array by the first, which is the table.
[[nodiscard]] Fault check_tabulation(const Evaluation& evaluation, TableKind table,
                                     std::span<const Truth> arrays, Dice& dice,
                                     CloserCounts& counts);

}  // namespace yoke::test::generator
