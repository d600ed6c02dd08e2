#include "plan/grid.hpp"

#include <random>
#include <set>

#include <gtest/gtest.h>

namespace yoke::detail {
namespace {

TEST(Grid, TilesOfPiecesRunEachItemOnce) {
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        Grid grid{1 + random() % 3};
        for (std::size_t d = 0; d < grid.dimensions; ++d) {
            grid.offset[d] = random() % 5;
            grid.size[d] = 1 + random() % 11;
            grid.group[d] = 1 + random() % 4;
        }
        const std::size_t cut = random() % grid.dimensions;
        const std::uint64_t middle = random() % (grid.units(cut) + 1);
        std::set<Sizes> seen;
        for (const Interval units : {Interval{0, middle}, Interval{middle, grid.units(cut)}}) {
            for (const Tile& tile : grid.tiles(grid.piece(cut, units), round % 2 == 0)) {
                for (std::uint64_t i = 0; i < product(tile.size); ++i) {
                    const Sizes id{tile.offset[0] + i % tile.size[0],
                                   tile.offset[1] + i / tile.size[0] % tile.size[1],
                                   tile.offset[2] + i / tile.size[0] / tile.size[1]};
                    for (std::size_t d = 0; d < 3; ++d) {
                        ASSERT_EQ(tile.size[d] % tile.group[d], 0U);
                        ASSERT_TRUE(grid.whole()[d].contains({id[d], id[d] + 1}));
                    }
                    ASSERT_TRUE(seen.insert(id).second);
                }
            }
        }
        ASSERT_EQ(seen.size(), product(grid.size));
    }
}

TEST(Grid, ATileIsSplitIntoCommandsWithinTheLimits) {
    std::mt19937 random(3);
    for (int round = 0; round < 200; ++round) {
        Tile whole;
        for (std::size_t d = 0; d < 3; ++d) {
            whole.offset[d] = random() % 5;
            whole.group[d] = 1 + random() % 3;
            whole.size[d] = whole.group[d] * (1 + random() % 4);
        }
        const CommandLimits limits{3 + random() % 8, 1 + random() % 20};
        std::set<Sizes> seen;
        for (const Tile& tile : limits.split(whole)) {
            ASSERT_LE(std::ranges::max(tile.size), limits.size);
            ASSERT_LE(product(tile.size) / product(tile.group), limits.groups);
            for (std::uint64_t i = 0; i < product(tile.size); ++i) {
                Sizes id{i % tile.size[0], i / tile.size[0] % tile.size[1],
                         i / tile.size[0] / tile.size[1]};
                for (std::size_t d = 0; d < 3; ++d) {
                    id[d] += tile.offset[d] - whole.offset[d];
                    ASSERT_LT(id[d], whole.size[d]);
                    ASSERT_EQ(tile.size[d] % whole.group[d], 0U);
                }
                ASSERT_TRUE(seen.insert(id).second);
            }
        }
        ASSERT_EQ(seen.size(), product(whole.size));
    }
}

TEST(Grid, AChosenGroupKeepsToTheLimitsAndDividesWhenItMust) {
    std::mt19937 random(2);
    for (int round = 0; round < 2000; ++round) {
        const Sizes size{1 + random() % 3000, 1 + random() % 70, 1 + random() % 5};
        const GroupLimits limits{
            1 + random() % 1024, {1 + random() % 1024, 1 + random() % 64, 2}, 32};
        const bool must_divide = round % 2 == 0;
        const Sizes group = choose_group(size, limits, must_divide);
        ASSERT_LE(product(group), limits.items);
        for (std::size_t d = 0; d < 3; ++d) {
            ASSERT_LE(group[d], std::min(limits.sizes[d], size[d]));
            ASSERT_TRUE(!must_divide || size[d] % group[d] == 0);
        }
    }
}

TEST(Grid, APrimeRangeStillGetsFullGroups) {
    const GroupLimits gpu{1024, {1024, 1024, 64}, 32};
    EXPECT_EQ(choose_group({1000003, 1, 1}, gpu, false), (Sizes{256, 1, 1}));
    EXPECT_EQ(choose_group({4096, 4096, 1}, gpu, false), (Sizes{64, 4, 1}));
}

}  // namespace
}  // namespace yoke::detail
