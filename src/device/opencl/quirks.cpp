#include "device/opencl/quirks.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <thread>
#include <vector>

#include <fmt/core.h>

#include "support/text.hpp"

namespace yoke::detail::opencl {
namespace {

constexpr std::string_view pocl_platform = "Portable Computing Language";
constexpr std::string_view rusticl_platform = "rusticl";

bool is_pocl(const DeviceInfo& info) {
    return info.platform == pocl_platform;
}

/// PoCL's one-thread device, which runs a command inside the call that enqueues it.
bool is_pocl_basic(const DeviceInfo& info) {
    return is_pocl(info) &&
           (info.name.starts_with("basic") || info.name.starts_with("cpu-minimal"));
}

bool is_oclgrind(const DeviceInfo& info) {
    return info.platform == "Oclgrind";
}

/// Null unless it is a sub-device.
cl::Device root_of(const cl::Device& device) {
    cl::Device root;
    for (cl::Device above = device.getInfo<CL_DEVICE_PARENT_DEVICE>(); above() != nullptr;
         above = above.getInfo<CL_DEVICE_PARENT_DEVICE>())
        root = above;
    return root;
}

bool is_nvidia(const DeviceInfo& info) {
    return info.platform.starts_with("NVIDIA");
}

bool is_amd(const DeviceInfo& info) {
    return info.platform.starts_with("AMD Accelerated Parallel Processing");
}

bool is_mesa(const DeviceInfo& info) {
    return info.platform == rusticl_platform || info.platform == "Clover";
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

/// What a kernel may take of a new thread's stack. The rest is for the driver and for spills.
std::uint64_t usable_stack_bytes() {
    std::size_t size = 0;
    if (pthread_attr_t attributes; pthread_attr_init(&attributes) == 0) {
        pthread_attr_getstacksize(&attributes, &size);
        pthread_attr_destroy(&attributes);
    }
    return size - size / 8;
}

/// Drivers that truncate ids give no error, so only those known to keep 64 bits are trusted.
std::uint64_t max_global_offset_of(const DeviceInfo& info, unsigned address_bits) {
    constexpr std::uint64_t max_unsigned = 0xffffffff;
    const bool is_cpu = info.kind == DeviceKind::cpu;
    if ((is_pocl(info) && is_cpu) || is_oclgrind(info) || is_amd(info))
        return address_bits == 32 ? max_unsigned : std::numeric_limits<std::uint64_t>::max();
    // Intel's GPUs cut an offset to 32 bits. Its CPU runtime vectorises ids as ints.
    return info.platform.starts_with("Intel") && !is_cpu ? max_unsigned : max_unsigned / 2;
}

std::filesystem::path pocl_cache_folder() {
    for (const auto& [variable, below] :
         {std::pair("POCL_CACHE_DIR", ""), std::pair("XDG_CACHE_HOME", "/pocl/kcache"),
          std::pair("HOME", "/.cache/pocl/kcache")}) {
        const char* const value = std::getenv(variable);
        if (value != nullptr && *value != '\0') return std::string(value) + below;
    }
    return "/tmp/pocl/kcache";
}

std::string why_pocl_has_no_devices() {
    const std::filesystem::path folder = pocl_cache_folder();
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (!error && access(folder.c_str(), W_OK | X_OK) != 0)
        error.assign(errno, std::generic_category());
    if (error) {
        return fmt::format(
            ", since its cache folder '{}' cannot be written ({}); set POCL_CACHE_DIR to one that "
            "can",
            folder.string(), error.message());
    }
    const char* const devices = std::getenv("POCL_DEVICES");
    return devices != nullptr ? fmt::format("; check POCL_DEVICES, which is '{}'", devices) : "";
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
    DriverTraits& driver = quirks.driver;
    driver.traits = typical_traits(info);
    driver.wants_pinning = info.kind != DeviceKind::cpu && !info.shares_host_memory;
    driver.buffer_alignment = std::max(1U, device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8);
    if (info.shares_host_memory) {
        // GPU drivers keep a copy of their own unless the memory starts on a page.
        driver.in_place_alignment = info.kind == DeviceKind::cpu
                                        ? std::min(driver.buffer_alignment, host_alignment)
                                        : host_alignment;
    }
    if ((device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0)
        quirks.exact_rounding_flags = "-cl-fp32-correctly-rounded-divide-sqrt";
    driver.address_bits = device.getInfo<CL_DEVICE_ADDRESS_BITS>();
    driver.max_global_offset = max_global_offset_of(info, driver.address_bits);
    // No query tells these. ROCm refuses 2^32 items in a dimension, and CPU drivers count a
    // command's groups in 32 bits.
    driver.command_limits = {.size = 0xffffffff, .groups = 0x7fffffff};
    quirks.pins_beyond_mapping = is_nvidia(info) || is_amd(info);

    // Without this, PoCL gives no signatures.
    quirks.flags = "-cl-kernel-arg-info";

    if (is_pocl(info)) {
        // It aborts if a sub-device's queue transfers an image, but lets the root's share a
        // context.
        quirks.image_transfer_device = root_of(device);
        quirks.link_flags = quirks.flags;
        driver.compiles_per_group_size = true;
        driver.binary_compiles_all_kernels = true;
        driver.aborts_on_assembly = major_version(info) == 5;
    }
    if (is_pocl(info) && info.kind == DeviceKind::cpu) {
        // It works in place at any address, and only the kernel's own types need alignment.
        driver.in_place_alignment = 1;
        // It keeps the private arrays of all of a group's items on one stack, and reports none.
        driver.group_stack_bytes = usable_stack_bytes();
        if (driver.address_bits == 64) driver.command_limits.size = CommandLimits().size;
    }
    if (is_pocl(info) && major_version(info) >= 4 && major_version(info) < 7) {
        // Its own is linked only for generic pointers, and else ends the process. Its copies have
        // ended when they return, so a barrier is enough.
        quirks.group_wait_prelude =
            "#undef wait_group_events\n"
            "#define wait_group_events(count, events) ((void)(count), (void)(events), "
            "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE))\n"
            "#line 1\n";
    }
    if (is_pocl(info) && major_version(info) >= 7 &&
        device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE) {
        // Without this, it declares no image functions in OpenCL C 1.x.
        quirks.flags += " -D__opencl_c_images=1";
    }
    if (is_mesa(info) && info.name.starts_with("llvmpipe") && major_version(info) <= 22) {
        // It reports 32 for every kernel, and runs 1024.
        quirks.understates_group_size = true;
    }
    if (is_pocl(info) && major_version(info) < 7) {
        // It aborts if one program runs twice at once, with a zero offset and another, even in
        // separate contexts. A flag that differs makes them separate programs.
        quirks.serialises_shapes = true;
        quirks.instance = lowest_free_instance();
        quirks.flags += fmt::format(" -DYOKE_INSTANCE={}", *quirks.instance);
    }
    // rusticl's clFinish returns early after a flush, so only drivers that were tried are trusted.
    quirks.starts_without_flush = is_pocl(info) || is_nvidia(info);
    if (is_pocl_basic(info)) driver.synchronous = true;
    if (is_oclgrind(info)) {
        // It runs commands in clFlush, and gives wrong results if two threads are in it at once.
        static auto* const lock = new std::recursive_mutex;
        driver.synchronous = true;
        quirks.driver_lock = lock;
        driver.source_name_in_logs = "input.cl";
    }
    quirks.races_on_its_cache = is_pocl(info);
    if (is_nvidia(info)) {
        // Asked for signatures, it fails on a kernel that has no parameters.
        driver.needs_a_parameter = true;
        quirks.enqueues_slowly = std::thread::hardware_concurrency() >= 4;
        quirks.reads_slowly_unless_pinned = !info.shares_host_memory;
        // It reports 256 for every kernel, and runs 1024.
        quirks.understates_group_size = true;
        driver.images.pads_to_tiles = true;
        driver.images.truncates_coordinates = true;
        driver.source_name_in_logs = "<kernel>";
        quirks.ignored_warning = "is a kernel, so overriding noinline attribute";
    }
    driver.driver_identity =
        fmt::format("{}\n{}\n{}\n{}", info.platform, device.getInfo<CL_DEVICE_NAME>(), info.version,
                    info.driver);
    driver.build_identity = fmt::format("{}\n{}", driver.driver_identity, quirks.flags);
    return quirks;
}

bool is_simulator(const DeviceInfo& info) {
    return is_oclgrind(info);
}

/// Doubles let more programs run. Beyond that a card is best known to its vendor, and a CPU stays
/// with PoCL, so that installing another driver changes nothing.
int driver_rank(const DeviceInfo& info) {
    int rank = is_mesa(info) ? 0 : 2;
    if (is_pocl(info)) rank = info.kind == DeviceKind::cpu ? 3 : 1;
    return info.has_double ? rank + 4 : rank;
}

std::string why_no_devices(std::string_view platform) {
    if (platform == pocl_platform) return why_pocl_has_no_devices();
    if (platform != rusticl_platform) return {};
    return "; it lists only those of the drivers that RUSTICL_ENABLE names, so set "
           "RUSTICL_ENABLE=radeonsi (AMD), iris (Intel) or llvmpipe (the CPU)";
}

std::string original_name(std::string reported) {
    // PoCL renames built-ins by macro, and with them any parameter named like one, such as `step`.
    if (reported.starts_with("_cl_")) reported.erase(0, 4);
    return reported;
}

}  // namespace yoke::detail::opencl
