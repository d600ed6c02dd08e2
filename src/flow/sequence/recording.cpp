#include "flow/sequence/recording.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "runtime/arrays.hpp"
#include "runtime/kernel_handle.hpp"
#include "support/internals.hpp"

namespace yoke::detail {
namespace {

void refuse_plain_vectors(const BoundLaunch& step) {
    for (std::size_t i = 0; i < step.bindings.size(); ++i) {
        const auto* array = std::get_if<ArrayArgument>(&step.bindings[i]);
        if (array == nullptr || std::holds_alternative<AnyArray>(array->memory)) continue;
        refuse(*step.kernel, i,
               "a sequence cannot keep a plain vector or span; add rt.wrap() of it");
    }
}

const std::shared_ptr<Core>& core_of_swapped(const AnyArray& array) {
    const auto& handle = Internals::handle(array);
    if (!handle)
        throw ArgumentError("an Array of a swap is a handle to nothing; Runtime makes arrays");
    return core_of(*handle);
}

}  // namespace

void Recording::require_runtime(const std::shared_ptr<Core>& core, std::string_view what) const {
    if (!core_ || core == core_) return;
    throw ArgumentError(
        fmt::format("{} belongs to another runtime than the rest of the sequence", what));
}

void Recording::add(const Kernel& kernel, const Range& range, std::span<const Argument> arguments) {
    const std::string& name = kernel.name();  // Refuses a handle to nothing.
    const KernelHandle& handle = *Internals::handle(kernel);
    require_runtime(handle.core, fmt::format("kernel '{}'", name));

    BoundLaunch step = handle.over(range);
    bind_arguments(*handle.core->host_pool, *step.kernel, arguments, step.bindings);
    require_complete(*step.kernel, step.bindings);
    refuse_plain_vectors(step);
    swaps_.recast(step.bindings);

    core_ = handle.core;
    steps_.push_back(std::move(step));
    swaps_before_.push_back(swaps_);
}

void Recording::add_swap(const AnyArray& a, const AnyArray& b) {
    const std::shared_ptr<Core>& core = core_of_swapped(a);
    if (core_of_swapped(b) != core)
        throw ArgumentError("the arrays of a swap belong to different runtimes");
    require_runtime(core, "an array of the swap");
    {
        const auto guard = core->scheduler.lock();
        require_swappable(a, b);
    }
    core_ = core;
    swaps_.swap(a, b);
}

bool Recording::set(std::optional<std::size_t> step, std::string_view parameter,
                    const Argument& value) {
    if (step && *step >= steps_.size()) {
        throw ArgumentError(fmt::format(
            "the sequence has {} launches, counted from 0, so none is {}", steps_.size(), *step));
    }
    const Argument named = arg(std::string(parameter), value);
    std::vector<std::pair<Binding*, Binding>> changes;
    bool moves_footprints = false;
    for (BoundLaunch& changed : step ? std::span(steps_).subspan(*step, 1) : std::span(steps_)) {
        const KernelState& kernel = *changed.kernel;
        const auto found = std::ranges::find(kernel.parameters, parameter, &Parameter::name);
        if (found == kernel.parameters.end()) continue;
        const auto index = static_cast<std::size_t>(found - kernel.parameters.begin());
        if (found->space != AddressSpace::value)
            refuse(kernel, index, "set() changes only arguments that are passed by value");

        std::vector<Binding> bindings(kernel.parameters.size());
        bind_arguments(*core_->host_pool, kernel, {&named, 1}, bindings);
        changes.emplace_back(&changed.bindings[index], std::move(bindings[index]));
        moves_footprints |= kernel.splits.matters(index);
    }
    if (changes.empty()) {
        throw ArgumentError(
            step ? fmt::format("launch {} of the sequence, kernel '{}', has no parameter '{}'",
                               *step, steps_[*step].kernel->name, parameter)
                 : fmt::format("no launch of the sequence has a parameter '{}'", parameter));
    }
    for (auto& [binding, changed] : changes) *binding = std::move(changed);
    return moves_footprints;
}

}  // namespace yoke::detail
