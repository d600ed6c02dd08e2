#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <yoke/report.hpp>

#include "prepare/argument_use.hpp"
#include "prepare/cut_choice.hpp"

namespace yoke::detail {

/// An argument's footprint, for people to read.
[[nodiscard]] ArgumentReport explain_footprint(const PreparedLaunch& launch, const ArgumentUse& use,
                                               const SplitAnalysis& split);

/// Why a cut is blocked, and what would allow it.
[[nodiscard]] std::string explain_unsplittable(const PreparedLaunch& launch,
                                               std::span<const ArgumentValue> argument_values,
                                               const ArgumentsByUse& by_use, const Cut& cut);

}  // namespace yoke::detail
