#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "plan/cost.hpp"

namespace yoke::detail {

/// The lower median of the last few readings, which a lone spike does not move.
class RecentMedian {
public:
    void add(double reading);
    void clear() { count_ = 0; }
    void scale(double factor);
    [[nodiscard]] bool known() const { return count_ > 0; }
    [[nodiscard]] double value() const { return value_; }

private:
    std::array<double, 5> readings_{};
    std::size_t count_ = 0;
    double value_ = 0;
};

/// Each device's rates at one kind of work. Devices slow each other down, by sharing memory
/// bandwidth for one, so what a device does alone is kept apart from what it does beside others.
///
/// What has not been measured is estimated optimistically, so that it gets tried.
class Estimates {
public:
    explicit Estimates(std::vector<Traits> traits);

    /// Takes a finished launch's samples, by device.
    void observe(const LaunchCost& launch, const std::vector<Sample>& samples, bool dynamic);

    /// The kernel rate is zero until some device has been measured.
    [[nodiscard]] Rates rates(std::size_t device, bool shared) const;

    /// The rates that it was seen to have, with no optimism.
    [[nodiscard]] Rates seen(std::size_t device, bool shared) const;

    /// Whether recent dynamic launches showed items that differ much in cost, and whether they
    /// showed that none do. At first neither holds.
    [[nodiscard]] bool irregular() const { return regularity_ < 0; }
    [[nodiscard]] bool regular() const { return regularity_ >= 2; }

    [[nodiscard]] bool has_run(std::size_t device) const;
    [[nodiscard]] bool has_only_shared(std::size_t device) const {
        return has_run(device) && !devices_[device].modes[0].kernel.known();
    }

    /// The items of the latest launch that it ran, or zero if the work has changed since.
    [[nodiscard]] double proven_items(std::size_t device) const { return devices_[device].items; }

    [[nodiscard]] const std::vector<Traits>& traits() const { return traits_; }

private:
    struct Readings {
        RecentMedian kernel;
        RecentMedian upload;
        RecentMedian download;
        RecentMedian host_overhead;
        double items = 0;   ///< In the latest reading.
        double anchor = 0;  ///< The kernel rate when the work last changed.
        bool current = false;
        bool dynamic = false;
    };
    struct Record {
        std::array<Readings, 2> modes;  ///< Alone, and shared.
        double items = 0;
        bool cold = true;
    };

    [[nodiscard]] std::vector<double> kernel_rates(const LaunchCost& launch,
                                                   const std::vector<Sample>& samples,
                                                   bool dynamic);
    [[nodiscard]] double guess_kernel_rate(std::size_t device) const;
    void follow_change(const std::vector<Sample>& samples, bool shared);

    std::vector<Traits> traits_;
    std::vector<Record> devices_;
    int regularity_ = 0;  ///< Rises with each dynamic launch that looks regular.
};

}  // namespace yoke::detail
