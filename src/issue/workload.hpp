#pragma once

#include <cmath>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "issue/launch_job.hpp"
#include "plan/balancer.hpp"

namespace yoke::detail {

/// What has been measured of the launches of one kernel that are about one size, and may use the
/// same devices. The scheduler's lock guards it.
class Workload {
public:
    explicit Workload(const std::vector<Traits>& traits)
        : balancer(traits), latest_(traits.size()) {}
    /// For launches of a somewhat different size, which start with what has been measured here.
    [[nodiscard]] Workload for_similar_size() const;

    /// Remembers a timed launch that has been issued, to learn from it when it has ended. Only a
    /// dynamic one has host overheads.
    void expect(const LaunchJob& job, LaunchCost cost, std::vector<double> host_overheads);
    [[nodiscard]] bool is_expecting() const { return !expected_.empty(); }
    /// Learns from the launches that are done.
    void learn();
    /// The tasks that must end before another launch is planned, or null.
    [[nodiscard]] const Tasks* blocker() const;

    /// A device's time for a launch, going by the latest that it ran alone. It errs on the long
    /// side.
    [[nodiscard]] std::optional<double> forecast(std::size_t device,
                                                 const PreparedLaunch& launch) const {
        const Timed& latest = latest_[device];
        if (latest.items == 0) return std::nullopt;
        const double seconds =
            latest.seconds * std::max(1.0, static_cast<double>(launch.items()) / latest.items);
        const int doublings = launch.loop_magnitude - latest.loop_magnitude;
        return doublings > 1 ? std::ldexp(seconds, doublings - 1) : seconds;
    }
    [[nodiscard]] bool has_measured() const { return has_measured_; }

    Balancer balancer;
    std::shared_ptr<Partition> partition;  ///< Of its latest planned launch's arrays, or null.

    /// Where its latest plan put all of a launch, for later ones to go unplanned.
    struct Residence {
        std::size_t device = 0;
        std::uint64_t partition_revision = 0;
        double unplanned_seconds = 0;
    };
    std::optional<Residence> residence;

    /// Seconds that closer analyses may take. It grows by a small part of what launches take.
    double refinement_budget = 5e-3;
    void earn(double launch_seconds) { refinement_budget += launch_seconds / 20; }

    std::uint64_t untimed_launches_left = 0;
    std::uint64_t forecast_misses = 0;  ///< The executor's count at the latest timed launch.
    bool runs_concurrently = false;     ///< That one ran beside others.
    /// Its launches from one set of new arrays to the next, and the count at the latest.
    std::uint64_t launches_per_arrays = 1;
    std::uint64_t launches_at_new_arrays = 0;

private:
    struct Expected {
        Tasks tasks;
        int loop_magnitude = 0;
        LaunchCost cost;
        std::vector<double> host_overheads;
    };

    struct Timed {
        double items = 0;
        double seconds = 0;
        int loop_magnitude = 0;
    };

    explicit Workload(Balancer similar) : balancer(std::move(similar)) {}

    std::deque<Expected> expected_;
    std::vector<Timed> latest_;  ///< By device.
    bool has_measured_ = false;
};

/// What each device did in some tasks, all of which are done.
[[nodiscard]] std::vector<Sample> samples_of(const Tasks& tasks, std::size_t devices);

}  // namespace yoke::detail
