#pragma once

// A scalar that bounds a loop can make a launch far longer than the last that was timed.

#include <span>
#include <vector>

#include <yoke/kernel.hpp>

#include "infer/analysis.hpp"

namespace yoke::detail {

/// The integer parameters that may decide how often a loop repeats.
[[nodiscard]] std::vector<std::size_t> loop_bounds_of(const KernelAnalysis& analysis,
                                                      std::span<const Parameter> parameters);

/// The bits in the value of one.
[[nodiscard]] int magnitude_of_bound(Scalar scalar, const Bytes& bytes);

}  // namespace yoke::detail
