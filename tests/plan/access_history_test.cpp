#include "plan/access_history.hpp"

#include <gtest/gtest.h>

namespace yoke::detail {
namespace {

void write_then_read(AccessHistory& history, int launches, Interval read) {
    for (int i = 0; i < launches; ++i) history.launched(true, false);
    history.host_read(read);
}

TEST(AccessHistory, ExpectsAReadOnlyWhereTheRhythmPutsIt) {
    AccessHistory history;
    write_then_read(history, 3, {8, 16});
    history.launched(true, false);
    history.launched(true, false);
    EXPECT_TRUE(history.expected_read().empty()) << "once is no rhythm";
    write_then_read(history, 1, {8, 16});

    EXPECT_TRUE(history.expected_read().empty());
    history.launched(true, false);
    history.launched(true, false);
    EXPECT_EQ(history.expected_read(), (Interval{8, 16}));
    history.launched(true, false);
    EXPECT_TRUE(history.expected_read().empty());
}

TEST(AccessHistory, AReadThatIsOverdueSoonStopsBeingExpected) {
    AccessHistory history;
    EXPECT_EQ(history.read_chance(), 1);
    for (int i = 0; i < 9; ++i) history.launched(true, false);
    EXPECT_DOUBLE_EQ(history.read_chance(), 0.001);
    history.host_read({0, 8});
    EXPECT_DOUBLE_EQ(history.read_chance(), 1.0 / 9);
}

TEST(AccessHistory, AStreamedArrayPaysForEachTransferInFull) {
    AccessHistory history;
    for (int round = 0; round < 5; ++round) {
        history.launched(false, false);
        history.host_wrote();
        EXPECT_EQ(history.transfer_weight(), 1);
    }
}

TEST(AccessHistory, MovingAResidentArrayGetsCheaperUntilItHasMoved) {
    AccessHistory history;
    for (int i = 0; i < 9; ++i) history.launched(true, false);
    EXPECT_DOUBLE_EQ(history.transfer_weight(), 0.1);
    history.launched(true, true);
    EXPECT_EQ(history.transfer_weight(), 1);
}

}  // namespace
}  // namespace yoke::detail
