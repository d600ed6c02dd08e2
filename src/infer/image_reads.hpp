#pragma once

#include <array>
#include <vector>

#include "infer/evaluator.hpp"
#include "plan/footprint.hpp"

namespace yoke::detail {

/// Patterns that cover the pixels of one case of a read, with its filter's margin and by its
/// sampler's rule for edges. There are some for each dimension that the range may be cut along.
[[nodiscard]] std::array<std::vector<Pattern>, 3> patterns_of_read(Evaluator& evaluator,
                                                                   const Sampling& read,
                                                                   const ImageShape& image,
                                                                   std::size_t dimensions);

}  // namespace yoke::detail
