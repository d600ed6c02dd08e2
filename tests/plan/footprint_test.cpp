#include "plan/footprint.hpp"

#include <random>

#include <gtest/gtest.h>

namespace yoke::detail {
namespace {

/// What a pattern means, item by item.
Region brute_force(const Pattern& pattern, const Piece& piece) {
    std::vector<Interval> runs;
    for (std::uint64_t i = 0; i < piece[0].size() * piece[1].size(); ++i) {
        const Sizes id{piece[0].begin + i % piece[0].size(), piece[1].begin + i / piece[0].size(),
                       0};
        std::int64_t begin = pattern.offset;
        bool touches = true;
        for (std::size_t d = 0; d < 3; ++d) {
            const Axis& axis = pattern.axes[d];
            touches = touches && axis.ids.contains({id[d], id[d] + 1});
            begin += axis.step * static_cast<std::int64_t>((id[d] - axis.origin) / axis.grain);
        }
        const std::int64_t end = begin + static_cast<std::int64_t>(pattern.width);
        if (!touches || end <= 0) continue;
        runs.push_back(
            pattern.bounds.overlap({static_cast<std::uint64_t>(std::max<std::int64_t>(begin, 0)),
                                    static_cast<std::uint64_t>(end)}));
    }
    return Region(runs);
}

Grid random_grid(std::mt19937& random) {
    Grid grid{2};
    for (std::size_t d = 0; d < 2; ++d) {
        grid.offset[d] = random() % 3;
        grid.size[d] = 1 + random() % 8;
        grid.group[d] = 1 + random() % 3;
    }
    return grid;
}

Pattern random_pattern(std::mt19937& random, const Grid& grid) {
    constexpr std::array<std::int64_t, 8> steps{0, 1, 1, -1, 2, 8, 16, -16};
    Pattern pattern{static_cast<std::int64_t>(random() % 4) * 50 - 1, 1 + random() % 2};
    for (std::size_t d = 0; d < 2; ++d) {
        pattern.axes[d].step = steps[random() % steps.size()];
        if (random() % 4 == 0) pattern.axes[d].grain = 1 + random() % 3;
        if (random() % 4 == 0) pattern.axes[d].origin = grid.offset[d];
        if (random() % 4 == 0) pattern.axes[d].ids = {random() % 3, 3 + random() % 6};
    }
    if (random() % 3 == 0) pattern.bounds = {random() % 20, 60 + random() % 100};
    return pattern;
}

TEST(Pattern, RegionIsWhatItsItemsTouch) {
    std::mt19937 random(1);
    for (int round = 0; round < 5000; ++round) {
        const Grid grid = random_grid(random);
        const Pattern pattern = random_pattern(random, grid);
        ASSERT_EQ(pattern.region(grid.whole()), brute_force(pattern, grid.whole())) << round;
    }
}

TEST(Footprint, ACutThatItAllowsHasNoConflict) {
    std::mt19937 random(2);
    int allowed = 0;
    for (int round = 0; round < 10000; ++round) {
        const Grid grid = random_grid(random);
        const Pattern write = random_pattern(random, grid);
        Pattern read = random() % 2 == 0 ? write : random_pattern(random, grid);
        read.offset += static_cast<std::int64_t>(random() % 3) - 1;
        const std::size_t cut = random() % 2;
        if (!Footprint{{read}, {write}, {}}.allows_cut(grid, cut)) continue;
        ++allowed;
        for (std::uint64_t i = 0; i < grid.units(cut); ++i) {
            for (std::uint64_t j = 0; j < grid.units(cut); ++j) {
                const Piece other = grid.piece(cut, {j, j + 1});
                const Region shared = brute_force(write, grid.piece(cut, {i, i + 1})) &
                                      (brute_force(write, other) | brute_force(read, other));
                ASSERT_TRUE(i == j || shared.empty()) << round;
            }
        }
    }
    EXPECT_GT(allowed, 1000);
}

TEST(Footprint, WhatMayBeWrittenIsNeededUnlessItIsOverwritten) {
    const Pattern own{0, 4, {Axis{4}}};
    Pattern guarded = own;
    guarded.axes[0].ids.end = 6;
    const Touch touch = Footprint{{}, {own}, {guarded}}.touch({{{2, 8}, {0, 1}, {0, 1}}});
    EXPECT_EQ(touch.written, Region(Interval{8, 32}));
    EXPECT_EQ(touch.needed, Region(Interval{24, 32}));
}

}  // namespace
}  // namespace yoke::detail
