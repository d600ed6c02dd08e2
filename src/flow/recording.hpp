#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "flow/roles.hpp"
#include "launch/kernel_handle.hpp"
#include "launch/launch.hpp"

namespace yoke::detail {

/// A launch that is kept, with a binding for every parameter.
struct Step {
    std::shared_ptr<KernelState> kernel;
    Range range;
    std::vector<Binding> bindings;
    std::vector<bool> allowed;  ///< By device.

    [[nodiscard]] Call call() const { return {kernel, range, bindings, allowed}; }

    /// Null unless the parameter is given an array.
    [[nodiscard]] const AnyArray* array(std::size_t parameter) const {
        const auto* argument = std::get_if<ArrayArgument>(&bindings[parameter]);
        return argument != nullptr ? &std::get<AnyArray>(argument->memory) : nullptr;
    }
};

/// One round of a sequence, with its swaps put off to the end: a step names the arrays that hold
/// its data in the first round. A method that throws ArgumentError has changed nothing.
class Recording {
public:
    void add(const Kernel& kernel, const Range& range, std::span<const Argument> arguments);
    void add_swap(const AnyArray& a, const AnyArray& b);

    /// Changes a by-value argument in one step, or in all that have it. Gives whether footprints
    /// may have changed.
    bool set(std::optional<std::size_t> step, std::string_view parameter, const Argument& value);

    /// Null while nothing is recorded.
    [[nodiscard]] const std::shared_ptr<Core>& core() const { return core_; }
    [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

    /// The swaps of a whole round.
    [[nodiscard]] const Roles& swaps() const { return swaps_; }
    [[nodiscard]] const Roles& swaps_before(std::size_t step) const { return swaps_before_[step]; }

private:
    void require_runtime(const std::shared_ptr<Core>& core, std::string_view what) const;

    std::shared_ptr<Core> core_;
    std::vector<Step> steps_;
    std::vector<Roles> swaps_before_;  ///< By step.
    Roles swaps_;
};

}  // namespace yoke::detail
