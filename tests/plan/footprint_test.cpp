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
            begin +=
                axis.step * static_cast<std::int64_t>(
                                (id[d] - static_cast<std::uint64_t>(axis.origin)) / axis.grain);
        }
        const std::int64_t end =
            std::min(begin + static_cast<std::int64_t>(pattern.width), pattern.row_end);
        begin = std::max(begin, pattern.row_begin);
        for (std::uint64_t row = 0; touches && begin < end && row < pattern.rows; ++row) {
            const auto place = [&](std::int64_t byte) {
                return static_cast<std::uint64_t>(std::max<std::int64_t>(
                    byte + static_cast<std::int64_t>(row * pattern.pitch), 0));
            };
            runs.push_back(pattern.bounds.overlap({place(begin), place(end)}));
        }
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
        if (random() % 4 == 0) pattern.axes[d].origin = static_cast<std::int64_t>(grid.offset[d]);
        if (random() % 4 == 0) pattern.axes[d].ids = {random() % 3, 3 + random() % 6};
    }
    if (random() % 3 == 0) pattern.bounds = {random() % 20, 60 + random() % 100};
    if (random() % 3 == 0) {
        pattern.rows = 2 + random() % 3;
        pattern.pitch = 5 * (1 + random() % 4);
        if (random() % 2 == 0) pattern.row_end = pattern.offset + 5;
    }
    return pattern;
}

TEST(Pattern, RegionCoversWhatItsItemsTouchAndIsExactWhereTheyLeaveNoGaps) {
    std::mt19937 random(1);
    for (int round = 0; round < 5000; ++round) {
        const Grid grid = random_grid(random);
        const Pattern pattern = random_pattern(random, grid);
        const Region region = pattern.region(grid.whole());
        const Region touched = brute_force(pattern, grid.whole());
        const bool is_dense = std::ranges::all_of(pattern.axes, [&](const Axis& axis) {
            return static_cast<std::uint64_t>(std::abs(axis.step)) <= pattern.width;
        });
        ASSERT_TRUE((touched - region).empty()) << round;
        ASSERT_TRUE(!is_dense || region == touched) << round;
        ASSERT_GE(pattern.size(grid.whole()), region.size()) << round;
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
        // Pieces carry their gaps with them, so it is their regions that must not meet.
        for (std::uint64_t i = 1; i < grid.units(cut); ++i) {
            const Piece a = grid.piece(cut, {0, i});
            const Piece b = grid.piece(cut, {i, grid.units(cut)});
            ASSERT_TRUE((write.region(a) & (write.region(b) | read.region(b))).empty()) << round;
            ASSERT_TRUE((write.region(b) & read.region(a)).empty()) << round;
        }
    }
    EXPECT_GT(allowed, 1000);
}

TEST(Footprint, MergingLosesNoByteOfAnyPiece) {
    std::mt19937 random(3);
    for (int round = 0; round < 3000; ++round) {
        const Grid grid = random_grid(random);
        Footprint footprint{{random_pattern(random, grid)}, {}, {}};
        for (int i = 0; i < 3; ++i) {
            Pattern other = footprint.reads[0];
            other.offset += static_cast<std::int64_t>(random() % 9) - 4;
            if (const std::uint64_t id = random() % 8; id < 4)
                other.axes[1] = {.ids = {id, id + 1}};
            footprint.reads.push_back(other);
        }
        const Piece piece = grid.piece(1, {random() % grid.units(1), grid.units(1)});
        ASSERT_TRUE(
            (footprint.touch(piece).needed - footprint.merged().touch(piece).needed).empty())
            << round;
    }
}

TEST(Footprint, ColumnsCanBeCutUnlessOneReachesIntoTheNextRow) {
    const Grid grid{1, {}, {100, 1, 1}, {16, 1, 1}};
    Pattern column{.width = 4, .axes = {Axis{4}}, .rows = 50, .pitch = 400};
    EXPECT_TRUE((Footprint{{column}, {column}, {}}.allows_cut(grid, 0)));
    column.pitch = 396;
    EXPECT_FALSE((Footprint{{}, {column}, {}}.allows_cut(grid, 0)));
}

TEST(Footprint, WhatMayBeWrittenIsNeededUnlessItIsOverwritten) {
    const Pattern own{0, 4, {Axis{4}}};
    Pattern guarded = own;
    guarded.axes[0].ids.end = 6;
    const AccessRegions touch = Footprint{{}, {own}, {guarded}}.touch({{{2, 8}, {0, 1}, {0, 1}}});
    EXPECT_EQ(touch.written, Region(Interval{8, 32}));
    EXPECT_EQ(touch.needed, Region(Interval{24, 32}));
}

}  // namespace
}  // namespace yoke::detail
