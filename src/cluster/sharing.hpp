#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace yoke::detail::cluster {

/// Deals out things, each to one of those who can see it, as evenly as it can. It takes what each
/// sees, by name, and gives the places in those lists of what each gets.
[[nodiscard]] std::vector<std::vector<std::size_t>> share_out(
    const std::vector<std::vector<std::string>>& seen);

}  // namespace yoke::detail::cluster
