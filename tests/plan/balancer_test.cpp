#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "plan/simulation.hpp"

namespace yoke::detail {
namespace {

constexpr double all_items = 4096 * 256;

/// A device that takes so long for the whole of a simulation's usual range.
SimulatedDevice taking(double seconds) {
    return {.item_seconds = seconds / all_items};
}

SimulatedDevice gpu(double seconds, double transfer_seconds_per_byte) {
    return {.item_seconds = seconds / all_items,
            .byte_seconds = transfer_seconds_per_byte,
            .traits = {.peak = 100, .launch_seconds = 10e-6, .startup_seconds = 0.25}};
}

/// Nearly all of the work is in one fifth of the range.
double lopsided(double place) {
    return place > 0.6 && place < 0.8 ? 4.8 : 0.05;
}

TEST(Balancer, SharesFollowSpeedsInShortAndLongLaunches) {
    for (const double scale : {3e-3, 1.0}) {
        Simulation run({taking(scale), taking(2 * scale), taking(4 * scale)});
        const auto outcome = run.launch(8);
        EXPECT_NEAR(outcome.shares[0], 4.0 / 7, 0.03);
        EXPECT_NEAR(outcome.shares[2], 1.0 / 7, 0.03);
        EXPECT_LT(outcome.seconds, 1.06 * scale * 4 / 7);
    }
}

TEST(Balancer, CountsTransfers) {
    // The GPU's kernel is 50 times faster, but its link makes the two nearly equal.
    Simulation run({taking(0.025), gpu(0.0005, 0.018 / (all_items * 512))});
    run.bytes_per_item = 512;
    const auto outcome = run.launch(6);
    EXPECT_NEAR(outcome.shares[0], 18.0 / 43, 0.04);
    EXPECT_LT(outcome.seconds, 1.07 * 0.025 * 18 / 43);
}

TEST(Balancer, FindsThatACpuWhichSeemedSlowBesideTheGpuIsBestAlone) {
    Simulation run({taking(0.011), gpu(0.0005, 0.015 / (all_items * 512))});
    run.bytes_per_item = 512;
    run.devices[0].crowding = 2;
    run.devices[0].hidden_crowding = 1;
    run.devices[1].hidden_crowding = 200;
    const auto outcome = run.launch(12);
    EXPECT_EQ(outcome.shares[0], 1);
    EXPECT_LT(outcome.seconds, 0.012);
}

TEST(Balancer, ChunksHideTransfersOnOneDevice) {
    Simulation run({gpu(0.01, 0.01 / (all_items * 512))});
    run.bytes_per_item = 512;
    EXPECT_LT(run.launch(3).seconds, 0.0115);
}

TEST(Balancer, DoesNotChunkWhenNothingMoves) {
    Simulation run({taking(1), gpu(0.005, 1e-10)});
    const auto outcome = run.launch(6);
    EXPECT_EQ(outcome.shares[1], 1);
    EXPECT_EQ(outcome.pieces, 1);
}

TEST(Balancer, KeepsATinyLaunchOnOneDevice) {
    Simulation run({taking(40e-6), taking(40e-6)});
    run.launch(4);
    for (int i = 0; i < 500; ++i) ASSERT_EQ(run.launch().pieces, 1);
}

TEST(Balancer, DropsADeviceWhoseFixedCostOutweighsItsHelp) {
    Simulation run({taking(1e-3), taking(1e-3)});
    run.devices[1].fixed_seconds = 1.5e-3;
    EXPECT_EQ(run.launch(10).shares[1], 0);
}

TEST(Balancer, StopsSharingWhenDevicesOnlyGetInEachOthersWay) {
    Simulation run({taking(0.1), taking(0.5)});
    run.devices[0].crowding = run.devices[1].crowding = 1.35;
    run.launch(5);
    for (int i = 0; i < 10; ++i) EXPECT_LT(run.launch().seconds, 0.101);
}

TEST(Balancer, StopsSharingThatIsSlowInWaysTheDevicesCannotSee) {
    Simulation run({taking(0.1), taking(0.1)});
    run.devices[0].hidden_crowding = run.devices[1].hidden_crowding = 1.5;
    run.launch(5);
    for (int i = 0; i < 10; ++i) EXPECT_LT(run.launch().seconds, 0.101);
}

TEST(Balancer, TrialsOfAUselessDeviceCostAlmostNothing) {
    Simulation run({taking(0.5), taking(2e-3)});
    run.launch(5);
    double seconds = 0;
    for (int i = 0; i < 1000; ++i) seconds += run.launch().seconds;
    EXPECT_LT(seconds, 1.02 * 1000 * 2e-3);
}

TEST(Balancer, IgnoresACompileStall) {
    Simulation run({taking(2e-3), taking(2e-3)});
    run.devices[1].stall_seconds = 0.1;
    EXPECT_NEAR(run.launch(6).shares[1], 0.5, 0.05);
}

TEST(Balancer, NoiseMovesNoBoundary) {
    Simulation run({taking(2e-3), taking(4e-3)});
    run.noise = 0.06;
    double previous = run.launch(15).shares[0];
    int moves = 0;
    for (int i = 0; i < 300; ++i) {
        const double share = run.launch().shares[0];
        if (share != std::exchange(previous, share)) ++moves;
    }
    EXPECT_LE(moves, 3);
    EXPECT_NEAR(previous, 2.0 / 3, 0.03);
}

TEST(Balancer, OneSpikeMovesNothing) {
    Simulation run({taking(2e-3), taking(2e-3)});
    const double before = run.launch(12).shares[0];
    run.devices[0].item_seconds *= 20;
    run.launch();
    run.devices[0].item_seconds /= 20;
    EXPECT_EQ(run.launch().shares[0], before);
}

TEST(Balancer, FollowsADeviceThatSlowsAndRecovers) {
    Simulation run({taking(2e-3), taking(2e-3)});
    run.launch(10);
    run.devices[1].item_seconds *= 3;
    EXPECT_NEAR(run.launch(12).shares[1], 0.25, 0.04);
    run.devices[1].item_seconds *= 100;
    EXPECT_EQ(run.launch(12).shares[1], 0);
    run.devices[1].item_seconds /= 300;
    EXPECT_NEAR(run.launch(400).shares[1], 0.5, 0.04);
}

TEST(Balancer, BringsADeviceInWhenTheWorkGetsHeavier) {
    Simulation run({taking(40e-6), taking(40e-6)});
    run.launch(10);
    for (SimulatedDevice& device : run.devices) device.item_seconds *= 1000;
    EXPECT_LT(run.launch(6).seconds, 0.022);
}

TEST(Balancer, EvensOutIrregularWorkWithinTheFirstLaunch) {
    for (const std::size_t count : {2, 3, 4}) {
        Simulation run(std::vector(count, taking(1)));
        run.weight = lopsided;
        EXPECT_LT(run.launch().seconds, 1.12 / static_cast<double>(count)) << count;
    }
}

TEST(Balancer, EvensOutWorkThatMovesFromLaunchToLaunch) {
    Simulation run({taking(1), taking(1)});
    for (int i = 0; i < 20; ++i) {
        run.weight = [i](double place) { return lopsided(std::fmod(place + 0.37 * i, 1)); };
        EXPECT_LT(run.launch().seconds, 1.1 / 2) << i;
    }
}

TEST(Balancer, RegularWorkIsNotStolenUntilItTurnsIrregular) {
    Simulation run({taking(0.02), taking(0.02)});
    EXPECT_EQ(run.launch(6).pieces, 2);
    run.weight = lopsided;
    EXPECT_LT(run.launch(2).seconds, 0.012);
}

TEST(Balancer, ShortIrregularLaunchesSettleWithoutOscillating) {
    Simulation run({taking(3e-3), taking(3e-3)});
    run.weight = lopsided;
    for (int i = 0; i < 50; ++i) ASSERT_LT(run.launch().seconds, 3e-3 / 1.6) << i;
}

TEST(Balancer, AFirstLaunchIsNotHeldUpByADeviceThatHidesItsSlowness) {
    for (const double seconds : {0.01, 1.0}) {
        Simulation slow_first({taking(100 * seconds), taking(seconds)});
        Simulation slow_last({taking(seconds), taking(100 * seconds)});
        EXPECT_LT(slow_first.launch().seconds, 1.05 * seconds);
        EXPECT_LT(slow_last.launch().seconds, 1.05 * seconds);
    }
}

TEST(Balancer, AFirstLaunchDoesNotWaitForASlowDeviceToCompile) {
    SimulatedDevice cpu = taking(2);
    cpu.stall_seconds = 0.1;
    cpu.traits.startup_seconds = 0.25;
    Simulation run({cpu, gpu(0.02, 0)});
    const auto outcome = run.launch();
    EXPECT_EQ(outcome.shares[0], 0);
    EXPECT_LT(outcome.seconds, 0.021);
}

TEST(Balancer, ALongFirstLaunchInvitesAModestDevice) {
    Simulation run({taking(20), gpu(10, 0)});
    EXPECT_LT(run.launch().seconds, 7);
}

TEST(Balancer, WorkThatCannotBeDividedFindsTheFasterDevice) {
    Simulation run({taking(0.01), gpu(1e-4, 0.05 / (all_items * 512))});
    run.bytes_per_item = 512;
    run.divisible = false;
    EXPECT_EQ(run.launch(3).shares[0], 1);
}

TEST(Balancer, AnyMachineRunsEachUnitOnceAndEndsNoSlowerThanItsBestDevice) {
    std::mt19937 random(7);
    const auto spread = [&](double orders) {
        return std::pow(10, std::uniform_real_distribution<>(0, orders)(random));
    };
    for (int round = 0; round < 150; ++round) {
        const double scale = 1e-4 * spread(4);
        std::vector<SimulatedDevice> machine(1 + random() % 5);
        for (SimulatedDevice& device : machine) device = taking(scale * spread(2.5));
        Simulation run(machine);
        run.units = 64 + random() % 2000;
        const double best =
            std::ranges::min(machine, {}, &SimulatedDevice::item_seconds).item_seconds *
            static_cast<double>(run.units) * run.items_per_unit;
        run.launch(12);
        double seconds = 0;
        for (int i = 0; i < 10; ++i) seconds += run.launch().seconds / 10;
        ASSERT_LT(seconds, 1.05 * best + 30e-6) << round;
    }
}

TEST(Apportion, GivesWholeUnitsThatSumExactly) {
    EXPECT_EQ(apportion(10, {1, 0, 3}), (std::vector<std::uint64_t>{3, 0, 7}));
    EXPECT_EQ(apportion(1, {1, 3}), (std::vector<std::uint64_t>{0, 1}));
    const auto halves = apportion((std::uint64_t{1} << 62) + 1, {1, 1});
    EXPECT_EQ(halves[0] + halves[1], (std::uint64_t{1} << 62) + 1);
}

}  // namespace
}  // namespace yoke::detail
