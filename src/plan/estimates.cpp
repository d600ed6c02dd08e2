#include "plan/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

namespace yoke::detail {
namespace {

/// A device that has not run is taken to be up to this much faster than its peak suggests.
constexpr double optimism_for_untried = 3;
/// One that has run only beside others, or on work that has since changed, this much faster.
constexpr double optimism_for_unproven = 1.3;
/// A kernel rate that moves by this factor means that the work itself has changed.
constexpr double change_of_work = 2;
/// A smaller transfer measures its fixed cost more than the link.
constexpr double min_telling_bytes = 256 * 1024;
/// Clocks can read zero for a short kernel.
constexpr double min_seconds = 1e-7;

/// Pieces whose items differ in cost by this factor show irregular work.
constexpr double irregularity = 4;
/// Devices that miss their forecasts by factors this far apart suggest it.
constexpr double min_uneven_ratio = 2;
constexpr double max_regular_host_overhead = 1.5;

/// What a device's pieces tell, as seconds for an item.
struct ItemTimes {
    double average = 0;
    double closing = 0;  ///< Of the last.
    bool irregular = false;
};

ItemTimes item_times_of(const Sample& sample, double saturation, double launch_seconds) {
    std::vector<Sample::Piece> full;
    std::ranges::copy_if(sample.pieces, std::back_inserter(full),
                         [&](Sample::Piece piece) { return piece.items >= saturation; });
    const auto rate = [](Sample::Piece piece) {
        return std::max(piece.seconds, min_seconds) / piece.items;
    };
    const double closing = full.empty() ? 0 : rate(full.back());

    // The slowest piece and the fastest are not believed, as either may be an accident.
    ItemTimes times;
    double seconds = sample.kernel_seconds;
    if (full.size() >= 4) {
        std::ranges::sort(full, {}, rate);
        const double slow = rate(full[full.size() - 2]);
        // A small piece is costly by its fixed cost alone.
        const auto costly = std::ranges::count_if(full, [&](Sample::Piece piece) {
            return (piece.seconds - 2 * launch_seconds) / piece.items >
                   irregularity * rate(full[1]);
        });
        times.irregular = costly >= 2;
        seconds -= std::max(0.0, full.back().seconds - 2 * slow * full.back().items);
    }
    times.average = std::max(seconds, min_seconds) / std::max(sample.items, saturation);
    times.closing = closing > 0 ? closing : times.average;
    return times;
}

std::size_t mode_of(bool shared) {
    return shared ? 1 : 0;
}

}  // namespace

void RecentMedian::add(double reading) {
    readings_[count_++ % readings_.size()] = reading;
    auto sorted = readings_;
    const std::size_t held = std::min(count_, sorted.size());
    std::nth_element(sorted.begin(), sorted.begin() + (held - 1) / 2, sorted.begin() + held);
    value_ = sorted[(held - 1) / 2];
}

void RecentMedian::scale(double factor) {
    for (double& reading : readings_) reading *= factor;
    value_ *= factor;
}

Estimates::Estimates(std::vector<Traits> traits)
    : traits_(std::move(traits)), devices_(traits_.size()) {}

/// Seconds for an average item of the launch, by device.
///
/// Where items differ in cost, a device's own average says more of its items than of it. But at the
/// end of a dynamic launch the devices work side by side, so their last pieces compare them fairly.
/// One piece is a noisy leader, so it only moves the belief a third of the way.
std::vector<double> Estimates::kernel_rates(const LaunchCost& launch,
                                            const std::vector<Sample>& samples, bool dynamic) {
    std::vector<double> averages(samples.size());
    std::vector<double> relative(samples.size());
    bool uneven = false;
    double min_ratio = std::numeric_limits<double>::max();
    double max_ratio = 0;
    double items = 0;
    double work = 0;  // In the unit that `relative` gives the seconds of.
    for (std::size_t d = 0; d < samples.size(); ++d) {
        const Sample& sample = samples[d];
        if (sample.items == 0) continue;
        const ItemTimes times =
            item_times_of(sample, launch.saturation(traits_[d]), traits_[d].launch_seconds);
        double believed = has_run(d) ? seen(d, false).kernel : guess_kernel_rate(d);
        if (believed == 0) believed = 1 / traits_[d].peak;
        averages[d] = times.average;
        if (const Readings& before = devices_[d].modes[1]; before.current && !before.dynamic) {
            min_ratio = std::min(min_ratio, times.average / before.kernel.value());
            max_ratio = std::max(max_ratio, times.average / before.kernel.value());
        }
        relative[d] = std::cbrt(times.closing * believed * believed);
        uneven = uneven || times.irregular;
        items += sample.items;
        work += sample.items * averages[d] / relative[d];
    }
    if (!dynamic && max_ratio > min_uneven_ratio * min_ratio)
        regularity_ = std::min(regularity_, 1);
    if (dynamic) regularity_ = uneven ? -8 : std::min(regularity_ + 1, 2);
    if (!dynamic || !irregular()) return averages;
    for (double& rate : relative) rate *= work / items;
    return relative;
}

void Estimates::observe(const LaunchCost& launch, const std::vector<Sample>& samples,
                        bool dynamic) {
    const std::vector<double> measured = kernel_rates(launch, samples, dynamic);
    const bool shared =
        std::ranges::count_if(samples, [](const Sample& s) { return s.items > 0; }) > 1;
    for (std::size_t d = 0; d < samples.size(); ++d) {
        const Sample& sample = samples[d];
        if (sample.items == 0) continue;
        Readings& readings = devices_[d].modes[mode_of(shared)];
        // Readings of a much smaller share, or of many small pieces, had more fixed costs in them.
        if (!readings.current || sample.items > 3 * readings.items || readings.dynamic != dynamic)
            readings = {};
        readings.dynamic = dynamic;
        // A device's first launch has cold caches, untouched pages and compilers beside it.
        readings.current = !std::exchange(devices_[d].cold, false);
        readings.items = devices_[d].items = sample.items;
        readings.kernel.add(measured[d]);
        readings.host_overhead.add(sample.host_overhead);
        // Only work stealing shows such delays, so it must go on.
        if (sample.host_overhead > max_regular_host_overhead)
            regularity_ = std::min(regularity_, 1);
        if (sample.upload_bytes >= min_telling_bytes) {
            readings.upload.add(sample.upload_seconds / sample.upload_bytes);
        }
        if (sample.download_bytes >= min_telling_bytes) {
            readings.download.add(sample.download_seconds / sample.download_bytes);
        }
        if (readings.anchor == 0) readings.anchor = readings.kernel.value();
    }
    follow_change(samples, shared);
}

/// When the busiest device finds the work much heavier or lighter, so would the others.
void Estimates::follow_change(const std::vector<Sample>& samples, bool shared) {
    const auto busiest = std::ranges::max_element(samples, {}, &Sample::items);
    if (busiest->items == 0) return;
    Readings& leader = devices_[busiest - samples.begin()].modes[mode_of(shared)];
    const double factor = leader.kernel.value() / leader.anchor;
    if (factor < change_of_work && factor > 1 / change_of_work) return;

    for (std::size_t d = 0; d < devices_.size(); ++d) {
        if (samples[d].items == 0) devices_[d].items = 0;
        for (const bool mode : {false, true}) {
            Readings& readings = devices_[d].modes[mode_of(mode)];
            if (mode != shared || samples[d].items == 0) {
                readings.kernel.scale(factor);
                readings.current = false;
            }
            readings.anchor = readings.kernel.value();
        }
    }
}

bool Estimates::has_run(std::size_t device) const {
    return std::ranges::any_of(devices_[device].modes,
                               [](const Readings& readings) { return readings.kernel.known(); });
}

Rates Estimates::seen(std::size_t device, bool shared) const {
    const Readings& own = devices_[device].modes[mode_of(shared)];
    const Readings& other = devices_[device].modes[mode_of(!shared)];
    const auto pick = [&](RecentMedian Readings::*which, double otherwise) {
        const bool other_is_fresher = other.current && !own.current && (other.*which).known();
        if ((own.*which).known() && !other_is_fresher) return (own.*which).value();
        return (other.*which).known() ? (other.*which).value() : otherwise;
    };
    const double upload = pick(&Readings::upload, 1 / traits_[device].link_bytes_per_second);
    const double host_overhead =
        shared && own.host_overhead.known() ? own.host_overhead.value() : 1;
    return {host_overhead * pick(&Readings::kernel, 0), host_overhead * upload,
            host_overhead * pick(&Readings::download, upload)};
}

/// From the fastest device that has run. Optimism alone never puts a device ahead of that one.
double Estimates::guess_kernel_rate(std::size_t device) const {
    double best = 0;
    double guess = 0;
    for (std::size_t d = 0; d < devices_.size(); ++d) {
        if (!has_run(d)) continue;
        const double rate = seen(d, false).kernel;
        if (best != 0 && rate >= best) continue;
        best = rate;
        const double by_peak = rate * traits_[d].peak / traits_[device].peak;
        guess = std::max(by_peak / optimism_for_untried, std::min(by_peak, rate));
    }
    return guess;
}

Rates Estimates::rates(std::size_t device, bool shared) const {
    Rates rates = seen(device, shared);
    if (!has_run(device)) {
        rates.kernel = guess_kernel_rate(device);
    } else if (const Record& record = devices_[device];
               !record.modes[0].current && (!shared || !record.modes[1].current)) {
        rates.kernel /= optimism_for_unproven;
        rates.upload /= optimism_for_unproven;
        rates.download /= optimism_for_unproven;
    }
    return rates;
}

}  // namespace yoke::detail
