#include "plan/balancer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace yoke::detail {
namespace {

/// A division stays until another is better by both of these, so that noise moves no data.
constexpr double min_relative_gain = 0.03;
constexpr double min_gain_seconds = 10e-6;
/// Shorter launches end too soon for the host to hand out pieces on the way.
constexpr double min_dynamic_seconds = 4e-3;
/// Irregular work gains more by it, and no fixed boundary suits it.
constexpr double min_irregular_dynamic_seconds = 0.7e-3;
/// Regular work gains little, and a CPU runs one large piece faster than many small ones.
constexpr double min_regular_dynamic_seconds = 40e-3;
/// Each piece for another machine is a round trip, which wakes threads on both.
constexpr double remote_stealing_factor = 16;
/// A first launch with fewer items is not worth a compilation on a second device.
constexpr double min_first_items = 1024;
/// A longer merge is not risked until the kernel is known to take longer still.
constexpr double max_first_merge_seconds = 1e-3;
/// An idle device is tried again once this many times the trial's cost has gone by.
constexpr double time_per_trial = 100;
constexpr double max_backoff = 16;
constexpr std::size_t launches_to_settle = 2;

/// Beside others, a device may seem this much slower than even its optimistic estimate allows.
constexpr double max_contention = 1.5;

/// A weak device is first tried once it might have saved this part of what that may cost.
constexpr double forgone_part_of_startup = 0.04;

template <class A, class B>
bool same_devices(const A& a, const B& b) {
    return std::ranges::equal(a, b, [](auto x, auto y) { return (x > 0) == (y > 0); });
}

/// Zeroes all but so many.
void keep_largest(std::vector<double>& values, double count) {
    if (count >= static_cast<double>(values.size())) return;
    std::vector<std::size_t> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return values[i]; });
    for (auto i = static_cast<std::size_t>(count); i < order.size(); ++i) values[order[i]] = 0;
}

LaunchCost without_inflows(LaunchCost cost) {
    for (DeviceCost& device : cost.devices) device.inflows.clear();
    return cost;
}

LaunchCost without_transfers(const LaunchCost& cost) {
    LaunchCost bare = without_inflows(cost);
    for (DeviceCost& device : bare.devices)
        device.outflow_per_unit = device.weighted_outflow_per_unit = 0;
    return bare;
}

/// Whether some device has data of the launch in a memory of its own.
bool has_resident_data(const LaunchCost& cost) {
    return std::ranges::any_of(cost.devices, [](const DeviceCost& device) {
        return device.overlaps && std::ranges::any_of(device.inflows, &Inflow::resident_units);
    });
}

}  // namespace

Balancer::Balancer(std::vector<Traits> traits)
    : profile_(std::make_shared<WorkloadProfile>(WorkloadProfile{Estimates(std::move(traits))})),
      idle_(estimates().traits().size()) {}

Balancer Balancer::for_similar_work() const {
    Balancer similar = *this;
    similar.profile_ = std::make_shared<WorkloadProfile>(WorkloadProfile{estimates()});
    similar.launches_at_last_plan_ = 0;
    return similar;
}

CostModel Balancer::model(const LaunchCost& cost, std::size_t device, bool shared) const {
    return {cost, cost.devices[device], estimates().traits()[device],
            estimates().rates(device, shared)};
}

Counts Balancer::best_alone(const LaunchCost& cost) const {
    std::vector<double> speeds(cost.devices.size(), -1);
    for (std::size_t d = 0; d < speeds.size(); ++d) {
        if (!cost.devices[d].eligible) continue;
        speeds[d] = 1 / model(cost, d, false).seconds(cost.units, false);
    }
    return all_to(largest(speeds), cost);
}

/// Bisects for the earliest time by which the devices can do all the units between them.
/// Empty if that is past the limit.
Counts Balancer::best_shared(const LaunchCost& cost, double limit_seconds) const {
    std::vector<CostModel> models;
    models.reserve(cost.devices.size());
    for (std::size_t d = 0; d < cost.devices.size(); ++d) models.push_back(model(cost, d, true));

    std::vector<double> capacities(models.size());
    const auto suffices = [&](double time) {
        for (std::size_t d = 0; d < models.size(); ++d) {
            capacities[d] =
                cost.devices[d].eligible ? static_cast<double>(models[d].capacity(time)) : 0;
        }
        keep_largest(capacities, time / part_seconds);
        return std::accumulate(capacities.begin(), capacities.end(), 0.0) >=
               static_cast<double>(cost.units);
    };
    if (!suffices(limit_seconds)) return {};
    double early = 0;
    double late = limit_seconds;
    while (late - early > late / 500) {
        const double middle = (early + late) / 2;
        (suffices(middle) ? late : early) = middle;
    }
    suffices(late);
    drop_small_shares(capacities);
    return apportion(cost.units, capacities);
}

/// If sharing has not paid, the devices may have been contending for the host's memory. One that
/// has only run beside others may then be the best alone.
bool Balancer::try_alone(const LaunchCost& cost, Counts& counts) const {
    if (is_shared(counts) || has_resident_data(cost)) return false;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        if (counts[d] > 0 || !cost.devices[d].eligible || !estimates().has_only_shared(d)) continue;
        Counts alone = all_to(d, cost);
        if (seconds(cost, alone) > max_contention * seconds(cost, counts)) continue;
        counts = std::move(alone);
        return true;
    }
    return false;
}

/// Trying a weak device may cost a compilation, so that waits until the `launches` since the last
/// plan, and those before, have gone without enough of a gain.
Counts Balancer::best_counts(const LaunchCost& cost, double launches) {
    Counts counts = best_alone(cost);
    if (cost.divisible) {
        const double alone = seconds(cost, counts);
        Counts shared = best_shared(cost, alone / sharing_margin);
        if (!shared.empty() && seconds(cost, shared) < alone) counts = std::move(shared);
    }
    const std::vector<Traits>& traits = estimates().traits();
    Weights safe(counts.size());
    double startup = 0;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        const bool is_safe = estimates().has_run(d) || is_peer(traits, cost, d);
        if (is_safe) safe[d] = static_cast<double>(counts[d]);
        if (!is_safe && counts[d] > 0) startup = std::max(startup, traits[d].startup_seconds);
    }
    if (startup == 0) return counts;
    if (!keep_eligible(safe, cost)) safe = shares_;
    if (!keep_eligible(safe, cost)) return counts;
    Counts without = divide(cost, safe);
    const auto gain = [&](const LaunchCost& of) {
        return std::max(0.0, seconds(of, without) - seconds(of, counts));
    };
    // The launches that went unplanned moved nothing.
    forgone_seconds_ += gain(cost) + (launches - 1) * gain(without_transfers(cost));
    return forgone_seconds_ < forgone_part_of_startup * startup ? without : counts;
}

/// The division in force, unless `best` is clearly better.
Counts Balancer::settle(const LaunchCost& cost, Counts best, const Partition& partition) const {
    Weights weights = shares_;
    if (!keep_eligible(weights, cost)) return best;
    Counts current = divide(cost, weights);
    const double now = seconds(cost, current);
    const double gain = now - seconds(cost, best);
    if (gain < std::max(min_gain_seconds, min_relative_gain * now)) return current;
    if (unsettled_ == 0 && has_resident_data(cost) && !partition.may_move(gain / now))
        return current;
    if (unsettled_ > 0 || !same_devices(current, best)) return best;

    // Where items differ in cost, rates change with the boundaries, and a full step overshoots.
    for (std::size_t d = 0; d < weights.size(); ++d) {
        weights[d] = static_cast<double>(current[d]) + 2 * static_cast<double>(best[d]);
    }
    return apportion(cost.units, weights);
}

bool Balancer::is_proven(const LaunchCost& cost, std::size_t device, std::uint64_t units) const {
    return 4 * estimates().proven_items(device) >= static_cast<double>(units) * cost.items_per_unit;
}

/// A share that rests on a guess is cut to a trial, and the most proven device takes the rest.
bool Balancer::limit_unproven(const LaunchCost& cost, Counts& counts) const {
    std::vector<double> proven(counts.size());
    for (std::size_t d = 0; d < counts.size(); ++d) proven[d] = estimates().proven_items(d);
    if (!cost.divisible || !keep_eligible(proven, cost)) return false;

    const std::size_t steadiest = largest(proven);
    bool limited = false;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        if (d == steadiest || counts[d] <= 1 || is_proven(cost, d, counts[d])) continue;
        const auto grown = static_cast<std::uint64_t>(4 * proven[d] / cost.items_per_unit);
        const std::uint64_t trial = std::max(divide_up(counts[d], 16), grown);
        counts[steadiest] += counts[d] - trial;
        counts[d] = trial;
        limited = true;
    }
    return limited;
}

/// Devices change speed, so one that was dropped gets a little work now and then.
bool Balancer::try_idle_device(const LaunchCost& cost, Counts& counts, double launches) {
    const double now = seconds(cost, counts);
    for (std::size_t d = 0; d < counts.size(); ++d) {
        idle_[d] = counts[d] > 0 ? Idleness{}
                                 : Idleness{idle_[d].seconds + launches * now, idle_[d].backoff};
    }
    const std::size_t busiest = largest(counts);
    const bool shared = cost.divisible;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        if (counts[d] > 0 || !cost.devices[d].eligible) continue;
        const Traits& traits = estimates().traits()[d];
        const double budget = idle_[d].seconds / (time_per_trial * idle_[d].backoff) -
                              (estimates().has_run(d) ? 0 : traits.startup_seconds);
        const double fixed = CostModel(cost, cost.devices[d], traits, {}).seconds(1, shared);
        if (budget < now / 4 || 2 * fixed > now || (shared && counts[busiest] < 2)) continue;

        const CostModel own = model(cost, d, shared);
        const std::uint64_t units =
            shared ? std::clamp<std::uint64_t>(own.capacity(now / 3), 1, counts[busiest] / 2)
                   : cost.units;
        if (own.seconds(units, shared) > budget) continue;
        counts[busiest] -= units;
        counts[d] = units;
        idle_[d] = {0, std::min(max_backoff, 2 * idle_[d].backoff)};
        return true;
    }
    return false;
}

bool Balancer::is_worth_stealing(const LaunchCost& cost, const Counts& counts) const {
    double least = min_dynamic_seconds;
    if (estimates().irregular()) least = min_irregular_dynamic_seconds;
    if (estimates().regular()) least = min_regular_dynamic_seconds;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        if (counts[d] == 0 || !estimates().traits()[d].is_remote) continue;
        least *= remote_stealing_factor;
        break;
    }
    if (!is_shared(counts) || seconds(cost, counts) < least) return false;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        // Boundaries that wander would cost more in moved data than they save.
        const CostModel own = model(cost, d, true);
        if (counts[d] > 0 && 8 * own.resident_unit_seconds() > own.unit_seconds()) return false;
    }
    return true;
}

Plan Balancer::plan(const LaunchCost& cost, Partition& partition) {
    if (std::ranges::count_if(cost.devices, &DeviceCost::eligible) == 1) {
        unsettled_ = 0;
        shares_.clear();
        return fixed_plan(cost, best_alone(cost), "there is no other device to share with");
    }
    const auto launches = static_cast<double>(std::max<std::uint64_t>(
        profile_->launches - std::exchange(launches_at_last_plan_, profile_->launches), 1));
    profile_->resident_cost = without_inflows(cost);
    bool follows_loop = partition.is_a_loop(profile_);
    if (estimates().rates(0, false).kernel == 0) return first_plan(cost);

    Counts counts = best_counts(cost, launches);
    Weights loop_weights;
    if (follows_loop) {
        partition.reconsider(cost, Weights(counts.begin(), counts.end()));
        loop_weights = partition.weights();
    }
    if (keep_eligible(loop_weights, cost)) {
        counts = divide(cost, loop_weights);
    } else {
        counts = settle(cost, std::move(counts), partition);
        if (!follows_loop) partition.move_to(Weights(counts.begin(), counts.end()));
        follows_loop = false;
    }
    if (!same_devices(counts, shares_)) unsettled_ = launches_to_settle;
    shares_.assign(counts.begin(), counts.end());

    const auto trial = [&](std::string_view reason) {
        Plan plan = fixed_plan(cost, counts, reason);
        plan.is_trial = true;
        return plan;
    };
    if (!follows_loop && !estimates().has_only_shared(largest(counts)) && try_alone(cost, counts)) {
        unsettled_ = launches_to_settle;
        return trial("a device is being measured alone");
    }
    if (try_idle_device(cost, counts, launches))
        return trial("an idle device is being measured again");
    if ((!follows_loop || estimates().irregular()) && is_worth_stealing(cost, counts))
        return dynamic_plan(cost, counts, "shared by measured speed, and evened out as it ran");
    if (!follows_loop && limit_unproven(cost, counts)) {
        unsettled_ = launches_to_settle;
        return trial("a device is being measured on a small share");
    }
    if (!is_shared(counts)) return fixed_plan(cost, counts, one_device_reason);
    return fixed_plan(
        cost, counts,
        follows_loop ? "shared by measured speed, and cut as the other kernels on its arrays are"
                     : "shared by measured speed");
}

Plan Balancer::first_plan(const LaunchCost& cost) {
    unsettled_ = launches_to_settle;
    std::vector<double> peaks;
    peaks.reserve(cost.devices.size());
    for (const Traits& traits : estimates().traits()) peaks.push_back(traits.peak);
    keep_eligible(peaks, cost);
    const std::size_t leader = largest(peaks);
    const double min_peak = peaks[leader] / peer_factor;
    std::ranges::replace_if(
        peaks, [&](double peak) { return peak < min_peak; }, 0.0);

    const double items = static_cast<double>(cost.units) * cost.items_per_unit;
    const double enough =
        std::max(min_first_items, 2 * cost.saturation(estimates().traits()[leader]));
    const bool is_costly = cost.merge_seconds > max_first_merge_seconds;
    if (cost.divisible && items >= enough && !is_costly) {
        return dynamic_plan(cost, apportion(cost.units, peaks),
                            "a first launch: handed out in growing pieces as speeds were measured");
    }
    const Counts counts = all_to(leader, cost);
    shares_.assign(counts.begin(), counts.end());
    return fixed_plan(cost, counts,
                      is_costly ? "a first launch goes to one device, as a merge may not pay"
                                : "a small first launch goes to the likeliest device");
}

Plan Balancer::plan(const LaunchCost& cost, Weights weights) const {
    if (!keep_eligible(weights, cost)) {
        std::ranges::fill(weights, 1.0);
        keep_eligible(weights, cost);
    }
    return fixed_plan(cost, divide(cost, weights), fixed_shares_reason);
}

Plan Balancer::fixed_plan(const LaunchCost& cost, const Counts& counts,
                          std::string_view reason) const {
    Plan plan{std::vector<Part>(counts.size()), false, reason};
    const bool shared = is_shared(counts);
    std::uint64_t next = 0;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        Part& part = plan.parts[d];
        part.units = {next, next + counts[d]};
        next = part.units.end;
        if (counts[d] == 0) continue;
        part.max_piece = divide_up(counts[d], model(cost, d, shared).chunks(counts[d]));
        part.streamed = cost.devices[d].streams(counts[d]);
        if (part.streamed) part.max_piece = cost.devices[d].capacity.piece_units;
    }
    return plan;
}

Plan Balancer::dynamic_plan(const LaunchCost& cost, const Counts& counts,
                            std::string_view reason) const {
    Plan plan = fixed_plan(cost, counts, reason);
    plan.dynamic = true;
    const bool first = estimates().rates(0, false).kernel == 0;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        if (!cost.devices[d].eligible || (counts[d] == 0 && !first)) continue;
        const Traits& traits = estimates().traits()[d];
        const CostModel own = model(cost, d, true);
        Part& part = plan.parts[d];
        const bool chunked = part.max_piece < counts[d];
        part.min_piece = std::max(own.min_piece(estimates().irregular()), cost.units / 1024);
        part.max_piece = std::max(part.min_piece, chunked ? part.max_piece : cost.units);
        part.depth = chunked ? 4 : 2;
        if (const DeviceCost& load = cost.devices[d]; load.streams(cost.units)) {
            part.streamed = part.streamed || counts[d] == 0;
            part.max_piece = std::min(part.max_piece, load.capacity.piece_units);
            part.min_piece = std::min(part.min_piece, part.max_piece);
        }
        part.unit_seconds = !first && is_proven(cost, d, counts[d]) ? own.unit_seconds() : 0;
        part.min_piece_seconds = cost.piece_seconds;
        part.peak = traits.peak;
        part.startup_seconds = estimates().has_run(d) ? 0 : traits.startup_seconds;
        part.steal_seconds = own.resident_unit_seconds();
    }
    return plan;
}

void Balancer::observe(const LaunchCost& cost, const std::vector<Sample>& samples, bool dynamic) {
    profile_->estimates.observe(cost, samples, dynamic);
    if (unsettled_ > 0) --unsettled_;
    if (!dynamic) return;
    shares_.clear();
    for (const Sample& sample : samples) shares_.push_back(sample.items);
}

std::size_t Balancer::lookahead() const {
    if (unsettled_ > 0) return 1;
    return is_shared(shares_) ? 4 : 0;
}

std::vector<double> Balancer::speeds(const LaunchCost& cost) const {
    std::vector<double> speeds(cost.devices.size());
    for (std::size_t d = 0; d < speeds.size(); ++d) {
        if (!estimates().has_run(d)) continue;
        const CostModel own(cost, cost.devices[d], estimates().traits()[d],
                            estimates().seen(d, true));
        speeds[d] = 1 / own.unit_seconds();
    }
    return speeds;
}

}  // namespace yoke::detail
