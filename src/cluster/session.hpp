#pragma once

#include <memory>
#include <vector>

#include "cluster/hub.hpp"

namespace yoke::detail::cluster {

/// What a Cluster is a handle to.
class Session {
public:
    /// Measures the link to each rank, so the hub must be pumped meanwhile.
    Session(std::shared_ptr<Hub> shared_hub, const Roster& roster);

    const std::shared_ptr<Hub> hub;
    Devices devices;
    std::vector<Skipped> skipped;
};

}  // namespace yoke::detail::cluster
