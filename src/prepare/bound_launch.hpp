#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "prepare/launch.hpp"
#include "runtime/kernel_handle.hpp"

namespace yoke::detail {

/// A launch that is kept for later.
struct BoundLaunch {
    std::shared_ptr<KernelState> kernel;
    Range range;
    std::vector<Binding> bindings;
    std::vector<bool> allowed;  ///< By device.

    [[nodiscard]] static BoundLaunch of(const KernelHandle& handle, const Range& range) {
        return {handle.state, range, handle.bindings, handle.allowed};
    }

    /// Every parameter must have a binding, and none a port.
    [[nodiscard]] Call call(bool overlapped = false) const {
        return {kernel, range, bindings, allowed, overlapped};
    }

    /// Null unless the parameter is given an array.
    [[nodiscard]] const AnyArray* array(std::size_t parameter) const {
        const auto* argument = std::get_if<ArrayArgument>(&bindings[parameter]);
        return argument != nullptr ? &std::get<AnyArray>(argument->memory) : nullptr;
    }
};

}  // namespace yoke::detail
