#include <yoke/kernel.hpp>

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include <yoke/error.hpp>
#include <yoke/program.hpp>

#include "device/selector.hpp"
#include "runtime/api_scope.hpp"
#include "runtime/kernel_handle.hpp"
#include "runtime/launching.hpp"
#include "support/internals.hpp"
#include "support/thread_scratch.hpp"

namespace yoke {
namespace detail {

namespace {

const KernelHandle& checked(const std::shared_ptr<const KernelHandle>& handle) {
    if (!handle) throw ArgumentError("this Kernel is a handle to nothing; Program makes kernels");
    return *handle;
}

ProgramState& checked(const std::shared_ptr<ProgramState>& state) {
    if (!state) throw ArgumentError("this Program is a handle to nothing; Runtime makes programs");
    return *state;
}

Kernel restricted(const KernelHandle& handle, const std::vector<std::size_t>& devices) {
    if (devices.empty()) {
        throw ArgumentError(
            fmt::format("kernel '{}' needs a device to run on", handle.state->name));
    }
    auto pinned = std::make_shared<KernelHandle>(handle);
    pinned->allowed.assign(handle.allowed.size(), false);
    for (const std::size_t device : devices) pinned->allowed[device] = true;
    return Internals::kernel(std::move(pinned));
}

/// Fractions of their sum, with a zero for each device if there are none.
std::vector<double> normalised(std::vector<double> values, std::size_t devices) {
    values.resize(devices);
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    if (sum == 0) return values;
    for (double& value : values) value /= sum;
    return values;
}

std::size_t checked_index(const Kernel& kernel, std::uint64_t parameter) {
    const std::size_t count = kernel.parameters().size();
    if (parameter < count) return parameter;
    throw ArgumentError(fmt::format("kernel '{}' has {} parameters, so none has the index {}",
                                    kernel.name(), count, parameter));
}

}  // namespace
}  // namespace detail

using namespace detail;

Kernel Program::kernel(std::string_view name) const {
    const ApiScope scope;
    KernelState& state = checked(state_).kernel(name);
    return Internals::kernel(std::make_shared<KernelHandle>(
        KernelHandle{core_, std::shared_ptr<KernelState>(state_, &state),
                     std::vector<Binding>(state.parameters.size()),
                     std::vector<bool>(core_->devices.size(), true)}));
}

std::vector<std::string> Program::kernel_names() const {
    return checked(state_).built().kernel_names();
}

Event Kernel::launch(const Range& range, std::span<const Argument> arguments) const {
    const ApiScope scope;
    const KernelHandle& handle = checked(handle_);
    // Its lists are kept, so that they need no allocation; but not what is in them.
    const ThreadScratch<BoundLaunch> launch;
    const auto clear = [](BoundLaunch* used) {
        used->bindings.clear();
        used->kernel = nullptr;
    };
    const std::unique_ptr<BoundLaunch, decltype(clear)> clearer(&*launch);
    launch->kernel = handle.state;
    launch->range = range;
    launch->bindings = handle.bindings;
    launch->allowed = handle.allowed;
    bind_arguments(*handle.core->host_pool, *handle.state, arguments, launch->bindings);
    require_complete(*handle.state, launch->bindings);
    return Internals::event(handle.core, launch_kernel(*handle.core, *launch));
}

Kernel Kernel::bind_list(std::span<const Argument> arguments) const {
    const ApiScope scope;
    auto bound = std::make_shared<KernelHandle>(checked(handle_));
    bind_arguments(*bound->core->host_pool, *bound->state, arguments, bound->bindings);
    for (std::size_t i = 0; i < bound->bindings.size(); ++i) {
        const auto* array = std::get_if<ArrayArgument>(&bound->bindings[i]);
        if (array == nullptr || std::holds_alternative<AnyArray>(array->memory)) continue;
        refuse(*bound->state, i,
               "a plain vector or span cannot be kept; pass rt.wrap() of it, and keep that while "
               "work is queued");
    }
    return Internals::kernel(std::move(bound));
}

Kernel Kernel::on(const Devices& devices) const {
    const KernelHandle& handle = checked(handle_);
    const Devices& own = handle.core->devices;
    std::vector<std::size_t> indices;
    for (const Device& device : devices) {
        const auto found = std::ranges::find(own, device);
        if (found == own.end()) {
            throw ArgumentError(
                fmt::format("kernel '{}' cannot run on {}, which is not in its runtime",
                            handle.state->name, device.name()));
        }
        indices.push_back(static_cast<std::size_t>(found - own.begin()));
    }
    return restricted(handle, indices);
}

Kernel Kernel::on(std::string_view selector) const {
    const KernelHandle& handle = checked(handle_);
    std::vector<std::size_t> indices;
    for (const Pick pick : pick_devices(handle.core->devices, selector)) {
        if (pick.parts > 1) {
            throw ArgumentError(fmt::format(
                "'{}' cuts a device, which only the choice of a runtime's devices can", selector));
        }
        indices.push_back(pick.index);
    }
    return restricted(handle, indices);
}

const std::string& Kernel::name() const {
    return checked(handle_).state->name;
}

const std::vector<Parameter>& Kernel::parameters() const {
    return checked(handle_).state->parameters;
}

bool Kernel::may_write(Count parameter) const {
    return checked(handle_).state->may_write[checked_index(*this, parameter)];
}

std::optional<Scalar> Kernel::channel_scalar(Count parameter) const {
    return checked(handle_).state->accesses[checked_index(*this, parameter)].channel_scalar;
}

std::vector<double> Kernel::shares() const {
    const ApiScope scope;
    const KernelHandle& handle = checked(handle_);
    handle.core->scheduler.flush();
    const auto guard = handle.core->scheduler.lock();
    const KernelSpeeds::Latest& latest = KernelSpeeds::of(*handle.state).latest;
    std::vector<double> shares = normalised(latest.items, handle.allowed.size());
    if (latest.workload != nullptr && latest.items.empty()) shares[latest.device] = 1;
    return shares;
}

std::vector<double> Kernel::speeds() const {
    const ApiScope scope;
    const KernelHandle& handle = checked(handle_);
    const auto guard = handle.core->scheduler.lock();
    const KernelSpeeds::Latest& latest = KernelSpeeds::of(*handle.state).latest;
    if (latest.workload == nullptr) return normalised({}, handle.allowed.size());
    handle.core->executor.poll();
    latest.workload->learn();
    return normalised(latest.workload->balancer.speeds(latest.cost), handle.allowed.size());
}

}  // namespace yoke
