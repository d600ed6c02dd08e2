#pragma once

// Arithmetic on how a launch's units are shared between devices.

#include <algorithm>
#include <vector>

#include "plan/estimates.hpp"

namespace yoke::detail {

using Counts = std::vector<std::uint64_t>;  ///< Units, by device.
using Weights = std::vector<double>;        ///< The same, in any scale.

/// Sharing must promise this much, as the model knows least about its costs.
inline constexpr double sharing_margin = 1.04;
/// A device with less than this of the largest share adds more risk than speed.
inline constexpr double min_share = 0.02;
/// The host's time to issue one device's part, which is what limits a launch on very many.
inline constexpr double part_seconds = 25e-6;

template <class Values>
[[nodiscard]] bool is_shared(const Values& values) {
    return std::ranges::count_if(values, [](auto value) { return value > 0; }) > 1;
}

template <class Values>
[[nodiscard]] std::size_t largest(const Values& values) {
    return static_cast<std::size_t>(std::ranges::max_element(values) - values.begin());
}

[[nodiscard]] Counts all_to(std::size_t device, const LaunchCost& cost);
/// By the weights. Work that cannot be divided goes to the largest.
[[nodiscard]] Counts divide(const LaunchCost& cost, const Weights& weights);

/// Zeroes the weights of devices that cannot take part, and says whether any weight is left.
bool keep_eligible(Weights& weights, const LaunchCost& cost);
/// Zeroes those that are too small a part of the largest.
void drop_small_shares(Weights& weights);
/// Whether the device's peak is near enough to the best eligible one's to be worth trying unasked.
[[nodiscard]] bool is_peer(const std::vector<Traits>& traits, const LaunchCost& cost,
                           std::size_t device);

/// The time until the last device has done its count.
[[nodiscard]] double predict_seconds(const Estimates& estimates, const LaunchCost& cost,
                                     const Counts& counts);

}  // namespace yoke::detail
