#include "plan/balancer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace yoke::detail {
namespace {

/// Sharing must promise this much, as the model knows least about its costs.
constexpr double sharing_margin = 1.04;
/// A division stays until another is better by both of these, so that noise moves no data.
constexpr double min_relative_gain = 0.03;
constexpr double min_gain_seconds = 10e-6;
/// A device with less than this of the largest share adds more risk than speed.
constexpr double min_share = 0.02;
/// The host's time to issue one device's part, which is what limits a launch on very many.
constexpr double part_seconds = 25e-6;
/// Shorter launches end too soon for the host to hand out pieces on the way.
constexpr double min_dealt_seconds = 4e-3;
/// Irregular work gains more by it, and no fixed boundary suits it.
constexpr double min_irregular_dealt_seconds = 0.7e-3;
/// Regular work gains little, and a CPU runs one large piece faster than many small ones.
constexpr double min_regular_dealt_seconds = 40e-3;
/// Each piece for another machine is a round trip, which wakes threads on both.
constexpr double remote_dealing_factor = 16;
/// A first launch with fewer items is not worth a compilation on a second device.
constexpr double min_first_items = 1024;
/// An idle device is tried again once this many times the trial's cost has gone by.
constexpr double time_per_trial = 100;
constexpr double max_patience = 16;
constexpr std::size_t launches_to_settle = 2;

using Counts = std::vector<std::uint64_t>;

bool is_shared(const Counts& counts) {
    return std::ranges::count_if(counts, [](std::uint64_t units) { return units > 0; }) > 1;
}

template <class Values>
std::size_t largest(const Values& values) {
    return static_cast<std::size_t>(std::ranges::max_element(values) - values.begin());
}

Counts all_to(std::size_t device, const LaunchCost& demand) {
    Counts counts(demand.loads.size());
    counts[device] = demand.units;
    return counts;
}

template <class A, class B>
bool same_devices(const A& a, const B& b) {
    return std::ranges::equal(a, b, [](auto x, auto y) { return (x > 0) == (y > 0); });
}

/// Zeroes the weights of devices that cannot take part, and says whether any weight is left.
bool keep_eligible(std::vector<double>& weights, const LaunchCost& demand) {
    for (std::size_t d = 0; d < weights.size(); ++d) {
        if (!demand.loads[d].eligible) weights[d] = 0;
    }
    return std::ranges::any_of(weights, [](double weight) { return weight > 0; });
}

/// Zeroes all but so many.
void keep_largest(std::vector<double>& values, double count) {
    if (count >= static_cast<double>(values.size())) return;
    std::vector<std::size_t> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return values[i]; });
    for (auto i = static_cast<std::size_t>(count); i < order.size(); ++i) values[order[i]] = 0;
}

Counts divide(const LaunchCost& demand, const std::vector<double>& weights) {
    return demand.divisible ? apportion(demand.units, weights) : all_to(largest(weights), demand);
}

}  // namespace

Balancer::Balancer(std::vector<Traits> traits)
    : estimates_(std::move(traits)), idle_(estimates_.traits().size()) {}

CostModel Balancer::model(const LaunchCost& demand, std::size_t device, bool shared) const {
    return {demand, demand.loads[device], estimates_.traits()[device],
            estimates_.rates(device, shared)};
}

double Balancer::seconds(const LaunchCost& demand, const Counts& counts) const {
    const bool shared = is_shared(counts);
    double longest = 0;
    double issuing = 0;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        if (counts[d] == 0) continue;
        issuing += part_seconds;
        longest = std::max(longest, model(demand, d, shared).seconds(counts[d], shared));
    }
    return shared ? std::max(longest, issuing) * sharing_margin : longest;
}

Counts Balancer::best_alone(const LaunchCost& demand) const {
    std::vector<double> speeds(demand.loads.size(), -1);
    for (std::size_t d = 0; d < speeds.size(); ++d) {
        if (!demand.loads[d].eligible) continue;
        speeds[d] = 1 / model(demand, d, false).seconds(demand.units, false);
    }
    return all_to(largest(speeds), demand);
}

/// Bisects for the earliest time by which the devices can do all the units between them.
/// Empty if that is past the limit.
Counts Balancer::best_shared(const LaunchCost& demand, double limit_seconds) const {
    std::vector<CostModel> models;
    models.reserve(demand.loads.size());
    for (std::size_t d = 0; d < demand.loads.size(); ++d) models.push_back(model(demand, d, true));

    std::vector<double> capacities(models.size());
    const auto suffices = [&](double time) {
        for (std::size_t d = 0; d < models.size(); ++d) {
            capacities[d] =
                demand.loads[d].eligible ? static_cast<double>(models[d].capacity(time)) : 0;
        }
        keep_largest(capacities, time / part_seconds);
        return std::accumulate(capacities.begin(), capacities.end(), 0.0) >=
               static_cast<double>(demand.units);
    };
    if (!suffices(limit_seconds)) return {};
    double early = 0;
    double late = limit_seconds;
    while (late - early > late / 500) {
        const double middle = (early + late) / 2;
        (suffices(middle) ? late : early) = middle;
    }
    suffices(late);
    const double least = min_share * capacities[largest(capacities)];
    std::ranges::replace_if(
        capacities, [&](double capacity) { return capacity < least; }, 0.0);
    return apportion(demand.units, capacities);
}

/// The division in force, unless `best` is clearly better.
Counts Balancer::settle(const LaunchCost& demand, Counts best) const {
    std::vector<double> weights = shares_;
    if (!keep_eligible(weights, demand)) return best;
    Counts current = divide(demand, weights);
    const double now = seconds(demand, current);
    const double gain = now - seconds(demand, best);
    if (gain < std::max(min_gain_seconds, min_relative_gain * now)) return current;
    if (unsettled_ > 0 || !same_devices(current, best)) return best;

    // Where items differ in cost, rates change with the boundaries, and a full step overshoots.
    for (std::size_t d = 0; d < weights.size(); ++d) {
        weights[d] = static_cast<double>(current[d]) + 2 * static_cast<double>(best[d]);
    }
    return apportion(demand.units, weights);
}

bool Balancer::is_proven(const LaunchCost& demand, std::size_t device, std::uint64_t units) const {
    return 4 * estimates_.proven_items(device) >=
           static_cast<double>(units) * demand.items_per_unit;
}

/// A share that rests on a guess is cut to a trial, and the most proven device takes the rest.
bool Balancer::limit_unproven(const LaunchCost& demand, Counts& counts) const {
    std::vector<double> proven(counts.size());
    for (std::size_t d = 0; d < counts.size(); ++d) proven[d] = estimates_.proven_items(d);
    if (!demand.divisible || !keep_eligible(proven, demand)) return false;

    const std::size_t steadiest = largest(proven);
    bool limited = false;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        if (d == steadiest || counts[d] <= 1 || is_proven(demand, d, counts[d])) continue;
        const auto grown = static_cast<std::uint64_t>(4 * proven[d] / demand.items_per_unit);
        const std::uint64_t trial = std::max(divide_up(counts[d], 16), grown);
        counts[steadiest] += counts[d] - trial;
        counts[d] = trial;
        limited = true;
    }
    return limited;
}

/// Devices change speed, so one that was dropped gets a little work now and then.
bool Balancer::try_idle_device(const LaunchCost& demand, Counts& counts) {
    const double now = seconds(demand, counts);
    for (std::size_t d = 0; d < counts.size(); ++d) {
        idle_[d] = counts[d] > 0 ? Idleness{} : Idleness{idle_[d].seconds + now, idle_[d].patience};
    }
    const std::size_t busiest = largest(counts);
    const bool shared = demand.divisible;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        if (counts[d] > 0 || !demand.loads[d].eligible) continue;
        const Traits& traits = estimates_.traits()[d];
        const double budget = idle_[d].seconds / (time_per_trial * idle_[d].patience) -
                              (estimates_.has_run(d) ? 0 : traits.startup_seconds);
        const double fixed = CostModel(demand, demand.loads[d], traits, {}).seconds(1, shared);
        if (budget < now / 4 || 2 * fixed > now || (shared && counts[busiest] < 2)) continue;

        const CostModel cost = model(demand, d, shared);
        const std::uint64_t units =
            shared ? std::clamp<std::uint64_t>(cost.capacity(now / 3), 1, counts[busiest] / 2)
                   : demand.units;
        if (cost.seconds(units, shared) > budget) continue;
        counts[busiest] -= units;
        counts[d] = units;
        idle_[d] = {0, std::min(max_patience, 2 * idle_[d].patience)};
        return true;
    }
    return false;
}

bool Balancer::worth_dealing(const LaunchCost& demand, const Counts& counts) const {
    double least = min_dealt_seconds;
    if (estimates_.irregular()) least = min_irregular_dealt_seconds;
    if (estimates_.regular()) least = min_regular_dealt_seconds;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        if (counts[d] == 0 || !estimates_.traits()[d].is_remote) continue;
        least *= remote_dealing_factor;
        break;
    }
    if (!is_shared(counts) || seconds(demand, counts) < least) return false;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        // Boundaries that wander would cost more in moved data than they save.
        const CostModel cost = model(demand, d, true);
        if (counts[d] > 0 && 8 * cost.resident_unit_seconds() > cost.unit_seconds()) return false;
    }
    return true;
}

Plan Balancer::plan(const LaunchCost& demand) {
    const auto candidates = std::ranges::count_if(demand.loads, &DeviceCost::eligible);
    if (candidates == 1) {
        unsettled_ = 0;
        shares_.clear();
        return fixed_plan(demand, best_alone(demand), "there is no other device to share with");
    }
    if (estimates_.rates(0, false).kernel == 0) return first_plan(demand);

    Counts counts = best_alone(demand);
    if (demand.divisible) {
        const double alone = seconds(demand, counts);
        Counts shared = best_shared(demand, alone / sharing_margin);
        if (!shared.empty() && seconds(demand, shared) < alone) counts = std::move(shared);
    }
    counts = settle(demand, std::move(counts));
    if (!same_devices(counts, shares_)) unsettled_ = launches_to_settle;
    shares_.assign(counts.begin(), counts.end());

    if (try_idle_device(demand, counts)) {
        return fixed_plan(demand, counts, "an idle device is being measured again");
    }
    if (worth_dealing(demand, counts)) {
        return dealt_plan(demand, counts, "shared by measured speed, and evened out as it ran");
    }
    if (limit_unproven(demand, counts)) {
        unsettled_ = launches_to_settle;
        return fixed_plan(demand, counts, "a device is being measured on a small share");
    }
    return fixed_plan(demand, counts,
                      is_shared(counts) ? "shared by measured speed"
                                        : "one device is as fast as several would be");
}

Plan Balancer::first_plan(const LaunchCost& demand) {
    unsettled_ = launches_to_settle;
    std::vector<double> peaks;
    peaks.reserve(demand.loads.size());
    for (const Traits& traits : estimates_.traits()) peaks.push_back(traits.peak);
    keep_eligible(peaks, demand);
    const std::size_t leader = largest(peaks);
    const double min_peak = peaks[leader] / peer_factor;
    std::ranges::replace_if(
        peaks, [&](double peak) { return peak < min_peak; }, 0.0);

    const double items = static_cast<double>(demand.units) * demand.items_per_unit;
    const double enough =
        std::max(min_first_items, 2 * demand.saturation(estimates_.traits()[leader]));
    if (demand.divisible && items >= enough) {
        return dealt_plan(demand, apportion(demand.units, peaks),
                          "a first launch: handed out in growing pieces as speeds were measured");
    }
    const Counts counts = all_to(leader, demand);
    shares_.assign(counts.begin(), counts.end());
    return fixed_plan(demand, counts, "a small first launch goes to the likeliest device");
}

Plan Balancer::plan(const LaunchCost& demand, std::vector<double> weights) const {
    if (!keep_eligible(weights, demand)) {
        std::ranges::fill(weights, 1.0);
        keep_eligible(weights, demand);
    }
    return fixed_plan(demand, divide(demand, weights), "the shares are fixed");
}

Plan Balancer::fixed_plan(const LaunchCost& demand, const Counts& counts,
                          std::string_view reason) const {
    Plan plan{std::vector<Part>(counts.size()), false, reason};
    const bool shared = is_shared(counts);
    std::uint64_t next = 0;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        Part& part = plan.parts[d];
        part.units = {next, next + counts[d]};
        next = part.units.end;
        if (counts[d] == 0) continue;
        part.max_piece = divide_up(counts[d], model(demand, d, shared).chunks(counts[d]));
        part.streamed = demand.loads[d].streams(counts[d]);
        if (part.streamed) part.max_piece = demand.loads[d].capacity.piece_units;
    }
    return plan;
}

Plan Balancer::dealt_plan(const LaunchCost& demand, const Counts& counts,
                          std::string_view reason) const {
    Plan plan = fixed_plan(demand, counts, reason);
    plan.dealt = true;
    const bool first = estimates_.rates(0, false).kernel == 0;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        if (!demand.loads[d].eligible || (counts[d] == 0 && !first)) continue;
        const Traits& traits = estimates_.traits()[d];
        const CostModel cost = model(demand, d, true);
        Part& part = plan.parts[d];
        const bool chunked = part.max_piece < counts[d];
        part.min_piece = std::max(cost.min_piece(estimates_.irregular()), demand.units / 1024);
        part.max_piece = std::max(part.min_piece, chunked ? part.max_piece : demand.units);
        part.depth = chunked ? 4 : 2;
        if (const DeviceCost& load = demand.loads[d]; load.streams(demand.units)) {
            part.streamed = part.streamed || counts[d] == 0;
            part.max_piece = std::min(part.max_piece, load.capacity.piece_units);
            part.min_piece = std::min(part.min_piece, part.max_piece);
        }
        part.unit_seconds = !first && is_proven(demand, d, counts[d]) ? cost.unit_seconds() : 0;
        part.peak = traits.peak;
        part.startup_seconds = estimates_.has_run(d) ? 0 : traits.startup_seconds;
        part.handover_seconds = cost.resident_unit_seconds();
    }
    return plan;
}

void Balancer::observe(const LaunchCost& demand, const std::vector<Sample>& samples, bool dealt) {
    estimates_.observe(demand, samples, dealt);
    if (unsettled_ > 0) --unsettled_;
    if (!dealt) return;
    shares_.clear();
    for (const Sample& sample : samples) shares_.push_back(sample.items);
}

std::size_t Balancer::lookahead() const {
    if (unsettled_ > 0) return 1;
    return std::ranges::count_if(shares_, [](double share) { return share > 0; }) > 1 ? 4 : 0;
}

std::vector<double> Balancer::speeds(const LaunchCost& demand) const {
    std::vector<double> speeds(demand.loads.size());
    for (std::size_t d = 0; d < speeds.size(); ++d) {
        if (!estimates_.has_run(d)) continue;
        const CostModel cost(demand, demand.loads[d], estimates_.traits()[d],
                             estimates_.seen(d, true));
        speeds[d] = 1 / cost.unit_seconds();
    }
    return speeds;
}

}  // namespace yoke::detail
