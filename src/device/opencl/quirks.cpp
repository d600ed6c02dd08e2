#include "device/opencl/quirks.hpp"

#include <algorithm>
#include <thread>
#include <vector>

#include <fmt/core.h>

#include "support/text.hpp"

namespace yoke::detail::opencl {
namespace {

bool is_pocl(const DeviceInfo& info) {
    return info.platform == "Portable Computing Language";
}

/// PoCL's one-thread device, which runs a command inside the call that enqueues it.
bool is_pocl_basic(const DeviceInfo& info) {
    return is_pocl(info) &&
           (info.name.starts_with("basic") || info.name.starts_with("cpu-minimal"));
}

bool is_oclgrind(const DeviceInfo& info) {
    return info.platform == "Oclgrind";
}

bool is_nvidia(const DeviceInfo& info) {
    return info.platform.starts_with("NVIDIA");
}

int major_version(const DeviceInfo& info) {
    return parse_number<int>(info.driver.substr(0, info.driver.find('.'))).value_or(0);
}

/// The lowest, so that one run's cached binaries serve the next.
std::shared_ptr<const std::size_t> lowest_free_instance() {
    static std::mutex mutex;
    static std::vector<std::weak_ptr<const std::size_t>> taken;
    const std::lock_guard lock(mutex);
    auto free = std::ranges::find_if(taken, [](const auto& holder) { return holder.expired(); });
    if (free == taken.end()) free = taken.emplace(free);
    auto instance = std::make_shared<const std::size_t>(free - taken.begin());
    *free = instance;
    return instance;
}

/// Rough figures, which only have to last until the first measurement.
Traits typical_traits(const DeviceInfo& info) {
    const auto units = static_cast<double>(info.compute_units);
    const double clock = info.clock_mhz > 0 ? static_cast<double>(info.clock_mhz) : 1000;
    Traits traits;
    traits.compute_units = info.compute_units;
    traits.startup_seconds = 0.25;
    if (info.kind == DeviceKind::cpu) {
        traits.peak = units * clock * 8;
        traits.launch_seconds = 15e-6 + 3e-6 * units;
        traits.link_bytes_per_second = 5e9;
    } else {
        // An integrated GPU counts its much smaller execution units as compute units.
        const std::uint64_t lanes_per_unit = info.shares_host_memory ? 8 : 128;
        traits.peak = units * clock * static_cast<double>(lanes_per_unit);
        traits.lanes = info.compute_units * lanes_per_unit * 8;
        traits.launch_seconds = 10e-6;
        traits.link_bytes_per_second = 15e9;
    }
    return traits;
}

}  // namespace

Quirks quirks_of(const cl::Device& device, const DeviceInfo& info) {
    Quirks quirks;
    Behaviour& behaviour = quirks.behaviour;
    behaviour.traits = typical_traits(info);
    behaviour.wants_pinning = info.kind != DeviceKind::cpu && !info.shares_host_memory;
    behaviour.buffer_alignment = std::max(1U, device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8);
    if (info.shares_host_memory) {
        // GPU drivers keep a copy of their own unless the memory starts on a page.
        behaviour.in_place_alignment =
            info.kind == DeviceKind::cpu ? behaviour.buffer_alignment : 4096;
    }
    behaviour.can_round_correctly =
        (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    behaviour.address_bits = device.getInfo<CL_DEVICE_ADDRESS_BITS>();
    if (behaviour.address_bits == 32) behaviour.most_global_offset = 0xffffffff;

    // Without this, PoCL gives no signatures.
    quirks.flags = "-cl-kernel-arg-info";

    if (is_pocl(info)) {
        behaviour.compiles_per_group_size = true;
        behaviour.binaries_are_dear = true;
        // It works in place at any address, and only the kernel's own types need alignment.
        if (info.kind == DeviceKind::cpu) behaviour.in_place_alignment = 1;
    }
    if (is_pocl(info) && major_version(info) < 7) {
        // It aborts if one program runs twice at once, with a zero offset and another, even in
        // separate contexts. A flag that differs makes them separate programs.
        quirks.shapes_take_turns = true;
        quirks.instance = lowest_free_instance();
        quirks.flags += fmt::format(" -DYOKE_INSTANCE={}", *quirks.instance);
    }
    // rusticl's clFinish returns early after a flush, so only drivers that were tried are trusted.
    quirks.is_prompt = is_pocl(info) || is_nvidia(info);
    if (is_pocl_basic(info)) behaviour.synchronous = true;
    if (is_oclgrind(info)) {
        // It runs commands in clFlush, and gives wrong results if two threads are in it at once.
        static auto* const lock = new std::recursive_mutex;
        behaviour.synchronous = true;
        quirks.driver_lock = lock;
        behaviour.source_name_in_logs = "input.cl";
    }
    if (is_nvidia(info)) {
        // It truncates larger offsets, with no error.
        behaviour.most_global_offset = (std::uint64_t{1} << 31) - 1;
        quirks.enqueues_slowly = std::thread::hardware_concurrency() >= 4;
        // It reports 256 for every kernel, and runs 1024.
        quirks.understates_group_size = true;
        behaviour.source_name_in_logs = "<kernel>";
    }
    behaviour.build_identity =
        fmt::format("{}\n{}\n{}\n{}\n{}", info.platform, device.getInfo<CL_DEVICE_NAME>(),
                    info.version, info.driver, quirks.flags);
    return quirks;
}

std::string original_name(std::string reported) {
    // PoCL renames built-ins by macro, and with them any parameter named like one, such as `step`.
    if (reported.starts_with("_cl_")) reported.erase(0, 4);
    return reported;
}

}  // namespace yoke::detail::opencl
