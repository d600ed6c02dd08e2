#include "issue/kernel_speeds.hpp"

#include <bit>
#include <cstdlib>

namespace yoke::detail {
namespace {

/// Sizes that differ by no more than this many doublings are taken to behave alike.
constexpr int max_similar_magnitudes = 2;
/// The part of its launches' time that a kernel may spend on analysis that it could do without.
constexpr double analysis_share = 0.01;

int magnitude_of(std::uint64_t items) {
    return static_cast<int>(std::bit_width(items));
}

std::optional<std::size_t> only_device_of(const DeviceTable& table, const DeviceSet& devices) {
    std::vector<std::size_t> eligible;
    std::vector<std::size_t> with_share;
    for (std::size_t d = 0; d < table.size(); ++d) {
        if (!devices.eligible[d]) continue;
        eligible.push_back(d);
        if (table.shares.empty() || table.shares[d] > 0) with_share.push_back(d);
    }
    if (eligible.size() == 1) return eligible.front();
    return with_share.size() == 1 ? std::optional(with_share.front()) : std::nullopt;
}

}  // namespace

KernelSpeeds::Family& KernelSpeeds::family_of(const DeviceTable& table,
                                              const DeviceSetPtr& devices) {
    if (devices == last_devices_) return *last_family_;
    const auto [entry, is_new] = families_.try_emplace(devices->eligible);
    if (is_new) entry->second.only_device = only_device_of(table, *devices);
    last_devices_ = devices;
    return *(last_family_ = &entry->second);
}

KernelSpeeds::Found KernelSpeeds::find(const DeviceTable& table, const PreparedLaunch& launch) {
    Family& family = family_of(table, launch.devices);
    std::map<int, Workload>& workloads = family.workloads;
    const int magnitude = magnitude_of(launch.items());
    if (const auto known = workloads.find(magnitude); known != workloads.end())
        return {family, known->second};
    for (int apart = 1; apart <= max_similar_magnitudes; ++apart) {
        for (const int other : {magnitude + apart, magnitude - apart}) {
            const auto near = workloads.find(other);
            if (near == workloads.end()) continue;
            near->second.learn();
            if (!near->second.has_measured()) continue;
            return {family,
                    workloads.emplace(magnitude, near->second.for_similar_size()).first->second};
        }
    }
    return {family, workloads.emplace(magnitude, Workload(table.traits())).first->second};
}

std::optional<double> KernelSpeeds::forecast(std::size_t device,
                                             const PreparedLaunch& launch) const {
    std::optional<double> nearest;
    int min_apart = std::numeric_limits<int>::max();
    for (const auto& [devices, family] : families_) {
        for (const auto& [magnitude, workload] : family.workloads) {
            const int apart = std::abs(magnitude - magnitude_of(launch.items()));
            const std::optional<double> seconds = workload.forecast(device, launch);
            if (!seconds || apart >= min_apart) continue;
            min_apart = apart;
            nearest = seconds;
        }
    }
    return nearest;
}

void KernelSpeeds::earn(double launch_seconds) {
    analysis_budget_ =
        std::min(max_analysis_budget, analysis_budget_ + analysis_share * launch_seconds);
}

bool KernelSpeeds::try_to_afford_analysis() {
    if (analysis_budget_ < analysis_seconds) return false;
    analysis_budget_ -= analysis_seconds;
    return true;
}

}  // namespace yoke::detail
