#pragma once

#include <cstdint>

#include "plan/region.hpp"

namespace yoke::detail {

/// Some bytes of an array that is seen as rows of one pitch.
struct Rectangle {
    Interval rows;
    Interval columns;
};

using Rectangles = InlineVector<Rectangle, 8>;

/// Disjoint ones that make up the part of the region below `size`.
[[nodiscard]] Rectangles rectangles_of(const Region& region, std::uint64_t size,
                                       std::uint64_t pitch);

/// A region needs so many runs to have a pitch.
inline constexpr std::size_t min_rows_for_pitch = 8;

/// The pitch at which the region is far fewer rectangles than runs, or else zero.
[[nodiscard]] std::uint64_t pitch_of(const Region& region);

}  // namespace yoke::detail
