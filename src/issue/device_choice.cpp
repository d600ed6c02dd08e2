#include "issue/device_choice.hpp"

#include "issue/launch_cost.hpp"

namespace yoke::detail {
namespace {

/// Planning takes about 0.1 ms. A launch this long can always afford it, and shorter ones can once
/// they have added up to the second.
constexpr double min_planned_seconds = 2.5e-3;
constexpr double seconds_between_plans = 10e-3;

/// NVIDIA overlaps no more than eight launches that have events, so even long ones go untimed if
/// they leave room for others.
constexpr double max_untimed_concurrent_seconds = 50e-3;
/// A shorter launch gains nothing by running beside another.
constexpr double min_overlapped_seconds = 25e-6;

/// Moving so much takes about as long as an analysis.
constexpr std::uint64_t bytes_per_analysis = std::uint64_t{256} << 10;
/// A small array that has needed bytes for so many analysed launches had better move whole.
constexpr std::uint64_t max_analysed_fetches = 8;
/// A device fills its own memory this many times as fast as bytes reach it.
constexpr std::uint64_t fill_speedup = 32;

/// Whether some other device could so much as start a launch in half its time.
bool could_another_gain(const DeviceTable& table, const DeviceSet& devices, std::size_t device,
                        double seconds) {
    for (std::size_t d = 0; d < table.size(); ++d) {
        if (d != device && devices.eligible[d] &&
            2 * table.driver(d).traits.launch_seconds < seconds)
            return true;
    }
    return false;
}

/// What taking the whole array to be touched could move for nothing, now or at the next read.
std::uint64_t bytes_at_stake(const ArrayState& array, const LaunchArguments::Use& use,
                             MemoryId memory) {
    const Directory& directory = array.directory;
    std::uint64_t bytes = 0;
    if (use.may_touch && !directory.is_current(memory, use.all())) {
        const Region missing = directory.missing(memory, use.all());
        const std::uint64_t filled = directory.filled(missing).size();
        bytes = missing.size() - filled + filled / (memory == MemoryId::host ? 1 : fill_speedup);
    }
    if (!use.may_write || memory == MemoryId::host) return bytes;
    if (const std::uint64_t outdated = directory.current(MemoryId::host, use.all()).size())
        bytes +=
            static_cast<std::uint64_t>(static_cast<double>(outdated) * array.history.read_chance());
    return bytes;
}

}  // namespace

std::optional<std::size_t> usual_device(const DeviceTable& table, const PreparedLaunch& launch,
                                        KernelSpeeds::Found speeds) {
    if (!launch.devices->capacities.empty()) return std::nullopt;
    if (speeds.family.only_device) return speeds.family.only_device;
    const Workload& workload = speeds.workload;
    const auto& residence = workload.residence;
    if (!residence || residence->partition_revision != workload.partition->revision())
        return std::nullopt;
    const std::optional<double> seconds = workload.forecast(residence->device, launch);
    if (!seconds) return std::nullopt;
    const bool is_due = workload.balancer.lookahead() != 0 || *seconds >= min_planned_seconds ||
                        residence->unplanned_seconds >= seconds_between_plans;
    if (is_due && could_another_gain(table, *launch.devices, residence->device, *seconds))
        return std::nullopt;
    return residence->device;
}

bool fills(const Traits& traits, const PreparedLaunch& launch) {
    return launch.items() >=
           std::max(traits.lanes, traits.compute_units * product(launch.grid.group));
}

AnalysisValue value_of_analysis(const BufferManager& buffers, const PreparedLaunch& launch,
                                std::span<const ArrayPtr> arrays, std::size_t device,
                                std::optional<double> seconds) {
    AnalysisValue value = AnalysisValue::none;
    for (std::size_t u = 0; u < arrays.size(); ++u) {
        const ArrayState& array = *arrays[u];
        const LaunchArguments::Use& use = launch.uses[u];
        if (array.directory.has_losses() || !array.views.empty()) return AnalysisValue::required;
        const MemoryId memory =
            buffers.memory_for(array, device, launch.kernel->requirements.alignment);
        // Another thread may be using the rest of the caller's memory.
        if (use.may_write && !use.returned.empty() && memory != MemoryId::host)
            return AnalysisValue::required;
        const std::uint64_t bytes = bytes_at_stake(array, use, memory);
        const bool is_wanted = use.may_write && memory != MemoryId::host &&
                               wanted_on_host(launch, u, array).size() > bytes_per_analysis;
        if (is_wanted || bytes > bytes_per_analysis + array.spared_bytes) {
            value = AnalysisValue::transfer;
        } else if (bytes > 0 && bytes <= bytes_per_analysis &&
                   array.spared_bytes < max_analysed_fetches * bytes_per_analysis) {
            value = std::max(value, AnalysisValue::some);
        }
    }
    const bool may_overlap = !seconds || *seconds > max_short_seconds ||
                             (*seconds > min_overlapped_seconds &&
                              !fills(buffers.backend(device)->driver().traits, launch));
    return may_overlap ? std::max(value, AnalysisValue::some) : value;
}

void charge_for_analysis(ArrayState& array) {
    array.spared_bytes += bytes_per_analysis;
}

bool moves_much(const BufferManager& buffers, const PreparedLaunch& launch,
                const SplitAnalysis& split, std::span<const ArrayPtr> arrays, std::size_t device) {
    std::uint64_t total = 0;
    for (const LaunchArguments::Use& use : launch.uses) total += 2 * use.size;
    if (total <= bytes_per_analysis) return false;
    std::uint64_t bytes = 0;
    for (std::size_t u = 0; u < arrays.size(); ++u) {
        const ArrayState& array = *arrays[u];
        const MemoryId memory =
            buffers.memory_for(array, device, launch.kernel->requirements.alignment);
        const auto [needed, written] = split.uses[u].footprint.touch(split.grid.whole());
        bytes += array.directory.unfilled(array.directory.missing(memory, needed)).size();
        if (memory != MemoryId::host) bytes += (written & wanted_on_host(launch, u, array)).size();
    }
    return bytes > bytes_per_analysis;
}

Tracking tracking_for(const DriverTraits& driver, const PreparedLaunch& launch,
                      const Workload& workload, std::optional<double> seconds) {
    if (!seconds || driver.synchronous || launch.uses.empty() ||
        launch.kernel->features.program_state)
        return Tracking::times;
    if (*seconds <= max_short_seconds) return Tracking::none_short;
    const bool leaves_room = workload.runs_concurrently && !fills(driver.traits, launch);
    return leaves_room && *seconds <= max_untimed_concurrent_seconds ? Tracking::none
                                                                     : Tracking::times;
}

}  // namespace yoke::detail
