#pragma once

#include <vector>

#include <yoke/argument.hpp>
#include <yoke/kernel.hpp>

#include "numbers.hpp"

namespace yoke::cli {

/// The value for a parameter such as a float4. Throws ArgumentError unless there is a number for
/// each component, which its type can hold.
[[nodiscard]] Argument vector_argument(const std::vector<Number>& numbers,
                                       const Parameter& parameter);

}  // namespace yoke::cli
