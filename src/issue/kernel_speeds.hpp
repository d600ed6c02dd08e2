#pragma once

#include <map>
#include <utility>
#include <vector>

#include "issue/workload.hpp"
#include "prepare/device_table.hpp"
#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// All that has been measured of one kernel, however it was launched. The scheduler's lock guards
/// it.
class KernelSpeeds {
public:
    [[nodiscard]] static KernelSpeeds& of(KernelState& kernel) {
        if (!kernel.speeds) kernel.speeds = std::make_shared<KernelSpeeds>();
        return *kernel.speeds;
    }

    /// The launches of a kernel on one set of devices, by the magnitude of their items.
    struct Family {
        std::map<int, Workload> workloads{};
        /// Set if there is no choice: it is the only device, or the only one with a share.
        std::optional<std::size_t> only_device{};
    };

    struct Found {
        const Family& family;
        Workload& workload;
    };
    /// A new workload starts from one of a near size, if there is one.
    [[nodiscard]] Found find(const DeviceTable& table, const PreparedLaunch& launch);

    /// A device's time for a launch of any size, scaled from the nearest that it has run alone.
    [[nodiscard]] std::optional<double> forecast(std::size_t device,
                                                 const PreparedLaunch& launch) const;

    /// Analysis that only may save some time is paid for from a small part of what launches take.
    void earn(double launch_seconds);
    [[nodiscard]] bool try_to_afford_analysis();

    /// Of the latest launch, for Kernel::shares() and Kernel::speeds().
    struct Latest {
        Workload* workload = nullptr;
        std::size_t device = 0;     ///< That ran it, if `items` is empty.
        std::vector<double> items;  ///< By device.
        LaunchCost cost;            ///< Of the latest that was timed.
    };
    Latest latest;

private:
    /// About what analyse() takes.
    static constexpr double analysis_seconds = 50e-6;
    static constexpr double max_analysis_budget = 64 * analysis_seconds;

    [[nodiscard]] Family& family_of(const DeviceTable& table, const DeviceSetPtr& devices);

    std::map<std::vector<bool>, Family> families_;
    DeviceSetPtr last_devices_;
    Family* last_family_ = nullptr;
    double analysis_budget_ = max_analysis_budget;
};

}  // namespace yoke::detail
