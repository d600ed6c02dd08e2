#pragma once

#include <cstddef>

#include "prepare/launch.hpp"

namespace yoke::detail {

/// What a pointer argument's declaration says that it touches; with none, all of it.
/// Throws ArgumentError if the argument or the declaration does not fit.
[[nodiscard]] Footprint declared_footprint(const Launch& launch, const Range& range,
                                           std::size_t parameter, const Declaration& declaration,
                                           bool writable);

}  // namespace yoke::detail
