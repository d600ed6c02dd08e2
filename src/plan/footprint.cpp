#include "plan/footprint.hpp"

#include <algorithm>
#include <numeric>

namespace yoke::detail {
namespace {

/// More regions are quicker to sort together.
constexpr std::size_t max_united_in_turn = 8;

/// Bytes that may lie before or past an array.
struct Run {
    Wide begin = 0;
    Wide end = 0;

    [[nodiscard]] bool empty() const { return end <= begin; }
    [[nodiscard]] Run shifted(Wide by) const { return {begin + by, end + by}; }
    /// The size of the smallest run that holds both.
    [[nodiscard]] Wide span_with(Run other) const {
        return std::max(end, other.end) - std::min(begin, other.begin);
    }
};

Run uncut_run(const Pattern& pattern, const Piece& piece) {
    Run run{pattern.offset, Wide{pattern.offset} + pattern.width};
    for (std::size_t d = 0; d < 3; ++d) {
        const Axis& axis = pattern.axes[d];
        const Interval ids = piece[d].overlap(axis.ids);
        if (ids.empty()) return {};
        if (axis.step == 0) continue;
        const auto at = [&](std::uint64_t id) {
            const std::uint64_t n = id - static_cast<std::uint64_t>(axis.origin);
            return axis.step * (axis.rate == 1 ? n / axis.grain : Wide{n} * axis.rate / axis.grain);
        };
        run.begin += std::min(at(ids.begin), at(ids.end - 1));
        run.end += std::max(at(ids.begin), at(ids.end - 1));
    }
    return run;
}

Run first_row(const Pattern& pattern, const Piece& piece) {
    const Run run = uncut_run(pattern, piece);
    if (run.empty()) return {};
    return {std::max<Wide>(run.begin, pattern.row_begin), std::min<Wide>(run.end, pattern.row_end)};
}

Interval clip(Run run, Interval bounds) {
    if (bounds.empty()) return {};
    const auto clamp = [&](Wide byte) {
        return static_cast<std::uint64_t>(std::clamp<Wide>(byte, bounds.begin, bounds.end));
    };
    return {clamp(run.begin), clamp(run.end)};
}

Interval hull_of(const Pattern& pattern, const Piece& piece) {
    const Run row = first_row(pattern, piece);
    if (row.empty()) return {};
    return clip({row.begin, row.end + Wide{pattern.rows - 1} * pattern.pitch}, pattern.bounds);
}

Region union_of(const std::vector<Pattern>& patterns, const Piece& piece) {
    if (patterns.size() == 1) return patterns[0].region(piece);
    if (patterns.size() > max_united_in_turn) {
        std::vector<Interval> runs;
        for (const Pattern& pattern : patterns) {
            const Region own = pattern.region(piece);
            runs.insert(runs.end(), own.runs().begin(), own.runs().end());
        }
        return Region(std::move(runs));
    }
    Region region;
    for (const Pattern& pattern : patterns) region |= pattern.region(piece);
    return region;
}

/// How a pattern moves from one unit of a cut to the next.
struct Sweep {
    Wide step = 0;
    Run first;  ///< Of the first unit, as if none of its items were left out.
};

std::optional<Sweep> sweep_of(Pattern pattern, const Grid& grid, std::size_t cut) {
    Axis& axis = pattern.axes[cut];
    if (grid.thickness(cut) % axis.grain != 0 || axis.rate != 1) return std::nullopt;
    axis.ids = Interval::all();
    return Sweep{Wide{axis.step} * (grid.thickness(cut) / axis.grain),
                 uncut_run(pattern, grid.piece(cut, {0, 1}))};
}

/// Whether the two move in step, each unit within a run of its own. With rows, it is enough
/// that this holds within a row, if no row reaches into the next.
bool move_in_step(const Pattern& a, const Pattern& b, const Grid& grid, std::size_t cut) {
    const auto x = sweep_of(a, grid, cut);
    const auto y = sweep_of(b, grid, cut);
    if (!x || !y || x->step != y->step) return false;
    Wide shift = 0;
    if (const Wide pitch = std::gcd(a.rows > 1 ? a.pitch : 0, b.rows > 1 ? b.pitch : 0)) {
        const Wide apart = x->first.begin - y->first.begin;
        shift = (apart + (apart < 0 ? -pitch : pitch) / 2) / pitch * pitch;
        const Run row = first_row(a, grid.whole());
        if (row.span_with(first_row(b, grid.whole()).shifted(shift)) > pitch) return false;
    }
    return x->first.span_with(y->first.shifted(shift)) <= absolute(x->step);
}

/// Whether only one unit has `lone`, and the other units keep clear of it.
bool stands_alone(const Pattern& lone, const Pattern& other, const Grid& grid, std::size_t cut) {
    const Interval ids = lone.axes[cut].ids.overlap(grid.whole()[cut]);
    const std::uint64_t unit = (ids.begin - grid.offset[cut]) / grid.thickness(cut);
    if (!grid.piece(cut, {unit, unit + 1})[cut].contains(ids)) return false;
    const Interval bytes = hull_of(lone, grid.whole());
    return !bytes.overlaps(hull_of(other, grid.piece(cut, {0, unit}))) &&
           !bytes.overlaps(hull_of(other, grid.piece(cut, {unit + 1, grid.units(cut)})));
}

bool keep_apart_in_one_hull(const Pattern& a, const Pattern& b, const Grid& grid, std::size_t cut) {
    return move_in_step(a, b, grid, cut) || stands_alone(a, b, grid, cut) ||
           stands_alone(b, a, grid, cut);
}

/// A pattern of one id, such as a clamp makes at an edge, can be said to move as any other does.
Pattern moving_as(Pattern pattern, const Pattern& model) {
    for (std::size_t d = 0; d < 3; ++d) {
        Axis& axis = pattern.axes[d];
        const Wide offset = pattern.offset - Wide{model.axes[d].step} * axis.ids.begin;
        if (axis.step != 0 || axis.ids.size() != 1 || absolute(offset) >> 62 != 0) continue;
        pattern.offset = static_cast<std::int64_t>(offset);
        axis = {.step = model.axes[d].step, .ids = axis.ids};
    }
    return pattern;
}

/// Widens `into` to cover `other` as well, if they move alike and lie within a step of each other.
bool absorb(Pattern& into, const Pattern& other) {
    Wide reach = 0;
    for (std::size_t d = 0; d < 3; ++d) {
        const Axis& x = into.axes[d];
        const Axis& y = other.axes[d];
        if (x.step != y.step || x.grain != y.grain || x.origin != y.origin || x.rate != y.rate)
            return false;
        reach = std::max(reach, absolute(x.step));
    }
    const Run own{into.offset, Wide{into.offset} + into.width};
    const Wide span = own.span_with({other.offset, Wide{other.offset} + other.width});
    if (into.rows != other.rows || into.pitch != other.pitch ||
        span > reach + into.width + other.width) {
        return false;
    }
    into.offset = std::min(into.offset, other.offset);
    into.width = static_cast<std::uint64_t>(span);
    into.bounds = into.bounds.hull(other.bounds);
    into.row_begin = std::min(into.row_begin, other.row_begin);
    into.row_end = std::max(into.row_end, other.row_end);
    for (std::size_t d = 0; d < 3; ++d) into.axes[d].ids = into.axes[d].ids.hull(other.axes[d].ids);
    return true;
}

std::vector<Pattern> merge(std::vector<Pattern> patterns) {
    std::ranges::sort(patterns, {}, [](const Pattern& pattern) {
        const bool stays =
            std::ranges::all_of(pattern.axes, [](const Axis& axis) { return axis.step == 0; });
        return std::pair(stays, pattern.offset);
    });
    std::vector<Pattern> merged;
    for (const Pattern& pattern : patterns) {
        const auto takes_it = [&](Pattern& earlier) {
            return absorb(earlier, moving_as(pattern, earlier));
        };
        if (std::none_of(merged.begin(), merged.end(), takes_it)) merged.push_back(pattern);
    }
    return merged;
}

}  // namespace

bool units_are_apart(const Pattern& a, const Pattern& b, const Grid& grid, std::size_t cut) {
    return !hull_of(a, grid.whole()).overlaps(hull_of(b, grid.whole())) ||
           keep_apart_in_one_hull(a, b, grid, cut);
}

Region Pattern::region(const Piece& piece) const {
    const Run row = first_row(*this, piece);
    if (rows == 1 || row.end - row.begin >= pitch) return hull_of(*this, piece);
    Region region;
    for (std::uint64_t i = 0; i < rows && !row.empty(); ++i) {
        region.append(clip(row.shifted(Wide{i} * pitch), bounds));
    }
    return region;
}

std::uint64_t Pattern::size(const Piece& piece) const {
    const Run row = first_row(*this, piece);
    const std::uint64_t most = hull_of(*this, piece).size();
    return most == 0
               ? 0
               : static_cast<std::uint64_t>(std::min<Wide>((row.end - row.begin) * rows, most));
}

void Footprint::add(const Footprint& other) {
    reads.insert(reads.end(), other.reads.begin(), other.reads.end());
    writes.insert(writes.end(), other.writes.begin(), other.writes.end());
    overwrites.insert(overwrites.end(), other.overwrites.begin(), other.overwrites.end());
}

AccessRegions Footprint::touch(const Piece& piece) const {
    AccessRegions touch;
    if (table) {
        auto [read, written] = table->touched(piece);
        touch = {std::move(read), writes.empty() ? Region() : std::move(written)};
    } else {
        touch = {union_of(reads, piece), union_of(writes, piece)};
    }
    if (!touch.written.empty()) touch.needed |= touch.written - union_of(overwrites, piece);
    return touch;
}

std::optional<std::pair<Pattern, Pattern>> Footprint::conflict(const Grid& grid,
                                                               std::size_t cut) const {
    for (const std::vector<Pattern>* others : {&writes, &reads}) {
        InlineVector<Interval, 8> hulls;
        for (const Pattern& other : *others) hulls.push_back(hull_of(other, grid.whole()));
        for (const Pattern& write : writes) {
            const Interval hull = hull_of(write, grid.whole());
            for (std::size_t i = 0; i < others->size(); ++i) {
                if (hull.overlaps(hulls[i]) &&
                    !keep_apart_in_one_hull(write, (*others)[i], grid, cut))
                    return std::pair(write, (*others)[i]);
            }
        }
    }
    return std::nullopt;
}

Footprint Footprint::merged() const {
    return {merge(reads), merge(writes), overwrites, table};
}

Footprint Footprint::without_rows(const Grid& grid) const {
    const auto has_gaps = [&](const Pattern& pattern) {
        return pattern.size(grid.whole()) < hull_of(pattern, grid.whole()).size();
    };
    Footprint coarse = *this;
    std::erase_if(coarse.overwrites, has_gaps);
    for (std::vector<Pattern>* list : {&coarse.reads, &coarse.writes, &coarse.overwrites}) {
        for (Pattern& pattern : *list) {
            if (pattern.rows > 1) pattern = Pattern::fixed(hull_of(pattern, grid.whole()));
        }
    }
    return coarse;
}

std::uint64_t Footprint::rows() const {
    std::uint64_t count = 0;
    for (const std::vector<Pattern>* list : {&reads, &writes}) {
        for (const Pattern& pattern : *list) count += pattern.rows > 1 ? pattern.rows : 0;
    }
    return count;
}

}  // namespace yoke::detail
