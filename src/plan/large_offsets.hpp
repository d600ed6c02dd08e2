#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "plan/grid.hpp"

namespace yoke::detail {

/// How a range runs on a driver that truncates large global offsets. It is cut into windows, each
/// of which runs at the low bits of its offset. The high bits travel as the offset of the third
/// dimension, and a prelude adds them back, so one build serves every window.
struct LargeOffsets {
    std::size_t dimensions = 1;
    unsigned low_bits = 0;

    /// Nothing if the driver can run the grid as it is. `max_offset` is one less than a power
    /// of 2.
    [[nodiscard]] static std::optional<LargeOffsets> of(const Grid& grid, std::uint64_t max_offset);

    /// Of each of the range's dimensions, which share those that an offset may have.
    [[nodiscard]] unsigned high_bits() const {
        return low_bits / static_cast<unsigned>(dimensions);
    }

    /// Whether it can stand for the grid's ids.
    [[nodiscard]] bool reaches(const Grid& grid) const;

    /// Tiles that make up a tile, each no wider than a window.
    [[nodiscard]] std::vector<Tile> windows(const Tile& tile) const;

    /// One of those as the driver is given it, in three dimensions.
    [[nodiscard]] Tile carried(Tile window) const;
};

}  // namespace yoke::detail
