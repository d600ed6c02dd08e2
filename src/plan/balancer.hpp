#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "plan/cost.hpp"
#include "plan/estimates.hpp"
#include "plan/plan.hpp"

namespace yoke::detail {

/// Plans the launches of one kind of work, and learns from them. It reads no clock.
class Balancer {
public:
    explicit Balancer(std::vector<Traits> traits);

    /// At least one device is eligible.
    [[nodiscard]] Plan plan(const LaunchCost& demand);

    /// By fixed weights, one for each device. Work that cannot be divided goes to the largest.
    [[nodiscard]] Plan plan(const LaunchCost& demand, std::vector<double> weights) const;

    /// Takes the samples, by device, of a launch that has finished.
    void observe(const LaunchCost& demand, const std::vector<Sample>& samples, bool dealt);

    /// How many of its launches may be unobserved when the next is planned; zero for any number.
    [[nodiscard]] std::size_t lookahead() const;

    /// Units for each second, transfers included. Zero for a device that has not run.
    [[nodiscard]] std::vector<double> speeds(const LaunchCost& demand) const;

private:
    using Counts = std::vector<std::uint64_t>;  ///< Units, by device.

    /// What has gone by since a device last had work.
    struct Idleness {
        double seconds = 0;
        double patience = 1;  ///< Grows with each trial that does not win it a share.
    };

    [[nodiscard]] CostModel model(const LaunchCost& demand, std::size_t device, bool shared) const;
    [[nodiscard]] double seconds(const LaunchCost& demand, const Counts& counts) const;
    [[nodiscard]] Counts best_alone(const LaunchCost& demand) const;
    [[nodiscard]] Counts best_shared(const LaunchCost& demand, double limit_seconds) const;
    [[nodiscard]] Counts settle(const LaunchCost& demand, Counts best) const;
    [[nodiscard]] bool worth_dealing(const LaunchCost& demand, const Counts& counts) const;
    [[nodiscard]] bool is_proven(const LaunchCost& demand, std::size_t device,
                                 std::uint64_t units) const;
    bool limit_unproven(const LaunchCost& demand, Counts& counts) const;
    bool try_idle_device(const LaunchCost& demand, Counts& counts);

    [[nodiscard]] Plan first_plan(const LaunchCost& demand);
    [[nodiscard]] Plan fixed_plan(const LaunchCost& demand, const Counts& counts,
                                  std::string_view reason) const;
    [[nodiscard]] Plan dealt_plan(const LaunchCost& demand, const Counts& counts,
                                  std::string_view reason) const;

    Estimates estimates_;
    std::vector<double> shares_;  ///< The division in force, as weights; empty before the first.
    std::vector<Idleness> idle_;
    std::size_t unsettled_ = 0;  ///< Launches to observe, one by one, before running ahead.
};

}  // namespace yoke::detail
