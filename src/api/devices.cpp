#include <yoke/device.hpp>

#include <iterator>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "device/opencl/discovery.hpp"
#include "device/selector.hpp"
#include "runtime/api_scope.hpp"
#include "support/internals.hpp"

namespace yoke {
namespace {

using detail::Internals;

Devices handles_to(const std::vector<std::shared_ptr<const detail::DeviceSource>>& sources) {
    std::vector<Device> devices;
    std::ranges::transform(sources, std::back_inserter(devices), Internals::device);
    return Devices(std::move(devices));
}

const detail::opencl::Discovery& discovered() {
    const detail::ApiScope scope;
    detail::register_fork_handler();
    return detail::opencl::discover();
}

void require_cores(const DeviceInfo& info, std::size_t count, std::string_view what) {
    if (info.kind != DeviceKind::cpu) {
        throw ArgumentError(fmt::format("{} is not a CPU, so it cannot be cut", info.name));
    }
    if (count >= 1 && count <= info.compute_units) return;
    throw ArgumentError(fmt::format("{} has {} cores, so it cannot give {} {}", info.name,
                                    info.compute_units, count, what));
}

}  // namespace

std::string_view to_string(DeviceKind kind) {
    constexpr std::array names{"cpu", "gpu", "accelerator"};
    return names.at(static_cast<std::size_t>(kind));
}

const DeviceInfo& Device::info() const {
    return source_->info();
}

Devices Device::partition(std::size_t parts) const {
    const detail::ApiScope scope;
    if (parts == 1) return *this;
    require_cores(info(), parts, "parts");
    std::vector<std::size_t> cores(parts, info().compute_units / parts);
    for (std::size_t i = 0; i < info().compute_units % parts; ++i) ++cores[i];
    return handles_to(source_->partition(cores));
}

Device Device::with_cores(std::size_t cores) const {
    const detail::ApiScope scope;
    require_cores(info(), cores, "cores");
    return cores == info().compute_units ? *this : handles_to(source_->partition({cores}))[0];
}

Devices Devices::all() {
    const detail::opencl::Discovery& found = discovered();
    Devices all = handles_to(found.devices);
    all.duplicates_ = handles_to(found.duplicates).devices_;
    return all;
}

std::vector<Skipped> Devices::skipped() {
    return discovered().skipped;
}

Devices Devices::select(std::string_view selector) const {
    Devices selected;
    for (const detail::Pick pick : detail::pick_devices(*this, selector, duplicates_)) {
        const Device& device =
            pick.index < size() ? devices_[pick.index] : duplicates_[pick.index - size()];
        selected = selected + device.partition(pick.parts);
    }
    return selected;
}

Devices Devices::filter(const std::function<bool(const DeviceInfo&)>& keep) const {
    std::vector<Device> kept;
    std::ranges::copy_if(devices_, std::back_inserter(kept), keep, &Device::info);
    return Devices(std::move(kept));
}

Devices Devices::first(std::size_t count) const {
    return Devices(
        std::vector(begin(), begin() + static_cast<std::ptrdiff_t>(std::min(count, size()))));
}

const Device& Devices::operator[](std::size_t index) const {
    if (index < size()) return devices_[index];
    throw ArgumentError(fmt::format("there is no device {} in a list of {}", index, size()));
}

Devices operator+(const Devices& a, const Devices& b) {
    std::vector<Device> joined(a.begin(), a.end());
    joined.insert(joined.end(), b.begin(), b.end());
    return Devices(std::move(joined));
}

}  // namespace yoke
