#pragma once

#include <string>
#include <vector>

#include <yoke/report.hpp>

#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// Gives a launch's uses their footprints, and decides whether and where it can be cut. Null for an
/// empty range. Throws ArgumentError for a launch or a declaration that is known to be wrong.
[[nodiscard]] SplitAnalysisPtr analyse(const PreparedLaunch& launch);

/// The same if it is known already, which takes next to no time, and else null.
[[nodiscard]] SplitAnalysisPtr find_analysis(const PreparedLaunch& launch);

/// An analysis, for people to read.
struct SplitExplanation {
    std::string unsplittable_reason;  ///< Empty if it can be split.
    std::vector<ArgumentReport> arguments;
};

/// It analyses the launch anew, whose range is not empty.
[[nodiscard]] SplitExplanation explain_split(const PreparedLaunch& launch);

}  // namespace yoke::detail
