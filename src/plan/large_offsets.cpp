#include "plan/large_offsets.hpp"

#include <algorithm>
#include <bit>

namespace yoke::detail {

std::optional<LargeOffsets> LargeOffsets::of(const Grid& grid, std::uint64_t max_offset) {
    const auto is_near = [&](Interval ids) { return ids.end - 1 <= max_offset; };
    if (product(grid.size) == 0 || std::ranges::all_of(grid.whole(), is_near)) return std::nullopt;
    // A window may start anywhere within another's width, so each has half of the ids.
    return LargeOffsets{grid.dimensions, static_cast<unsigned>(std::bit_width(max_offset)) - 1};
}

bool LargeOffsets::reaches(const Grid& grid) const {
    const auto is_within = [&](Interval ids) {
        return (ids.end - 1) >> low_bits >> high_bits() == 0;
    };
    return dimensions < 3 && std::ranges::all_of(grid.whole(), is_within) &&
           std::ranges::max(grid.size) >> low_bits < max_commands;
}

std::vector<Tile> LargeOffsets::windows(const Tile& tile) const {
    const auto width = [&](std::size_t d) {
        return (std::uint64_t{1} << low_bits) / tile.group[d] * tile.group[d];
    };
    std::vector<Tile> windows;
    for (std::uint64_t y = 0; y < tile.size[1]; y += width(1)) {
        for (std::uint64_t x = 0; x < tile.size[0]; x += width(0)) {
            windows.push_back(
                {{tile.offset[0] + x, tile.offset[1] + y, 0},
                 {std::min(width(0), tile.size[0] - x), std::min(width(1), tile.size[1] - y), 1},
                 tile.group});
        }
    }
    return windows;
}

Tile LargeOffsets::carried(Tile window) const {
    for (std::size_t d = 0; d < dimensions; ++d) {
        window.offset[2] |= window.offset[d] >> low_bits << (d * high_bits());
        window.offset[d] &= (std::uint64_t{1} << low_bits) - 1;
    }
    return window;
}

}  // namespace yoke::detail
