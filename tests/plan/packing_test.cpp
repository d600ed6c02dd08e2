#include "plan/packing.hpp"

#include <random>
#include <set>

#include <gtest/gtest.h>

namespace yoke::detail {
namespace {

TEST(Packing, KeepsRunsWholeApartAndAligned) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 300; ++trial) {
        const Packing::Rules rules{std::uint64_t{1} << random() % 8, random() % 3 * 12};
        Region region;
        for (auto boxes = 1 + random() % 3; boxes > 0; --boxes) {
            const std::uint64_t width = 1 + random() % 40;
            region |= Region(Box{random() % 9000, width, 1 + random() % 9, width + random() % 700});
        }
        const Packing packing(region, rules);
        EXPECT_LE(packing.size(), Packing::max_size(region, rules));

        std::set<std::uint64_t> taken;
        for (const Interval run : region.runs()) {
            const std::uint64_t start = packing.offset_of(run.begin);
            ASSERT_EQ(start % rules.alignment, run.begin % rules.alignment);
            const std::uint64_t before = std::min(run.begin, rules.margin);
            ASSERT_GE(start - before, packing.table().size());
            ASSERT_LE(start + run.size() + rules.margin, packing.size());
            for (std::uint64_t byte = run.begin - before; byte < run.end + rules.margin; ++byte)
                ASSERT_EQ(packing.offset_of(byte), start + byte - run.begin);
            for (std::uint64_t at = start; at < start + run.size(); ++at)
                ASSERT_TRUE(taken.insert(at).second);
        }
    }
}

}  // namespace
}  // namespace yoke::detail
