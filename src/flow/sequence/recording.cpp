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
    std::vector<RoundCounter> counters = take_round_counters(*step.kernel, step.bindings);
    require_complete(*step.kernel, step.bindings);
    refuse_plain_vectors(step);
    std::vector<ArrayExtent> given;
    for (std::size_t i = 0; i < step.bindings.size(); ++i) {
        if (const AnyArray* array = step.array(i))
            given.push_back({Internals::handle(*array), step.slice(i)});
    }
    {
        const auto guard = handle.core->scheduler.lock();
        swaps_.require_undivided(given);
    }
    swaps_.recast(step.bindings);

    core_ = handle.core;
    given_.insert(given_.end(), given.begin(), given.end());
    steps_.push_back(std::move(step));
    counters_.push_back(std::move(counters));
    swaps_before_.push_back(swaps_);
}

void Recording::add_swap(const AnyArray& a, const AnyArray& b) {
    const std::shared_ptr<Core>& core = core_of_swapped(a);
    if (core_of_swapped(b) != core)
        throw ArgumentError("the arrays of a swap belong to different runtimes");
    require_runtime(core, "an array of the swap");
    std::vector<ArrayExtent> given = given_;
    given.insert(given.end(), {ArrayExtent::of(a), ArrayExtent::of(b)});
    {
        const auto guard = core->scheduler.lock();
        require_swappable(a, b);
        swaps_.require_undivided(given);
        require_undivided_by(a, given);
        require_undivided_by(b, given);
    }
    core_ = core;
    swaps_.swap(a, b);
    given_ = std::move(given);
}

void Recording::require_possible_swaps() const {
    swaps_.require_possible();
    swaps_.require_undivided(given_);
}

void Recording::require_room(std::uint64_t last_round) const {
    for (std::size_t s = 0; s < steps_.size(); ++s) {
        for (const RoundCounter& counter : counters_[s])
            counter.require_room(*steps_[s].kernel, last_round);
    }
}

std::span<const BoundLaunch> Recording::numbered(std::span<const BoundLaunch> steps,
                                                 std::uint64_t round,
                                                 std::vector<BoundLaunch>& scratch) const {
    if (std::ranges::all_of(counters_, &std::vector<RoundCounter>::empty)) return steps;
    scratch.assign(steps.begin(), steps.end());
    for (std::size_t s = 0; s < scratch.size(); ++s) {
        for (const RoundCounter& counter : counters_[s % steps_.size()])
            counter.set(scratch[s], round + s / steps_.size());
    }
    return scratch;
}

bool Recording::set(std::optional<std::size_t> step, std::string_view parameter,
                    const Argument& value) {
    if (step && *step >= steps_.size()) {
        throw ArgumentError(fmt::format(
            "the sequence has {} launches, counted from 0, so none is {}", steps_.size(), *step));
    }
    const Argument named = arg(std::string(parameter), value);
    std::vector<std::pair<Binding*, Binding>> changes;
    std::vector<std::vector<RoundCounter>> counters = counters_;
    bool moves_footprints = false;
    for (std::size_t s = step.value_or(0); s < (step ? *step + 1 : steps_.size()); ++s) {
        BoundLaunch& changed = steps_[s];
        const KernelState& kernel = *changed.kernel;
        const auto found = std::ranges::find(kernel.parameters, parameter, &Parameter::name);
        if (found == kernel.parameters.end()) continue;
        const auto index = static_cast<std::size_t>(found - kernel.parameters.begin());
        if (found->space != AddressSpace::value)
            refuse(kernel, index, "set() changes only arguments that are passed by value");

        std::vector<Binding> bindings(kernel.parameters.size());
        bind_arguments(*core_->host_pool, kernel, {&named, 1}, bindings);
        std::erase_if(counters[s], [&](const RoundCounter& old) { return old.parameter == index; });
        for (const RoundCounter& counter : take_round_counters(kernel, bindings))
            counters[s].push_back(counter);
        if (const auto* argument = std::get_if<PortArgument>(&bindings[index]))
            refuse_port(kernel, index, *argument->port);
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
    return std::exchange(counters_, counters) != counters || moves_footprints;
}

}  // namespace yoke::detail
