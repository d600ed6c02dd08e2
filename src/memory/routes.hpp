#pragma once

#include <cstddef>
#include <vector>

#include "memory/buffer_manager.hpp"

namespace yoke::detail {

/// Bytes that a device gets straight from another on its network.
struct Route {
    std::size_t peer = 0;
    Region region;
};

/// Chooses where a device gets what it lacks of an array. What no route has comes from the host.
///
/// The memory that has most goes first, and among equals the one whose turn comes soonest. Each
/// copy takes a turn of its giver's and can be given on from the next, so bytes that all devices
/// want spread by a binomial tree.
[[nodiscard]] std::vector<Route> take_routes(const BufferManager& buffers, ArrayState& array,
                                             std::size_t device, Region missing);

}  // namespace yoke::detail
