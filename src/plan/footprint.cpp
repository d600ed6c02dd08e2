#include "plan/footprint.hpp"

#include <algorithm>
#include <optional>

namespace yoke::detail {
namespace {

/// Holds any sum of products of 64-bit steps and ids that a launch can have.
__extension__ using Wide = __int128;

struct Stride {
    Wide step = 0;
    Wide count = 1;
};

/// A pattern on one piece, before its bounds: a run, repeated along strides that leave gaps.
struct Lattice {
    Wide begin = 0;
    Wide width = 0;
    std::vector<Stride> strides;  ///< Smallest step first.

    [[nodiscard]] Wide end() const {
        Wide end = begin + width;
        for (const Stride& stride : strides) end += stride.step * (stride.count - 1);
        return end;
    }
};

std::optional<Lattice> lattice_of(const Pattern& pattern, const Piece& piece) {
    Lattice lattice{pattern.offset, pattern.width, {}};
    std::array<Stride, 3> strides;
    for (std::size_t d = 0; d < 3; ++d) {
        const Axis& axis = pattern.axes[d];
        const Interval ids = piece[d].overlap(axis.ids);
        if (ids.empty()) return std::nullopt;
        const Wide step = axis.step;
        const Wide first = (ids.begin - axis.origin) / axis.grain;
        const Wide last = (ids.end - 1 - axis.origin) / axis.grain;
        lattice.begin += step * (step < 0 ? last : first);
        strides[d] = {step < 0 ? -step : step, last - first + 1};
    }
    std::ranges::sort(strides, {}, &Stride::step);
    for (const Stride& stride : strides) {
        if (stride.step <= lattice.width) {
            lattice.width += stride.step * (stride.count - 1);
        } else if (stride.count > 1) {
            lattice.strides.push_back(stride);
        }
    }
    return lattice;
}

Interval clip(Wide begin, Wide end, Interval bounds) {
    const auto clamp = [&](Wide byte) {
        return static_cast<std::uint64_t>(std::clamp<Wide>(byte, bounds.begin, bounds.end));
    };
    return {clamp(begin), clamp(end)};
}

Region union_of(const std::vector<Pattern>& patterns, const Piece& piece) {
    Region region;
    for (const Pattern& pattern : patterns) region |= pattern.region(piece);
    return region;
}

Interval hull_of(const Pattern& pattern, const Piece& piece) {
    const auto lattice = lattice_of(pattern, piece);
    return lattice ? clip(lattice->begin, lattice->end(), pattern.bounds) : Interval{};
}

/// How a pattern moves from one unit of a cut to the next.
struct Sweep {
    Wide step = 0;
    Lattice first;  ///< Of the first unit, as if none of its items were left out.
};

std::optional<Sweep> sweep_of(Pattern pattern, const Grid& grid, std::size_t cut) {
    Axis& axis = pattern.axes[cut];
    if (grid.group[cut] % axis.grain != 0) return std::nullopt;
    axis.ids = Interval::all();
    const auto first = lattice_of(pattern, grid.piece(cut, {0, 1}));
    if (!first) return std::nullopt;
    return Sweep{Wide{axis.step} * (grid.group[cut] / axis.grain), *first};
}

/// Whether what one unit touches through `a`, no other touches through `b`.
bool units_are_apart(const Pattern& a, const Pattern& b, const Grid& grid, std::size_t cut) {
    if (!hull_of(a, grid.whole()).overlaps(hull_of(b, grid.whole()))) return true;
    const auto x = sweep_of(a, grid, cut);
    const auto y = sweep_of(b, grid, cut);
    if (!x || !y || x->step != y->step) return false;
    const Wide span =
        std::max(x->first.end(), y->first.end()) - std::min(x->first.begin, y->first.begin);
    return span <= (x->step < 0 ? -x->step : x->step);
}

}  // namespace

Region Pattern::region(const Piece& piece) const {
    const auto lattice = lattice_of(*this, piece);
    if (!lattice) return {};
    if (lattice->strides.empty()) return clip(lattice->begin, lattice->end(), bounds);

    std::vector<Wide> starts{lattice->begin};
    for (const Stride& stride : lattice->strides) {
        const std::size_t inner = starts.size();
        for (Wide i = 1; i < stride.count; ++i) {
            for (std::size_t j = 0; j < inner; ++j) starts.push_back(starts[j] + i * stride.step);
        }
    }
    std::vector<Interval> runs;
    runs.reserve(starts.size());
    for (const Wide start : starts) runs.push_back(clip(start, start + lattice->width, bounds));
    return Region(std::move(runs));
}

void Footprint::add(const Footprint& other) {
    reads.insert(reads.end(), other.reads.begin(), other.reads.end());
    writes.insert(writes.end(), other.writes.begin(), other.writes.end());
    overwrites.insert(overwrites.end(), other.overwrites.begin(), other.overwrites.end());
}

Touch Footprint::touch(const Piece& piece) const {
    Touch touch{union_of(reads, piece), union_of(writes, piece)};
    if (!touch.written.empty()) touch.needed |= touch.written - union_of(overwrites, piece);
    return touch;
}

bool Footprint::allows_cut(const Grid& grid, std::size_t cut) const {
    return std::ranges::all_of(writes, [&](const Pattern& write) {
        const auto apart = [&](const Pattern& other) {
            return units_are_apart(write, other, grid, cut);
        };
        return std::ranges::all_of(writes, apart) && std::ranges::all_of(reads, apart);
    });
}

}  // namespace yoke::detail
