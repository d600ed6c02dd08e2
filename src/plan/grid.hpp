#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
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

/// A group size that suits a range. With `must_divide` it divides the range; else it may leave
/// tails.
[[nodiscard]] Sizes choose_group(const Sizes& size, const GroupLimits& limits, bool must_divide);

}  // namespace yoke::detail
