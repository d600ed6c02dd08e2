#pragma once

#include <memory>

#include "prepare/bound_launch.hpp"

namespace yoke::detail {

struct Core;

/// What a public Kernel is a handle to.
struct KernelHandle {
    std::shared_ptr<Core> core;
    std::shared_ptr<KernelState> state;
    std::vector<Binding> bindings;  ///< By parameter.
    std::vector<bool> allowed;      ///< By device.

    [[nodiscard]] BoundLaunch over(const Range& range) const {
        return {state, range, bindings, allowed};
    }
};

}  // namespace yoke::detail
