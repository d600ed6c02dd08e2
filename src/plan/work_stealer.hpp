#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "plan/plan.hpp"

namespace yoke::detail {

/// Hands out the units of one launch as the devices finish them, so that they all end together
/// however uneven the work, and however wrong the plan.
///
/// A device works through its own share, then takes from the far end of the share that would finish
/// last. Neighbours work towards each other, so two devices each end up with one contiguous part.
/// Pieces start small while a speed is unknown, and shrink towards the end.
///
/// `now` is in seconds since the launch began. It reads no clock.
class WorkStealer {
public:
    explicit WorkStealer(const Plan& plan);

    /// Whether the device has a share, or could gain by taking from another's. Asked before it
    /// spends time on a compilation.
    [[nodiscard]] bool wants(std::size_t device, double now) const;

    /// The device's next piece. If there is none for now, ask again later or after a finish().
    [[nodiscard]] std::optional<Interval> next(std::size_t device, double now);

    /// The device's oldest piece has ended, and kept it busy for that long.
    void finish(std::size_t device, double busy_seconds, double now);

    /// The host's time for each device's finished pieces over the device's own. It shows what the
    /// device's clock cannot: gaps between commands, and waits for a busy host.
    [[nodiscard]] std::vector<double> host_overheads() const;

    [[nodiscard]] std::uint64_t remaining() const { return remaining_; }

private:
    struct PieceTiming {
        double host_seconds;
        double device_seconds;
    };
    struct DeviceShare {
        Part part;  ///< `units` is what it has yet to start.
        bool descending = false;
        std::deque<std::uint64_t> running{};  ///< Units of each piece in flight.
        std::uint64_t growth_limit = 0;
        double busy_since = 0;  ///< When its oldest piece began to run, as near as is known.
        bool started = false;
        std::vector<PieceTiming> timings{};

        [[nodiscard]] bool measured() const { return part.unit_seconds > 0; }
        [[nodiscard]] double running_units() const;
    };
    struct Steal {
        std::size_t victim;
        std::uint64_t units;
    };

    [[nodiscard]] std::optional<Steal> best_steal(std::size_t thief, double now) const;
    [[nodiscard]] std::uint64_t piece_size(const DeviceShare& share) const;
    [[nodiscard]] bool better_left_to_others(const DeviceShare& share, std::uint64_t units,
                                             double now) const;

    std::vector<DeviceShare> shares_;
    double planned_seconds_ = 0;  ///< Zero if no speed is known.
    std::uint64_t total_ = 0;
    std::uint64_t remaining_ = 0;
};

}  // namespace yoke::detail
