#include "plan/grid.hpp"

#include <algorithm>
#include <bit>

namespace yoke::detail {
namespace {

constexpr std::uint64_t usual_group_width = 64;  ///< Where there are rows to spend the rest on.
constexpr std::uint64_t enough_groups = 64;      ///< For cores and devices to share evenly.

std::uint64_t largest_divisor(std::uint64_t size, std::uint64_t limit) {
    std::uint64_t divisor = std::min(size, limit);
    while (size % divisor != 0) --divisor;
    return divisor;
}

/// A power of two, since some drivers compile anew for each group size; if one nearly as large
/// leaves no tail, that one.
std::uint64_t round_size(std::uint64_t size, std::uint64_t limit) {
    const std::uint64_t largest = std::bit_floor(std::min(size, limit));
    return largest >= 64 && size % largest != 0 && size % (largest / 2) == 0 ? largest / 2
                                                                             : largest;
}

/// The size of the largest part of a tile that is within the limits.
Sizes largest_command(const Tile& tile, const CommandLimits& limits) {
    Sizes size{};
    std::uint64_t budget = limits.groups;
    for (std::size_t d = 0; d < 3; ++d) {
        const std::uint64_t groups = std::clamp<std::uint64_t>(
            std::min(tile.size[d], limits.size) / tile.group[d], 1, budget);
        size[d] = groups * tile.group[d];
        budget /= groups;
    }
    return size;
}

}  // namespace

std::uint64_t CommandLimits::commands_for(const Tile& tile) const {
    const Sizes step = largest_command(tile, *this);
    return divide_up(tile.size[0], step[0]) * divide_up(tile.size[1], step[1]) *
           divide_up(tile.size[2], step[2]);
}

std::vector<Tile> CommandLimits::split(const Tile& tile) const {
    const Sizes step = largest_command(tile, *this);
    std::vector<Tile> parts(commands_for(tile), tile);
    for (std::uint64_t number = 0; Tile & part : parts) {
        std::uint64_t rest = number++;
        for (std::size_t d = 0; d < 3; ++d) {
            const std::uint64_t across = divide_up(tile.size[d], step[d]);
            const std::uint64_t begin = rest % across * step[d];
            rest /= across;
            part.offset[d] += begin;
            part.size[d] = std::min(step[d], tile.size[d] - begin);
        }
    }
    return parts;
}

Piece Grid::whole() const {
    Piece ids;
    for (std::size_t d = 0; d < 3; ++d) ids[d] = {offset[d], offset[d] + size[d]};
    return ids;
}

Piece Grid::piece(std::size_t cut, Interval units) const {
    Piece ids = whole();
    ids[cut] = {offset[cut] + std::min(size[cut], units.begin * thickness(cut)),
                offset[cut] + std::min(size[cut], units.end * thickness(cut))};
    return ids;
}

std::vector<Tile> Grid::tiles(const Piece& piece, bool thin_tails) const {
    std::vector<Tile> tiles;
    for (unsigned tails = 0; tails < 1U << dimensions; ++tails) {
        Tile tile;
        for (std::size_t d = 0; d < 3; ++d) {
            const std::uint64_t rest = piece[d].size() % group[d];
            const bool is_tail = ((tails >> d) & 1U) != 0;
            tile.offset[d] = is_tail ? piece[d].end - rest : piece[d].begin;
            tile.size[d] = is_tail ? rest : piece[d].size() - rest;
            tile.group[d] = group[d];
            if (is_tail) tile.group[d] = thin_tails ? 1 : rest;
        }
        if (product(tile.size) > 0) tiles.push_back(tile);
    }
    return tiles;
}

Sizes choose_group(const Sizes& size, const GroupLimits& limits, bool must_divide) {
    std::uint64_t budget = std::min(usual_group_items, limits.items);
    while (budget / 2 >= limits.preferred_multiple && product(size) / budget < enough_groups) {
        budget /= 2;
    }
    Sizes group{};
    for (std::size_t d = 0; d < 3; ++d) {
        std::uint64_t limit = std::min(budget, limits.sizes[d]);
        if (d == 0 && size[1] * size[2] >= usual_group_items / usual_group_width) {
            limit = std::min(limit, usual_group_width);
        }
        group[d] = must_divide ? largest_divisor(size[d], limit) : round_size(size[d], limit);
        budget /= group[d];
    }
    return group;
}

}  // namespace yoke::detail
