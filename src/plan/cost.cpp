#include "plan/cost.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace yoke::detail {
namespace {

/// Waking threads and waiting on several devices, which a launch on one device is spared.
constexpr double sharing_seconds = 60e-6;
/// A trip from one device through the host to another, less the bytes.
constexpr double exchange_seconds = 100e-6;
constexpr double transfer_seconds = 5e-6;
constexpr double max_chunks = 48;
/// A piece should run this many times as long as it takes to start.
constexpr double piece_to_overhead = 8;

}  // namespace

double LaunchCost::saturation(const Traits& traits) const {
    return static_cast<double>(std::max(traits.lanes, traits.compute_units * group_items));
}

struct CostModel::Stages {
    double upload = 0;
    double kernel = 0;
    double download = 0;

    [[nodiscard]] double longest() const { return std::max({upload, kernel, download}); }
    /// What perfect overlap would save.
    [[nodiscard]] double hideable() const { return upload + kernel + download - longest(); }
};

CostModel::Stages CostModel::stages(std::uint64_t units, bool weighted) const {
    double inflow = 0;
    for (const Inflow& flow : load_->inflows) {
        const auto missing = static_cast<double>(units - std::min(units, flow.resident_units));
        inflow += (flow.fixed_bytes + missing * flow.bytes_per_unit) * (weighted ? flow.weight : 1);
    }
    const auto count = static_cast<double>(units);
    double outflow = weighted ? load_->weighted_outflow_per_unit : load_->outflow_per_unit;
    if (load_->streams(units)) {
        inflow = count * load_->streamed_inflow_per_unit;
        outflow = load_->streamed_outflow_per_unit;
    }
    const double items = std::max(count * launch_->items_per_unit, launch_->saturation(*traits_));
    return {inflow * rates_.upload, items * rates_.kernel, count * outflow * rates_.download};
}

/// A chunk costs its commands, and the last wave of its items, which leaves the device half idle.
double CostModel::chunk_seconds() const {
    return traits_->launch_seconds + 2 * transfer_seconds + launch_->piece_seconds +
           0.5 * launch_->saturation(*traits_) * rates_.kernel;
}

/// With n chunks, hideable / n is left unhidden and n * chunk_seconds is added.
double CostModel::chunks(const Stages& stages, std::uint64_t units) const {
    if (!load_->overlaps || !launch_->divisible) return 1;
    const auto count = static_cast<double>(units);
    const double that_fill = count * launch_->items_per_unit / launch_->saturation(*traits_);
    const double best = std::sqrt(stages.hideable() / chunk_seconds());
    const double chosen = std::floor(std::min({best, max_chunks, count, that_fill}));
    return chosen < 3 ? 1 : chosen;
}

std::uint64_t CostModel::chunks(std::uint64_t units) const {
    Stages actual = stages(units, false);
    if (rates_.kernel == 0) actual.kernel = actual.longest() / 4;  // Not measured yet.
    return static_cast<std::uint64_t>(chunks(actual, units));
}

double CostModel::seconds(std::uint64_t units, bool shared) const {
    if (units == 0) return 0;
    const Stages time = stages(units, true);
    const double count = chunks(time, units);
    double seconds = traits_->launch_seconds + time.longest() + time.hideable() / count;
    if (time.kernel == time.longest()) seconds += (count - 1) * chunk_seconds();
    if (shared) seconds += sharing_seconds + 2 * launch_->piece_seconds + launch_->merge_seconds;
    if (shared && load_->exchange_bytes > 0) {
        seconds += exchange_seconds + load_->exchange_bytes * (rates_.upload + rates_.download);
    }
    return seconds;
}

std::uint64_t CostModel::capacity(double limit_seconds) const {
    std::uint64_t low = 0;
    std::uint64_t high = launch_->units;
    while (low < high) {
        const std::uint64_t middle = high - (high - low) / 2;
        if (seconds(middle, true) <= limit_seconds) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

double CostModel::unit_seconds() const {
    Stages time{0, launch_->items_per_unit * rates_.kernel,
                load_->outflow_per_unit * rates_.download};
    for (const Inflow& flow : load_->inflows) {
        if (flow.resident_units == 0) time.upload += flow.bytes_per_unit * rates_.upload;
    }
    if (load_->streams(launch_->units)) {
        time.upload = load_->streamed_inflow_per_unit * rates_.upload;
        time.download = load_->streamed_outflow_per_unit * rates_.download;
    }
    return time.longest() + (load_->overlaps ? 0 : time.hideable());
}

double CostModel::resident_unit_seconds() const {
    if (!load_->overlaps) return 0;  // It works on host memory, which every device can reach.
    double bytes = 0;
    for (const Inflow& flow : load_->inflows) {
        if (flow.resident_units > 0) bytes += flow.bytes_per_unit;
    }
    return bytes * (rates_.upload + rates_.download);
}

std::uint64_t CostModel::min_piece(bool irregular) const {
    double units = launch_->saturation(*traits_) / launch_->items_per_unit;
    if (rates_.kernel > 0) {
        const double overhead =
            traits_->launch_seconds + 2 * transfer_seconds + launch_->piece_seconds;
        units = std::max(units, (irregular ? 2 : piece_to_overhead) * overhead / unit_seconds());
    }
    return static_cast<std::uint64_t>(
        std::clamp(std::ceil(units), 1.0, static_cast<double>(launch_->units)));
}

std::vector<std::uint64_t> apportion(std::uint64_t units, const std::vector<double>& weights) {
    const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
    std::vector<std::uint64_t> counts;
    counts.reserve(weights.size());
    long double sum = 0;
    std::uint64_t given = 0;
    for (const double weight : weights) {
        sum += weight;
        const auto boundary = static_cast<std::uint64_t>(std::round(sum / total * units));
        counts.push_back(boundary - given);
        given = boundary;
    }
    return counts;
}

}  // namespace yoke::detail
