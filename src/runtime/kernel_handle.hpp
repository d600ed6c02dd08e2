#pragma once

#include <memory>
#include <vector>

#include "prepare/binding.hpp"

namespace yoke::detail {

/// What a public Kernel is a handle to.
struct KernelHandle {
    std::shared_ptr<Core> core;
    std::shared_ptr<KernelState> state;
    std::vector<Binding> bindings;  ///< By parameter.
    std::vector<bool> allowed;      ///< By device.
};

}  // namespace yoke::detail
