#include "plan/placer.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include <gtest/gtest.h>

namespace yoke::detail {
namespace {

/// Devices that run tasks one after another, on a clock of their own.
class SimulatedPool {
public:
    /// A device's speed need not be what its peak suggests.
    SimulatedPool(const std::vector<double>& peaks, std::vector<double> speeds)
        : speeds_(std::move(speeds)), placer_(traits_of(peaks), std::nullopt, false) {
        for (std::size_t d = 0; d < peaks.size(); ++d) placer_.add_slot(d);
    }

    /// The time that tasks of these costs take, over what the first device would alone.
    double run(const std::vector<double>& costs, const Residency* data = nullptr) {
        const PoolTask task{1, 1000, std::vector<bool>(speeds_.size(), true), forecasts};
        const Residency nowhere{std::vector<double>(speeds_.size())};
        for (std::size_t i = 0; i < costs.size(); ++i) placer_.expect(task);
        counts.assign(speeds_.size(), 0);
        std::vector<double> free_at(speeds_.size());
        std::multimap<double, std::pair<std::size_t, double>> running;
        double now = 0;
        for (std::size_t next = 0; next < costs.size() || !running.empty();) {
            const auto device =
                next < costs.size()
                    ? placer_.place(task, data != nullptr ? *data : nowhere, Placer::Reach::horizon)
                    : std::nullopt;
            if (device) {
                const double seconds = costs[next++] / speeds_[*device];
                free_at[*device] = std::max(now, free_at[*device]) + seconds;
                running.emplace(free_at[*device], std::pair(*device, seconds));
                ++counts[*device];
                continue;
            }
            const auto ended = running.extract(running.begin());
            now = ended.key();
            placer_.finish(task, ended.mapped().first, ended.mapped().second,
                           ended.mapped().second);
        }
        return now * speeds_[0] / std::accumulate(costs.begin(), costs.end(), 0.0);
    }

    std::vector<double> forecasts;  ///< See PoolTask.
    std::vector<std::size_t> counts;

private:
    static std::vector<Traits> traits_of(const std::vector<double>& peaks) {
        std::vector<Traits> traits(peaks.size());
        for (std::size_t d = 0; d < peaks.size(); ++d) traits[d].peak = peaks[d];
        return traits;
    }

    std::vector<double> speeds_;
    Placer placer_;
};

std::vector<double> uneven(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<double> costs(count);
    for (double& cost : costs)
        cost = 1e-4 * std::pow(64, static_cast<double>(random() % 1000) / 1000);
    return costs;
}

TEST(Placer, LikeDevicesEndTogether) {
    for (unsigned seed = 0; seed < 10; ++seed)
        EXPECT_LT(SimulatedPool({1, 1, 1}, {1, 1, 1}).run(uneven(2000, seed)), 1.02 / 3) << seed;
}

TEST(Placer, ASlowDeviceNeverHoldsUpTheEnd) {
    for (const double speed : {0.3, 0.1, 0.03, 0.01}) {
        for (const std::size_t count : {1, 10, 100, 2000}) {
            for (unsigned seed = 0; seed < 10; ++seed) {
                SimulatedPool pool({1, speed}, {1, speed});
                pool.run(uneven(50, seed + 100));
                EXPECT_LT(pool.run(uneven(count, seed)), 1.03)
                    << speed << ' ' << count << ' ' << seed;
            }
        }
    }
}

TEST(Placer, AWeakDeviceThatProvesFastGetsItsShare) {
    for (unsigned seed = 0; seed < 10; ++seed)
        EXPECT_LT(SimulatedPool({100, 1}, {1, 0.5}).run(uneven(2000, seed)), 1.05 / 1.5) << seed;
}

TEST(Placer, StartsFromForecastsAndOutgrowsWrongOnes) {
    const std::vector<double> few(3, 1e-3);
    // The device that seems weak is ten times the faster.
    SimulatedPool guessing({100, 1}, {1, 10});
    EXPECT_NEAR(guessing.run(few), 1, 1e-9);
    SimulatedPool informed({100, 1}, {1, 10});
    informed.forecasts = {1e-3, 1e-4};
    EXPECT_NEAR(informed.run(few), 0.1, 1e-9);

    SimulatedPool misinformed({100, 1}, {1, 10});
    misinformed.forecasts = {1e-4, 1e-3};
    EXPECT_LT(misinformed.run(std::vector<double>(2000, 1e-3)), 1.1 / 11);
}

TEST(Placer, TasksStayWithTheirDataUpToAFairShare) {
    SimulatedPool pool({1, 1}, {1, 1});
    const Residency on_second{{1, 0}, 1};
    pool.run(uneven(1, 0), &on_second);
    EXPECT_EQ(pool.counts, (std::vector<std::size_t>{0, 1}));
    const Residency cheap_to_move{{1e-3, 0}, 1};
    pool.run(std::vector<double>(100, 1e-3), &cheap_to_move);
    EXPECT_NEAR(static_cast<double>(pool.counts[1]), 55, 10);
}

TEST(Placer, AChainIsNotGivenToASlowDevice) {
    SimulatedPool pool({4, 1}, {4, 1});
    const Residency follows_first{{0, 0}, 0, true};
    pool.run(uneven(500, 0), &follows_first);
    EXPECT_EQ(pool.counts[1], 0);
}

}  // namespace
}  // namespace yoke::detail
