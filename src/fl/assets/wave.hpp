#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <tuple>
#include <vector>

#include "fl/assets/wave_patterns.hpp"

namespace yoke::fl::detail {

/// The cells that take part.
struct CellGrid {
    std::size_t columns = 0;
    std::size_t rows = 0;
    bool wraps = false;

    [[nodiscard]] std::size_t cells() const { return columns * rows; }
};

/// The patterns that each cell may still take. All its arithmetic is on integers, and each
/// propagation has one outcome in whatever order it goes, so every machine decides alike. Each
/// pattern leaves each cell once, at a constant cost.
class Wave {
public:
    /// Holds on to `set`. A `ground` other than 0 fills the bottom row, and no other.
    Wave(const PatternSet& set, CellGrid grid, std::size_t ground);

    /// Decides cells until all are, or one has no pattern, or `limit` (unless 0) have been picked.
    /// It draws a word for each cell, to break ties, and then one for each pick.
    void collapse(std::size_t limit, const std::function<std::uint32_t()>& draw);

    /// Whether a cell has no pattern. Propagation would then empty all the others too.
    [[nodiscard]] bool is_contradicted() const { return is_contradicted_; }

    [[nodiscard]] bool allows(std::size_t cell, std::size_t pattern) const {
        return allowed_[cell * set_.patterns.size() + pattern] != 0;
    }

private:
    static constexpr std::uint32_t no_cell = 0xFFFF'FFFF;

    struct Cell {
        std::array<std::uint32_t, side_count> neighbours{};
        std::uint32_t patterns = 0;
        std::uint32_t weight = 0;
        std::int64_t weighted_logs = 0;
        std::int64_t entropy = 0;  ///< As it stands in undecided_.
        std::uint32_t tie_break = 0;
        bool is_stale = false;
    };
    struct Ban {
        std::uint32_t cell;
        PatternId pattern;
    };

    void link_cells(CellGrid grid);
    void ban(std::uint32_t cell, std::size_t pattern);
    void ban_matches(std::uint32_t cell, const Edge& edge);
    void propagate();
    void decide(std::uint32_t cell, std::uint32_t word);
    void rank(std::uint32_t cell);

    const PatternSet& set_;
    std::vector<std::int64_t> weighted_logs_;  ///< Each pattern's w log w.
    std::vector<Cell> cells_;
    std::vector<std::uint8_t> allowed_;   ///< By cell and pattern.
    std::vector<PatternId> edge_counts_;  ///< By cell and edge: how many patterns still have it.
    std::vector<Ban> unpropagated_;
    std::vector<std::uint32_t> stale_;  ///< Cells that have lost patterns since they were ranked.
    std::set<std::tuple<std::int64_t, std::uint32_t, std::uint32_t>> undecided_;
    bool is_contradicted_ = false;
};

}  // namespace yoke::fl::detail
