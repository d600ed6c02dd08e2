#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "prepare/argument_use.hpp"
#include "prepare/merge_choice.hpp"

namespace yoke::detail {

/// One way to cut a launch, and what it would cost.
struct Cut {
    SplitAnalysis split;
    /// The uses that allow no such cut, and why if their dependences have been tested.
    std::map<std::size_t, std::optional<MergeObstacle>> blocked;
    bool needs_too_large_image = false;  ///< Even for one unit.
    double cost = 0;                     ///< The bytes that half of the launch touches.
};

/// By use: the arguments that name it.
using ArgumentsByUse = std::vector<std::vector<const ArgumentUse*>>;
[[nodiscard]] ArgumentsByUse group_by_use(const PreparedLaunch& launch,
                                          const std::vector<ArgumentUse>& arguments);

/// Whether yoke may do as it sees fit with the array that some arguments name.
[[nodiscard]] bool are_all_inferred(std::span<const ArgumentUse* const> arguments);

/// Goes by the footprints alone. If none will do, it gives the last dimension's.
[[nodiscard]] Cut best_cut(const PreparedLaunch& launch, const ArgumentsByUse& by_use);

/// Where those overlap, it tests whether units really depend on each other, and gives private
/// copies to those that do not.
[[nodiscard]] Cut best_cut_with_merges(const PreparedLaunch& launch, const ArgumentsByUse& by_use,
                                       std::span<const ArgumentValue> argument_values);

}  // namespace yoke::detail
