#include "plan/shares.hpp"

namespace yoke::detail {

Counts all_to(std::size_t device, const LaunchCost& cost) {
    Counts counts(cost.devices.size());
    counts[device] = cost.units;
    return counts;
}

Counts divide(const LaunchCost& cost, const Weights& weights) {
    return cost.divisible ? apportion(cost.units, weights) : all_to(largest(weights), cost);
}

bool keep_eligible(Weights& weights, const LaunchCost& cost) {
    for (std::size_t d = 0; d < weights.size(); ++d) {
        if (!cost.devices[d].eligible) weights[d] = 0;
    }
    return std::ranges::any_of(weights, [](double weight) { return weight > 0; });
}

void drop_small_shares(Weights& weights) {
    const double least = min_share * weights[largest(weights)];
    std::ranges::replace_if(
        weights, [&](double weight) { return weight < least; }, 0.0);
}

bool is_peer(const std::vector<Traits>& traits, const LaunchCost& cost, std::size_t device) {
    for (std::size_t d = 0; d < traits.size(); ++d) {
        if (cost.devices[d].eligible && traits[d].peak > peer_factor * traits[device].peak)
            return false;
    }
    return true;
}

double predict_seconds(const Estimates& estimates, const LaunchCost& cost, const Counts& counts) {
    const bool shared = is_shared(counts);
    double longest = 0;
    double issuing = 0;
    for (std::size_t d = 0; d < counts.size(); ++d) {
        if (counts[d] == 0) continue;
        issuing += part_seconds;
        const CostModel model(cost, cost.devices[d], estimates.traits()[d],
                              estimates.rates(d, shared));
        longest = std::max(longest, model.seconds(counts[d], shared));
    }
    return shared ? std::max(longest, issuing) * sharing_margin : longest;
}

}  // namespace yoke::detail
