#include "plan/habits.hpp"

#include <gtest/gtest.h>

namespace yoke::detail {
namespace {

void write_then_read(Habits& habits, int launches, Interval read) {
    for (int i = 0; i < launches; ++i) habits.launched(true, false);
    habits.host_read(read);
}

TEST(Habits, ExpectsAReadOnlyWhereTheRhythmPutsIt) {
    Habits habits;
    write_then_read(habits, 3, {8, 16});
    habits.launched(true, false);
    habits.launched(true, false);
    EXPECT_TRUE(habits.expected_read().empty()) << "once is no rhythm";
    write_then_read(habits, 1, {8, 16});

    EXPECT_TRUE(habits.expected_read().empty());
    habits.launched(true, false);
    habits.launched(true, false);
    EXPECT_EQ(habits.expected_read(), (Interval{8, 16}));
    habits.launched(true, false);
    EXPECT_TRUE(habits.expected_read().empty());
}

TEST(Habits, AReadThatIsOverdueSoonStopsBeingExpected) {
    Habits habits;
    EXPECT_EQ(habits.read_chance(), 1);
    for (int i = 0; i < 9; ++i) habits.launched(true, false);
    EXPECT_DOUBLE_EQ(habits.read_chance(), 0.001);
    habits.host_read({0, 8});
    EXPECT_DOUBLE_EQ(habits.read_chance(), 1.0 / 9);
}

TEST(Habits, AStreamedArrayPaysForEachTransferInFull) {
    Habits habits;
    for (int round = 0; round < 5; ++round) {
        habits.launched(false, false);
        habits.host_wrote();
        EXPECT_EQ(habits.transfer_weight(), 1);
    }
}

TEST(Habits, MovingAResidentArrayGetsCheaperUntilItHasMoved) {
    Habits habits;
    for (int i = 0; i < 9; ++i) habits.launched(true, false);
    EXPECT_DOUBLE_EQ(habits.transfer_weight(), 0.1);
    habits.launched(true, true);
    EXPECT_EQ(habits.transfer_weight(), 1);
}

}  // namespace
}  // namespace yoke::detail
