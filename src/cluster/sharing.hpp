#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <yoke/device.hpp>

namespace yoke::detail::cluster {

/// A name for each of the cards that a rank sees, which any rank of its host has for that card.
/// Cards with no UUID and no PCI address are told apart only by their order.
[[nodiscard]] std::vector<std::string> card_names(const std::vector<DeviceInfo>& cards);

/// Gives each resource to one of the ranks that see it, as evenly as it can. It takes what each
/// sees, by name, and gives the places in those lists of what each gets.
[[nodiscard]] std::vector<std::vector<std::size_t>> distribute(
    const std::vector<std::vector<std::string>>& seen);

}  // namespace yoke::detail::cluster
