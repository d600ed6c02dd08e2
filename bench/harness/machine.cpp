#include "harness/machine.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <yoke/options.hpp>
#include <yoke/runtime.hpp>

namespace yoke::bench {
namespace {

/// The large stream cases hold about 5 GiB on the card at once, pins included.
constexpr std::uint64_t large_gpu_memory = std::uint64_t{7} << 30;

bool is_gpu(const DeviceInfo& info) {
    return info.kind == DeviceKind::gpu;
}

/// Null if the variable is unset or empty.
const char* environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : nullptr;
}

Devices choose_devices() {
    Devices all = Devices::all();
    if (all.empty()) return Runtime().devices();  // Throws, and says what to install.
    if (const char* selector = environment("YOKE_DEVICES")) return all.select(selector);
    return all;
}

bool zero_copy_allowed() {
    Options options;
    if (const char* value = environment("YOKE_ZERO_COPY")) options.set("zero_copy", value);
    return options.zero_copy.value_or(true);
}

}  // namespace

Machine Machine::detect(bool quick) {
    Machine machine{.devices = choose_devices(), .zero_copy = zero_copy_allowed()};
    machine.halves_cpu =
        environment("YOKE_DEVICES") == nullptr && machine.devices.filter(is_gpu).empty();
    if (machine.halves_cpu) machine.devices = machine.devices.select("cpu/2");
    const auto gpu = std::ranges::find_if(machine.devices, is_gpu, &Device::info);
    if (gpu != machine.devices.end()) {
        machine.lead = static_cast<std::size_t>(gpu - machine.devices.begin());
        if (gpu->info().global_memory >= large_gpu_memory) machine.scale = Scale::large;
    }
    if (quick) machine.scale = Scale::quick;
    return machine;
}

Machine Machine::with_whole_cpu() const {
    Machine machine = *this;
    if (std::exchange(machine.halves_cpu, false)) machine.devices = Devices::all();
    return machine;
}

Machine Machine::gpu_only() const {
    return {.devices = devices[lead], .scale = scale, .zero_copy = false, .footprints = footprints};
}

bool Machine::works_in_place(std::size_t device) const {
    // A quick run is a test: it takes the paths of a GPU beside a CPU even where there is no GPU.
    if (scale == Scale::quick && device == lead) return false;
    const DeviceInfo& info = devices[device].info();
    return zero_copy && info.kind == DeviceKind::cpu && info.shares_host_memory;
}

}  // namespace yoke::bench
