#include "plan/region.hpp"

#include <bitset>
#include <random>

#include <gtest/gtest.h>

#include "plan/region_map.hpp"

namespace yoke::detail {
namespace {

constexpr std::size_t universe = 96;
using Bits = std::bitset<universe>;

Bits bits_of(const Region& region) {
    Bits bits;
    for (const Interval run : region.runs()) {
        for (auto i = run.begin; i < run.end; ++i) bits.set(i);
    }
    return bits;
}

Region random_region(std::mt19937& random) {
    std::vector<Interval> runs(random() % 6);
    for (Interval& run : runs) {
        run.begin = random() % universe;
        run.end = std::min<std::uint64_t>(universe, run.begin + random() % 24);
    }
    return Region(runs);
}

bool is_canonical(const Region& region) {
    const auto touch = [](Interval a, Interval b) { return a.end >= b.begin; };
    return std::ranges::none_of(region.runs(), &Interval::empty) &&
           std::ranges::adjacent_find(region.runs(), touch) == region.runs().end();
}

TEST(Region, SetOperationsMatchBitsets) {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        const Region a = random_region(random);
        const Region b = random_region(random);
        ASSERT_EQ(bits_of(a | b), bits_of(a) | bits_of(b));
        ASSERT_EQ(bits_of(a & b), bits_of(a) & bits_of(b));
        ASSERT_EQ(bits_of(a - b), bits_of(a) & ~bits_of(b));
        ASSERT_EQ(a.size(), bits_of(a).count());
        ASSERT_TRUE(is_canonical(a | b) && is_canonical(a & b) && is_canonical(a - b));
    }
}

TEST(Region, BoxesTileItExactly) {
    std::mt19937 random(2);
    for (int round = 0; round < 1000; ++round) {
        const Region region = random_region(random);
        Region rebuilt;
        std::uint64_t size = 0;
        for (const Box& box : region.boxes()) {
            rebuilt |= Region(box);
            size += box.size();
        }
        ASSERT_EQ(rebuilt, region);
        ASSERT_EQ(size, region.size());
    }
}

TEST(Region, AColumnIsOneBox) {
    const Box column{.begin = 8, .width = 4, .rows = 100, .pitch = 40};
    EXPECT_TRUE(std::ranges::equal(Region(column).boxes(), std::vector{column}));
}

TEST(RegionMap, MatchesAPlainArrayAndMergesEqualNeighbours) {
    std::mt19937 random(3);
    RegionMap<unsigned> map(universe);
    std::array<unsigned, universe> plain{};
    for (int round = 0; round < 1000; ++round) {
        const Region changed = random_region(random);
        map.update(changed, [](unsigned& value) { value = (value + 1) % 3; });
        for (std::size_t i = 0; i < universe; ++i) {
            if (bits_of(changed)[i]) plain[i] = (plain[i] + 1) % 3;
        }
        const Region asked = random_region(random);
        Bits ones;
        std::size_t segments = 0;
        for (std::size_t i = 0; i < universe; ++i) {
            ones[i] = plain[i] == 1;
            if (i == 0 || plain[i] != plain[i - 1]) ++segments;
        }
        ASSERT_EQ(bits_of(map.where(asked, [](unsigned v) { return v == 1; })),
                  ones & bits_of(asked));
        ASSERT_EQ(map.segment_count(), segments);
    }
}

TEST(RegionMap, VisitsEachByteOnceAsItGoesFromOneValueToManyAndBack) {
    constexpr std::size_t size = 70;  // Regions reach past it.
    std::mt19937 random(4);
    RegionMap<unsigned> map(size, 1);
    std::vector<unsigned> plain(size, 1);
    for (int round = 0; round < 1000; ++round) {
        const Region changed = random() % 4 == 0 ? Interval::all() : random_region(random);
        const auto given = static_cast<unsigned>(random() % 2);
        map.update(changed, [&](unsigned& value) { value = given; });
        const Region asked = random_region(random);
        std::vector<std::pair<std::uint64_t, unsigned>> expected;
        for (std::uint64_t i = 0; i < size; ++i) {
            if (changed.contains(Interval{i, i + 1})) plain[i] = given;
            if (bits_of(asked)[i]) expected.emplace_back(i, plain[i]);
        }
        decltype(expected) visited;
        map.visit(asked, [&](Interval run, unsigned value) {
            for (auto i = run.begin; i < run.end; ++i) visited.emplace_back(i, value);
        });
        ASSERT_EQ(visited, expected);
        ASSERT_EQ(map.all_of(asked, [](unsigned value) { return value == 1; }),
                  std::ranges::all_of(expected, [](auto byte) { return byte.second == 1; }));
        ASSERT_EQ(map.segment_count() == 1, std::ranges::count(plain, plain[0]) == size);
    }
}

TEST(RegionMap, MatchesAPlainArrayUnderColumnsOfSeveralPitches) {
    constexpr std::uint64_t size = 601;
    std::mt19937 random(5);
    const auto any_region = [&]() -> Region {
        if (random() % 12 == 0) return Interval::all();
        const std::uint64_t begin = random() % size;
        if (random() % 4 == 0) return Interval{begin, begin + random() % 100};
        const std::uint64_t pitch = random() % 8 == 0 ? 7 : 20;
        return Region(Box{begin / 3, 1 + random() % (pitch - 1), 1 + random() % 40, pitch}) |
               Interval{begin, begin + random() % 2};
    };
    RegionMap<unsigned> map(size);
    std::vector<unsigned> plain(size);
    for (int round = 0; round < 2000; ++round) {
        const Region changed = any_region();
        const unsigned factor = random() % 2;
        const auto change = [&](unsigned& value) { value = (value * factor + 1) % 3; };
        map.update(changed, change);
        const Region within = changed & Interval{0, size};
        for (const Interval run : within.runs())
            std::for_each(plain.data() + run.begin, plain.data() + run.end, change);

        const Region asked = any_region();
        const Region seen = asked & Interval{0, size};
        Region ones;
        for (const Interval run : seen.runs()) {
            for (std::uint64_t i = run.begin; i < run.end; ++i)
                ones.append({i, plain[i] == 1 ? i + 1 : i});
        }
        const auto is_one = [](unsigned value) { return value == 1; };
        ASSERT_EQ(map.where(asked, is_one), ones) << round;
        ASSERT_EQ(map.all_of(asked, is_one), ones == seen) << round;
        ASSERT_EQ(map.segment_count() == 1, std::ranges::count(plain, plain[0]) == size) << round;
    }
}

TEST(RegionMap, KeepsRowsThatAreAlikeOnce) {
    constexpr std::uint64_t rows = 10'000;
    RegionMap<unsigned> map(rows * 64);
    for (unsigned column = 0; column < 4; ++column)
        map.update(Region(Box{column * std::uint64_t{16}, 16, rows, 64}),
                   [&](unsigned& value) { value = column + 1; });
    EXPECT_EQ(map.segment_count(), 4);
}

}  // namespace
}  // namespace yoke::detail
