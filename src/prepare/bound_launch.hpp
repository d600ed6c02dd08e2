#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <yoke/range.hpp>

#include "prepare/binding.hpp"

namespace yoke::detail {

/// A launch as its caller gave it. It names arrays by their handles, so it can be kept and run
/// again. To be run, it needs a binding for every parameter, and no port.
struct BoundLaunch {
    std::shared_ptr<KernelState> kernel;
    Range range{0};
    std::vector<Binding> bindings;
    std::vector<bool> allowed;  ///< By device.
    bool overlapped = false;    ///< Other launches hide its transfers, so chunks would not.
    /// It runs if a driver would take it, and whole if it is sure to overrun an array.
    bool is_lenient = false;
    bool is_timed = false;  ///< Its tasks must have times of their own; see Job::period().

    /// Null unless the parameter is given an array.
    [[nodiscard]] const AnyArray* array(std::size_t parameter) const {
        const auto* argument = std::get_if<ArrayArgument>(&bindings[parameter]);
        return argument != nullptr ? &std::get<AnyArray>(argument->memory) : nullptr;
    }
    /// The bytes of that array that the parameter is given, if not all.
    [[nodiscard]] const std::optional<Interval>& slice(std::size_t parameter) const {
        return std::get<ArrayArgument>(bindings[parameter]).slice;
    }
};

}  // namespace yoke::detail
