#include <array>

#include <gtest/gtest.h>

#include "plan/simulation.hpp"

namespace yoke::detail {
namespace {

/// Two kernels in turn on one array, of which each of two devices keeps a copy.
class KernelPair {
public:
    /// Each kernel is given as the seconds that each device takes for all of it.
    KernelPair(std::array<double, 2> first, std::array<double, 2> second)
        : kernels{kernel(first), kernel(second)} {
        kernels[1].partition = kernels[0].partition;
    }

    struct Outcome {
        double seconds = 0;              ///< For each round.
        double moved = 0;                ///< The part of the array, in each round.
        std::array<double, 2> shares{};  ///< The first device's, of each kernel in the last round.
    };

    Outcome run(int rounds) {
        Outcome outcome;
        array_->moved_units = 0;
        for (int round = 0; round < rounds; ++round) {
            for (std::size_t k = 0; k < 2; ++k) {
                const Simulation::Outcome launch = kernels[k].launch();
                outcome.seconds += launch.seconds / rounds;
                outcome.shares[k] = launch.shares[0];
            }
        }
        outcome.moved = static_cast<double>(array_->moved_units) /
                        static_cast<double>(kernels[0].units) / rounds;
        return outcome;
    }

    static SimulatedDevice device(double seconds) {
        return {.item_seconds = seconds / (4096 * 256), .byte_seconds = 5e-10};
    }

private:
    [[nodiscard]] Simulation kernel(std::array<double, 2> seconds) const {
        Simulation simulation({device(seconds[0]), device(seconds[1])});
        simulation.array = array_;
        simulation.noise = 0.05;
        return simulation;
    }

    std::shared_ptr<SimulatedArray> array_ = std::make_shared<SimulatedArray>();

public:
    std::array<Simulation, 2> kernels;
};

TEST(Partition, TwoUnlikeKernelsOnOneArrayKeepOneCut) {
    KernelPair loop({2e-3, 6e-3}, {6e-3, 2e-3});
    loop.run(40);
    const KernelPair::Outcome together = loop.run(200);
    EXPECT_EQ(together.shares[0], together.shares[1]);
    EXPECT_LT(together.moved, 0.01);
    // No one cut does better than 6 ms, and one device takes 8.
    EXPECT_LT(together.seconds, 1.1 * 6e-3);

    KernelPair unaware({2e-3, 6e-3}, {6e-3, 2e-3});
    unaware.kernels[1].partition = std::make_shared<Partition>();
    unaware.run(40);
    EXPECT_GT(unaware.run(200).moved, 0.5);
}

TEST(Partition, AKernelThatCannotBeDividedKeepsTheLoopOnOneDevice) {
    KernelPair loop({1e-3, 1e-3}, {1e-3, 1e-3});
    loop.kernels[1].divisible = false;
    loop.run(40);
    const KernelPair::Outcome outcome = loop.run(200);
    EXPECT_LT(outcome.moved, 0.05);
    EXPECT_LT(outcome.seconds, 1.15 * 2e-3);
}

TEST(Partition, MovesWhenTheWholeLoopGains) {
    KernelPair loop({3e-3, 3e-3}, {2e-3, 2e-3});
    EXPECT_NEAR(loop.run(60).shares[0], 0.5, 0.05);
    for (Simulation& kernel : loop.kernels) kernel.devices[1].item_seconds *= 4;
    loop.run(100);
    const KernelPair::Outcome outcome = loop.run(50);
    EXPECT_NEAR(outcome.shares[0], 0.8, 0.05);
    EXPECT_EQ(outcome.shares[0], outcome.shares[1]);
}

}  // namespace
}  // namespace yoke::detail
