#pragma once

#include <memory>
#include <vector>

#include "cluster/coordinator.hpp"

namespace yoke::detail::cluster {

/// What a Cluster is a handle to.
class Session {
public:
    /// Measures the link to each rank, so another thread must be in Coordinator::poll().
    Session(std::shared_ptr<Coordinator> shared_coordinator, const Membership& membership);

    const std::shared_ptr<Coordinator> coordinator;
    Devices devices;
    std::vector<Skipped> skipped;
};

}  // namespace yoke::detail::cluster
