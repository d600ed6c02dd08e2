#include "fl/assets/wave.hpp"

#include <bit>
#include <utility>

namespace yoke::fl::detail {
namespace {

/// With 28 fractional bits. The C library's logarithm differs between machines.
std::int64_t fixed_log2(std::uint32_t value) {
    constexpr int fraction_bits = 28;
    const int whole = static_cast<int>(std::bit_width(value)) - 1;
    std::uint64_t mantissa = std::uint64_t{value} << (31 - whole);
    std::int64_t result = whole;
    for (int i = 0; i < fraction_bits; ++i) {
        mantissa = mantissa * mantissa >> 31;
        const std::uint64_t bit = mantissa >> 32;
        mantissa >>= bit;
        result = 2 * result + static_cast<std::int64_t>(bit);
    }
    return result;
}

}  // namespace

Wave::Wave(const PatternSet& set, CellGrid grid, std::size_t ground)
    : set_(set), allowed_(grid.cells() * set.patterns.size(), 1) {
    Cell full;
    for (const Pattern& pattern : set.patterns) {
        weighted_logs_.push_back(pattern.weight * fixed_log2(pattern.weight));
        ++full.patterns;
        full.weight += pattern.weight;
        full.weighted_logs += weighted_logs_.back();
    }
    cells_.assign(grid.cells(), full);
    link_cells(grid);
    edge_counts_.reserve(cells_.size() * set.edges.size());
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
        for (const Edge& edge : set.edges) edge_counts_.push_back(edge.patterns);
    }

    for (std::uint32_t cell = 0; cell < cells_.size() && !is_contradicted_; ++cell) {
        // A window from the sample's border may have nothing that can lie beside it.
        for (const Edge& edge : set.edges) {
            if (edge.patterns == 0) ban_matches(cell, edge);
        }
        const bool is_bottom = cell / grid.columns == grid.rows - 1;
        for (std::size_t pattern = 0; ground != 0 && pattern < set.patterns.size(); ++pattern) {
            if ((pattern == ground) != is_bottom) ban(cell, pattern);
        }
        propagate();
    }
}

void Wave::link_cells(CellGrid grid) {
    for (std::size_t y = 0; y < grid.rows; ++y) {
        for (std::size_t x = 0; x < grid.columns; ++x) {
            const auto at = [&](bool is_inside, std::size_t column, std::size_t row) {
                const std::size_t cell = row % grid.rows * grid.columns + column % grid.columns;
                return is_inside || grid.wraps ? static_cast<std::uint32_t>(cell) : no_cell;
            };
            cells_[y * grid.columns + x].neighbours = {
                at(x > 0, x + grid.columns - 1, y), at(x + 1 < grid.columns, x + 1, y),
                at(y > 0, x, y + grid.rows - 1), at(y + 1 < grid.rows, x, y + 1)};
        }
    }
}

void Wave::collapse(std::size_t limit, const std::function<std::uint32_t()>& draw) {
    if (is_contradicted_) return;
    for (std::uint32_t cell = 0; cell < cells_.size(); ++cell) {
        cells_[cell].tie_break = draw();
        rank(cell);
    }
    for (std::size_t picks = 0; !undecided_.empty() && (limit == 0 || picks < limit); ++picks) {
        stale_.clear();
        decide(std::get<2>(*undecided_.begin()), draw());
        propagate();
        if (is_contradicted_) return;
        for (const std::uint32_t cell : stale_) rank(cell);
    }
}

void Wave::ban(std::uint32_t cell, std::size_t pattern) {
    if (std::exchange(allowed_[cell * set_.patterns.size() + pattern], 0) == 0) return;
    Cell& state = cells_[cell];
    if (--state.patterns == 0) is_contradicted_ = true;
    state.weight -= set_.patterns[pattern].weight;
    state.weighted_logs -= weighted_logs_[pattern];
    if (!std::exchange(state.is_stale, true)) stale_.push_back(cell);
    unpropagated_.push_back({cell, static_cast<PatternId>(pattern)});
}

void Wave::ban_matches(std::uint32_t cell, const Edge& edge) {
    const std::uint32_t neighbour = cells_[cell].neighbours[edge.side];
    if (neighbour == no_cell) return;
    for (const PatternId pattern : edge.matches) ban(neighbour, pattern);
}

void Wave::propagate() {
    while (!unpropagated_.empty() && !is_contradicted_) {
        const Ban latest = unpropagated_.back();
        unpropagated_.pop_back();
        PatternId* counts = &edge_counts_[latest.cell * set_.edges.size()];
        for (const std::uint32_t edge : set_.patterns[latest.pattern].edges) {
            if (--counts[edge] == 0) ban_matches(latest.cell, set_.edges[edge]);
        }
    }
}

void Wave::decide(std::uint32_t cell, std::uint32_t word) {
    const std::uint64_t target = std::uint64_t{word} * cells_[cell].weight >> 32;
    std::uint64_t end = 0;
    for (std::size_t pattern = 0; pattern < set_.patterns.size(); ++pattern) {
        if (!allows(cell, pattern)) continue;
        const std::uint64_t start = std::exchange(end, end + set_.patterns[pattern].weight);
        if (target < start || target >= end) ban(cell, pattern);
    }
}

void Wave::rank(std::uint32_t cell) {
    Cell& state = cells_[cell];
    state.is_stale = false;
    undecided_.erase({state.entropy, state.tie_break, cell});
    if (state.patterns == 1) return;
    state.entropy = fixed_log2(state.weight) - state.weighted_logs / state.weight;
    undecided_.emplace(state.entropy, state.tie_break, cell);
}

}  // namespace yoke::fl::detail
