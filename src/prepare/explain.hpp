#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <yoke/report.hpp>

#include "prepare/argument_use.hpp"

namespace yoke::detail {

/// An argument's footprint, for people to read.
[[nodiscard]] ArgumentReport explain_footprint(const PreparedLaunch& launch, const ArgumentUse& use,
                                               std::size_t cut, bool reduces);

/// Why the arguments that name one array, with that footprint between them, allow no cut, and what
/// would.
[[nodiscard]] std::string explain_unsplittable(const PreparedLaunch& launch,
                                               std::span<const ArgumentValue> argument_values,
                                               const std::vector<const ArgumentUse*>& uses,
                                               const Footprint& footprint, std::size_t cut);

}  // namespace yoke::detail
