#pragma once

// A kernel past any of these gets no summary. They bound the analyser's time and stack, and the
// library's, which recurses over nodes.

#include <cstddef>

#include "infer/summary.hpp"

namespace yoke::analyser::limits {

inline constexpr std::size_t instructions = 200'000;  ///< With every call inlined.
inline constexpr std::size_t nodes = detail::max_summary_nodes;
inline constexpr std::size_t accesses = 2'000;
inline constexpr std::size_t depth = detail::max_summary_depth;  ///< Of an expression, or of calls.

// Past these, a value or a condition is just unknown.

/// It leaves room for an address or a guard to be made of such values.
inline constexpr std::size_t value_depth = depth - depth / 5;
/// Of the instructions that one expression comes from, some of which make no node.
inline constexpr std::size_t chain = 2'000;
/// Of operations, one inside another, that mix the bits of two variables, as a hash's do.
inline constexpr std::size_t mixings = 8;
/// The values that loops carry, and that are followed.
inline constexpr std::size_t carried_values = 256;

}  // namespace yoke::analyser::limits
