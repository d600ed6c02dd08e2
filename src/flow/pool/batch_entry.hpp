#pragma once

#include <memory>
#include <vector>

#include <yoke/pool.hpp>

#include "issue/launcher.hpp"

namespace yoke::detail {

struct Core;

/// A launch that a batch keeps.
struct BatchTask {
    std::shared_ptr<Core> core;
    BoundLaunch step;
    LaunchOnArrays prepared;  ///< For its arrays as they were when it was added.
};

/// One task, a group of them, or with none a barrier.
struct BatchEntry {
    std::vector<BatchTask> tasks{};
    Placement placement = Placement::anywhere;
};

}  // namespace yoke::detail
