#pragma once

#include <cstddef>
#include <memory>

#include "cluster/coordinator.hpp"

namespace yoke::detail::cluster {

/// Another rank, and what was measured of the link to it.
struct Node {
    std::shared_ptr<Coordinator> coordinator;
    std::size_t rank = 0;
    double round_trip_seconds = 0;
    double bytes_per_second = 0;
};

/// One of its devices, behind the ordinary interface.
[[nodiscard]] std::shared_ptr<const DeviceSource> remote_device(Node node, DeviceOffer offer);

}  // namespace yoke::detail::cluster
