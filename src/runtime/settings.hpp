#pragma once

#include <yoke/options.hpp>

namespace yoke::detail {

/// The options, with unset fields taken from the environment. Throws ArgumentError for a bad value.
[[nodiscard]] Options with_environment(Options options);

}  // namespace yoke::detail
