#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "plan/grid.hpp"
#include "plan/region.hpp"

namespace yoke::detail {

/// The bytes of one array that each unit of a launch may touch, where no formula gives them.
struct RegionTable {
    struct Entry {
        Region read;
        Region written;
    };

    std::size_t cut = 0;
    std::uint64_t first_id = 0;
    std::uint64_t thickness = 1;  ///< The ids in a unit.
    std::vector<Entry> units;

    /// Of all the units that the piece has ids of.
    [[nodiscard]] Entry touched(const Piece& piece) const;

    /// Those that one unit may write and another may use.
    [[nodiscard]] Region shared_bytes() const;
};

}  // namespace yoke::detail
