#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "plan/grid.hpp"
#include "plan/region.hpp"
#include "plan/region_table.hpp"

namespace yoke::detail {

/// Holds any sum of a few products of 64-bit steps and ids.
__extension__ using Wide = __int128;

[[nodiscard]] constexpr Wide absolute(Wide value) {
    return value < 0 ? -value : value;
}

/// How an address follows one dimension's global id: by `step * ((id - origin) * rate / grain)`
/// bytes.
struct Axis {
    std::int64_t step = 0;
    std::uint64_t grain = 1;
    std::int64_t origin = 0;         ///< No id is below it.
    Interval ids = Interval::all();  ///< Items with other ids touch nothing.
    std::uint64_t rate = 1;          ///< Only a read of an image has another.

    friend bool operator==(const Axis&, const Axis&) = default;
};

/// The bytes that items touch: `width` of them, at `offset` plus a term for each axis. A piece gets
/// the one run that spans all of its items' bytes, repeated `rows` times.
struct Pattern {
    static constexpr std::uint64_t max_rows = std::uint64_t{1} << 20;

    std::int64_t offset = 0;
    std::uint64_t width = 0;
    std::array<Axis, 3> axes{};
    Interval bounds = Interval::all();  ///< What falls outside is not touched.

    std::uint64_t rows = 1;
    std::uint64_t pitch = 0;
    /// The run is cut to these before it is repeated.
    std::int64_t row_begin = std::numeric_limits<std::int64_t>::min();
    std::int64_t row_end = std::numeric_limits<std::int64_t>::max();

    std::uint32_t source = 0;  ///< For its maker to tell where it came from.

    /// The same bytes, whatever the item.
    static Pattern fixed(Interval bytes) {
        return {static_cast<std::int64_t>(bytes.begin), bytes.size(), {}, bytes};
    }

    [[nodiscard]] Region region(const Piece& piece) const;
    /// The region's size, or a little more.
    [[nodiscard]] std::uint64_t size(const Piece& piece) const;

    friend bool operator==(const Pattern&, const Pattern&) = default;
};

/// Whether it is plain that what one unit touches through `a`, no other touches through `b`.
[[nodiscard]] bool units_are_apart(const Pattern& a, const Pattern& b, const Grid& grid,
                                   std::size_t cut);

/// The bytes of one array that a piece needs, and changes.
struct AccessRegions {
    Region needed;   ///< Must hold current contents beforehand.
    Region written;  ///< Holds the only current contents afterwards.

    [[nodiscard]] Region all() const { return needed | written; }
};

/// What a launch does to one array, through every argument that names it.
struct Footprint {
    std::vector<Pattern> reads;       ///< May be read before they are written.
    std::vector<Pattern> writes;      ///< May be written.
    std::vector<Pattern> overwrites;  ///< Are surely written, with no gap in any run.
    /// If it is set, touch() takes from it what may be read and written. The patterns still hold.
    std::shared_ptr<const RegionTable> table{};

    void add(const Footprint& other);

    /// What may be written has holes, so it is needed too, unless it is surely overwritten.
    [[nodiscard]] AccessRegions touch(const Piece& piece) const;

    /// A write, and a read or write, by which one unit may write a byte that another uses.
    [[nodiscard]] std::optional<std::pair<Pattern, Pattern>> conflict(const Grid& grid,
                                                                      std::size_t cut) const;
    [[nodiscard]] bool allows_cut(const Grid& grid, std::size_t cut) const {
        return !conflict(grid, cut);
    }

    /// Fewer patterns that cover these: neighbours that move alike become one.
    [[nodiscard]] Footprint merged() const;

    /// For a launch that is not divided, where gaps are cheaper to carry than to keep track of.
    [[nodiscard]] Footprint without_rows(const Grid& grid) const;

    /// The rows of all its patterns that have several.
    [[nodiscard]] std::uint64_t rows() const;
};

}  // namespace yoke::detail
