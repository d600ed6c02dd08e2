#pragma once

#include <span>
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

/// A closer analysis, which takes far longer. It tests dependences where footprints overlap, and
/// bounds footprints by `tables`. Those are by use, and either empty or there for each table.
[[nodiscard]] SplitAnalysisPtr refine(const PreparedLaunch& launch,
                                      std::span<const TableContents> tables = {});

/// The same if it is known already, and else null. Only the tables' versions are looked at.
[[nodiscard]] SplitAnalysisPtr find_refined(const PreparedLaunch& launch,
                                            std::span<const TableContents> tables = {});

/// An analysis, for people to read.
struct SplitExplanation {
    std::string unsplittable_reason;  ///< Empty if it can be split.
    std::vector<ArgumentReport> arguments;
    std::uint64_t units = 1;
};

/// It analyses the launch anew, whose range is not empty.
[[nodiscard]] SplitExplanation explain_split(const PreparedLaunch& launch);

}  // namespace yoke::detail
