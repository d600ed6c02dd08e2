#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "contenders/resident_contender.hpp"

namespace yoke::bench {

/// A logistic_job() as one CUDA graph with a launch for each round, on the card of that name.
/// Null if CUDA has no such card, or if the benchmarks were built without CUDA.
[[nodiscard]] std::unique_ptr<ResidentContender> make_cuda_graph(const std::string& card,
                                                                 const std::vector<float>& values,
                                                                 float rate, std::size_t rounds);

}  // namespace yoke::bench
