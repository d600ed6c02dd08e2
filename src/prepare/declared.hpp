#pragma once

#include <cstddef>

#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// What a pointer argument's declaration says that it touches; with none, all of it.
/// Throws ArgumentError if the argument or the declaration does not fit.
[[nodiscard]] Footprint declared_footprint(const PreparedLaunch& launch, std::size_t parameter,
                                           const Declaration& declaration, bool writable);

/// The same for LaunchBounds, of a launch that has declarations and whose range is not empty.
/// Nothing if it has no such form.
[[nodiscard]] std::optional<DeclaredBounds> declared_bounds(const PreparedLaunch& launch,
                                                            std::size_t parameter, bool writable);

}  // namespace yoke::detail
