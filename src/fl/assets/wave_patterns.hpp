#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <yoke/fl/image.hpp>

#include "fl/language/program.hpp"

namespace yoke::fl::detail {

using Colour = std::array<std::uint8_t, 4>;
using PatternId = std::uint16_t;

/// A pattern's sides are left, right, top and bottom, so `side ^ 1` is the opposite one.
inline constexpr std::size_t side_count = 4;

/// All the patterns that show the same pixels to a neighbour on one side make an edge. They allow
/// the same neighbours, so propagation counts edges and never looks at pairs of patterns.
struct Edge {
    std::size_t side = 0;
    PatternId patterns = 0;          ///< How many have it.
    std::vector<PatternId> matches;  ///< The neighbours that agree with it, and with no other.
};

struct Pattern {
    std::vector<Colour> pixels;  ///< N rows of N.
    std::uint32_t weight = 0;
    std::array<std::uint32_t, side_count> edges{};
};

/// A sample's distinct windows, by first appearance, and how they fit together.
struct PatternSet {
    std::vector<Pattern> patterns;
    std::vector<Edge> edges;
};

/// Throws ArgumentError for a sample that is too small, too large or too varied.
[[nodiscard]] PatternSet patterns_of(const Image& sample, const WaveSettings& settings);

}  // namespace yoke::fl::detail
