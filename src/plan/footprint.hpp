#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "plan/grid.hpp"
#include "plan/region.hpp"

namespace yoke::detail {

/// How an address follows one dimension's global id: by `step * ((id - origin) / grain)` bytes.
struct Axis {
    std::int64_t step = 0;
    std::uint64_t grain = 1;
    std::uint64_t origin = 0;
    Interval ids = Interval::all();  ///< Items with other ids touch nothing.
};

/// The bytes that items touch: `width` of them, at `offset` plus a term for each axis.
struct Pattern {
    std::int64_t offset = 0;
    std::uint64_t width = 0;
    std::array<Axis, 3> axes{};
    Interval bounds = Interval::all();  ///< What falls outside is not touched.

    /// The same bytes, whatever the item.
    static Pattern fixed(Interval bytes) {
        return {static_cast<std::int64_t>(bytes.begin), bytes.size(), {}, bytes};
    }

    [[nodiscard]] Region region(const Piece& piece) const;
};

/// The bytes of one array that a piece needs, and changes.
struct Touch {
    Region needed;   ///< Must hold current contents beforehand.
    Region written;  ///< Holds the only current contents afterwards.

    [[nodiscard]] Region all() const { return needed | written; }
};

/// What a launch does to one array, through every argument that names it.
struct Footprint {
    std::vector<Pattern> reads;       ///< May be read before they are written.
    std::vector<Pattern> writes;      ///< May be written.
    std::vector<Pattern> overwrites;  ///< Are surely written; a part of `writes`.

    void add(const Footprint& other);

    /// What may be written has holes, so it is needed too, unless it is surely overwritten.
    [[nodiscard]] Touch touch(const Piece& piece) const;

    /// True only if no unit of the cut writes a byte that another unit reads or writes.
    [[nodiscard]] bool allows_cut(const Grid& grid, std::size_t cut) const;
};

}  // namespace yoke::detail
