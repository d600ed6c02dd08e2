#include "jobs/stencil.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/sampling.hpp"

namespace yoke::bench {
namespace {

constexpr const char* stencil_source =
#include "stencil.cl.inc"
    ;

// Cells start in this range, and averaging keeps them there.
constexpr float lowest = 1;
constexpr float highest = 2;

/// Noise soon smooths out. Ridges this far apart keep the grid changing, so a stale row shows.
constexpr std::size_t rows_per_ridge = 256;

}  // namespace

StencilJob::StencilJob(std::size_t side, std::size_t steps, int reactions)
    : call_{.source = stencil_source,
            .name = reactions > 0 ? "react" : "stencil",
            .sizes = {side, side},
            .group = {64, 4},
            .scalars = {static_cast<int>(side), static_cast<int>(side)}},
      steps_(steps),
      reactions_(reactions) {
    if (reactions > 0) call_.scalars.emplace_back(reactions);
}

std::vector<float> StencilJob::initial_grid() const {
    std::vector<float> grid(side() * side());
    parallel_for(grid.size(), [&](std::size_t index) {
        const float ridge = static_cast<float>(index / side() % rows_per_ridge) / rows_per_ridge;
        grid[index] = lowest + (highest - lowest) * (ridge + random_fraction(0, index)) / 2;
    });
    return grid;
}

std::vector<float> StencilJob::poisoned_grid() const {
    std::vector<float> grid(side() * side(), std::numeric_limits<float>::quiet_NaN());
    return grid;
}

std::vector<Argument> StencilJob::declare(const Argument& in, const Argument& out) const {
    return {halo(in, 1, side()), overwrite(split(out, side()))};
}

double StencilJob::run_round(Check check, const std::function<void()>& run_steps,
                             const std::function<void(const Inspect&)>& show_grid) const {
    if (check == Check::light) return seconds_of(run_steps);

    std::vector<float> expected;
    show_grid([&](std::span<const float> grid) { expected = predict_middle_column(grid); });
    const double seconds = seconds_of(run_steps);
    show_grid([&](std::span<const float> grid) { verify(grid, expected); });
    return seconds;
}

// A column crosses every cut between devices, and depends only on a strip of the grid around it.
std::vector<float> StencilJob::predict_middle_column(std::span<const float> grid) const {
    const std::size_t width = 2 * steps_ + 1;
    std::vector<float> strip;
    for (std::size_t row = 0; row < side(); ++row) {
        const auto cells = grid.subspan(row * side() + side() / 2 - steps_, width);
        strip.insert(strip.end(), cells.begin(), cells.end());
    }

    std::vector<float> next = strip;
    for (std::size_t step = 1; step <= steps_; ++step) {
        for (std::size_t row = 1; row + 1 < side(); ++row) {
            for (std::size_t i = row * width + step; i < (row + 1) * width - step; ++i) {
                float v =
                    0.25F * ((strip[i - 1] + strip[i + 1]) + (strip[i - width] + strip[i + width]));
                for (int k = 0; k < reactions_; ++k) v += 0.01F * (v - 1) * (2 - v) * (v - 1.5F);
                next[i] = v;
            }
        }
        strip.swap(next);
    }

    std::vector<float> column(side());
    for (std::size_t row = 0; row < side(); ++row) column[row] = strip[row * width + steps_];
    return column;
}

void StencilJob::verify(std::span<const float> grid, std::span<const float> middle_column) const {
    parallel_for(side(), [&](std::size_t row) {
        const auto cells = grid.subspan(row * side(), side());
        const auto in_range = [](float cell) { return cell >= lowest && cell <= highest; };
        if (!std::ranges::all_of(cells, in_range)) {
            throw std::runtime_error(
                fmt::format("row {} has a cell outside [{}, {}]", row, lowest, highest));
        }
        if (cells[side() / 2] != middle_column[row]) {
            throw std::runtime_error(fmt::format("the middle of row {} is {}, but should be {}",
                                                 row, cells[side() / 2], middle_column[row]));
        }
    });
}

}  // namespace yoke::bench
