#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "plan/partition.hpp"
#include "plan/plan.hpp"

namespace yoke::detail {

/// Plans the launches of one kind of work, and learns from them. It reads no clock.
class Balancer {
public:
    explicit Balancer(std::vector<Traits> traits);
    /// For work of about the same kind, which starts with all that this has learnt.
    [[nodiscard]] Balancer for_similar_work() const;

    /// Counts a launch, whether it is planned or not.
    void count_launch() { ++profile_->launches; }
    [[nodiscard]] std::uint64_t launches() const { return profile_->launches; }

    /// At least one device is eligible. The partition is that of the launch's arrays.
    [[nodiscard]] Plan plan(const LaunchCost& cost, Partition& partition);
    /// By fixed weights, one for each device. Work that cannot be divided goes to the largest.
    [[nodiscard]] Plan plan(const LaunchCost& cost, Weights weights) const;

    /// Takes the samples, by device, of a launch that has finished.
    void observe(const LaunchCost& cost, const std::vector<Sample>& samples, bool dynamic);

    /// How many of its launches may be unobserved when the next is planned; zero for any number.
    [[nodiscard]] std::size_t lookahead() const;

    /// Units for each second, transfers included. Zero for a device that has not run.
    [[nodiscard]] std::vector<double> speeds(const LaunchCost& cost) const;

private:
    /// What has gone by since a device last had work.
    struct Idleness {
        double seconds = 0;
        double backoff = 1;  ///< Grows with each trial that does not win it a share.
    };

    [[nodiscard]] const Estimates& estimates() const { return profile_->estimates; }
    [[nodiscard]] CostModel model(const LaunchCost& cost, std::size_t device, bool shared) const;
    [[nodiscard]] double seconds(const LaunchCost& cost, const Counts& counts) const {
        return predict_seconds(estimates(), cost, counts);
    }

    [[nodiscard]] Counts best_alone(const LaunchCost& cost) const;
    bool try_alone(const LaunchCost& cost, Counts& counts) const;
    [[nodiscard]] Counts best_shared(const LaunchCost& cost, double limit_seconds) const;
    [[nodiscard]] Counts best_counts(const LaunchCost& cost, double launches);
    [[nodiscard]] Counts settle(const LaunchCost& cost, Counts best,
                                const Partition& partition) const;
    [[nodiscard]] bool is_worth_stealing(const LaunchCost& cost, const Counts& counts) const;
    [[nodiscard]] bool is_proven(const LaunchCost& cost, std::size_t device,
                                 std::uint64_t units) const;
    bool limit_unproven(const LaunchCost& cost, Counts& counts) const;
    bool try_idle_device(const LaunchCost& cost, Counts& counts, double launches);

    [[nodiscard]] Plan first_plan(const LaunchCost& cost);
    [[nodiscard]] Plan fixed_plan(const LaunchCost& cost, const Counts& counts,
                                  std::string_view reason) const;
    [[nodiscard]] Plan dynamic_plan(const LaunchCost& cost, const Counts& counts,
                                    std::string_view reason) const;

    std::shared_ptr<WorkloadProfile> profile_;
    Weights shares_;  ///< Of its latest launch; empty before the first.
    std::vector<Idleness> idle_;
    std::uint64_t launches_at_last_plan_ = 0;
    double forgone_seconds_ = 0;  ///< What weak devices that have never run might have saved.
    std::size_t unsettled_ = 0;   ///< Launches to observe, one by one, before running ahead.
};

}  // namespace yoke::detail
