#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <yoke/range.hpp>

#include "plan/region.hpp"

namespace yoke::detail {

using Sizes = Range::Sizes;

constexpr std::uint64_t product(const Sizes& sizes) {
    return sizes[0] * sizes[1] * sizes[2];
}

/// A box of global ids.
using Piece = std::array<Interval, 3>;

/// What one kernel command runs: its group size divides its size.
struct Tile {
    Sizes offset{};
    Sizes size{};
    Sizes group{};
};

/// What a driver takes in one kernel command.
struct CommandLimits {
    std::uint64_t size = std::numeric_limits<std::uint64_t>::max();    ///< In each dimension.
    std::uint64_t groups = std::numeric_limits<std::uint64_t>::max();  ///< In all.

    /// Whether no tile of a range of this size can be past them.
    [[nodiscard]] bool surely_admit(const Sizes& range) const {
        return product(range) <= std::min(size, groups);
    }
    /// How many tiles split() gives.
    [[nodiscard]] std::uint64_t commands_for(const Tile& tile) const;
    /// Tiles within the limits that make up a tile.
    [[nodiscard]] std::vector<Tile> split(const Tile& tile) const;
};

/// The most commands that a piece is run in. Each is kept until its launch ends.
inline constexpr std::uint64_t max_commands = std::uint64_t{1} << 18;

/// A range whose group size is settled. It is cut in units: layers of whole work-groups.
struct Grid {
    std::size_t dimensions = 1;
    Sizes offset{};
    Sizes size{1, 1, 1};   ///< Padding included.
    Sizes group{1, 1, 1};  ///< Need not divide `size` if the kernel cannot tell groups apart.

    Sizes layers{1, 1, 1};  ///< Work-groups that a unit is thick.

    [[nodiscard]] std::uint64_t groups(std::size_t d) const { return divide_up(size[d], group[d]); }
    [[nodiscard]] std::uint64_t thickness(std::size_t cut) const {
        return group[cut] * layers[cut];
    }
    [[nodiscard]] std::uint64_t units(std::size_t cut) const {
        return divide_up(size[cut], thickness(cut));
    }
    [[nodiscard]] Piece whole() const;
    [[nodiscard]] Piece piece(std::size_t cut, Interval units) const;

    /// A piece as a body of whole groups, and tails for what is left. A tail's group is as wide as
    /// the tail, or, with `thin_tails`, one item wide.
    [[nodiscard]] std::vector<Tile> tiles(const Piece& piece, bool thin_tails) const;

    friend bool operator==(const Grid&, const Grid&) = default;
};

/// What every device of a launch allows, and wants, of a work-group.
struct GroupLimits {
    std::uint64_t items = 1;
    Sizes sizes{1, 1, 1};
    std::uint64_t preferred_multiple = 1;  ///< Smaller groups waste lanes.
};

inline constexpr std::uint64_t usual_group_items = 256;

/// A group size that suits a range. With `must_divide` it divides the range; else it may leave
/// tails.
[[nodiscard]] Sizes choose_group(const Sizes& size, const GroupLimits& limits, bool must_divide);

}  // namespace yoke::detail
