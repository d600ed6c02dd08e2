#include "platform/device_description.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <numeric>
#include <set>
#include <sstream>
#include <variant>

#include <yoke/runtime.hpp>

#include "device/backend.hpp"
#include "memory/host_pool.hpp"
#include "platform/error.hpp"
#include "platform/real_devices.hpp"
#include "platform/settings.hpp"
#include "support/internals.hpp"
#include "support/text.hpp"

namespace yoke::detail::platform {
namespace {

/// These only add to OpenCL C, so they need nothing of the platform.
constexpr std::array<std::string_view, 10> language_extensions{
    "cl_khr_fp64",
    "cl_khr_fp16",
    "cl_khr_byte_addressable_store",
    "cl_khr_3d_image_writes",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics"};

/// Compilers define some of these whatever their devices list.
constexpr std::array<std::string_view, 7> unlisted_extensions{
    "cl_khr_subgroups",    "cl_khr_depth_images",        "cl_khr_gl_msaa_sharing",
    "cl_khr_mipmap_image", "cl_khr_mipmap_image_writes", "cl_khr_srgb_image_writes",
    "cl_intel_subgroups"};

/// The least that OpenCL allows of a device's parameters.
constexpr std::size_t min_parameter_bytes = 1024;

std::set<std::string> extensions_of(const Device& device) {
    for (const DeviceProperty& property : Internals::source(device).properties()) {
        if (property.name != CL_DEVICE_EXTENSIONS) continue;
        std::istringstream words(property.bytes.substr(0, property.bytes.find('\0')));
        return {std::istream_iterator<std::string>(words), {}};
    }
    return {};
}

/// The host's, or the least that a control group of this process may have.
std::uint64_t usable_host_memory() {
    std::uint64_t least = host_memory_size();
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const bool is_unified = line.starts_with("0::");
        if (!is_unified && line.find(":memory:") == std::string::npos) continue;
        const std::filesystem::path root = is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
        for (std::filesystem::path group = line.substr(line.find('/') + 1);;
             group = group.parent_path()) {
            std::ifstream file(root / group /
                               (is_unified ? "memory.max" : "memory.limit_in_bytes"));
            if (std::uint64_t limit = 0; file >> limit) least = std::min(least, limit);
            if (!group.has_relative_path()) break;
        }
    }
    return least;
}

}  // namespace

std::string version_text() {
    return fmt::format("OpenCL 1.2 yoke {}", version().substr(0, version().rfind('.')));
}

cl_device_type device_type() {
    return settings().is_cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
}

const DeviceDescription& DeviceDescription::get() {
    using Outcome = std::variant<DeviceDescription, std::string>;
    static const Outcome* const outcome = [] {
        try {
            return new Outcome(DeviceDescription(find_real_devices()));
        } catch (const Error& error) {
            return new Outcome(error.what());
        }
    }();
    if (const auto* cause = std::get_if<std::string>(outcome))
        throw ApiError(CL_DEVICE_NOT_AVAILABLE, *cause);
    return std::get<DeviceDescription>(*outcome);
}

DeviceDescription::DeviceDescription(Devices devices)
    : devices_(std::move(devices)), by_compute_(devices_.size()) {
    std::iota(by_compute_.begin(), by_compute_.end(), 0);
    std::ranges::stable_sort(by_compute_, std::greater(), [&](std::size_t d) {
        const DeviceInfo& info = devices_[d].info();
        // An integrated GPU counts its much smaller execution units as compute units.
        const bool is_card = info.kind != DeviceKind::cpu && (!info.shares_host_memory);
        return std::tuple(info.kind == DeviceKind::gpu, is_card,
                          info.compute_units * std::max<std::size_t>(info.clock_mhz, 1));
    });
    for (DeviceProperty& property : Internals::source(devices_[by_compute_.front()]).properties())
        answers_[property.name] = std::move(property.bytes);
    set_identity();
    set_capacity();
    set_extensions();
}

const std::string* DeviceDescription::find(cl_device_info name) const {
    const auto found = answers_.find(name);
    return found != answers_.end() ? &found->second : nullptr;
}

template <class T>
void DeviceDescription::set(cl_device_info name, std::type_identity_t<T> value) {
    answers_[name].assign(reinterpret_cast<const char*>(&value), sizeof(T));
}

void DeviceDescription::set_text(cl_device_info name, const std::string& text) {
    answers_[name] = text + '\0';
}

void DeviceDescription::set_identity() {
    // Like devices are counted, since clients keep the name in buffers of a few hundred bytes.
    constexpr std::size_t max_name_length = 120;
    std::vector<std::pair<std::string, std::size_t>> models;
    for (const std::size_t d : by_compute_) {
        const DeviceInfo& info = devices_[d].info();
        const std::string model = info.name.substr(
            0, std::min(info.name.find(" ["), info.name.rfind(" on " + info.host)));
        const auto known = std::ranges::find(models, model, &decltype(models)::value_type::first);
        ++(known != models.end() ? *known : models.emplace_back(model, 0)).second;
    }
    std::vector<std::string> names;
    names.reserve(models.size());
    for (const auto& [model, count] : models)
        names.push_back(count > 1 ? fmt::format("{} x {}", count, model) : model);
    set_text(CL_DEVICE_NAME, fmt::format("yoke ({})", join(names).substr(0, max_name_length)));
    set_text(CL_DEVICE_VERSION, version_text());
    set_text(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 yoke");
    set_text(CL_DRIVER_VERSION, std::string(version()));
    set_text(CL_DEVICE_PROFILE, "FULL_PROFILE");
    set<cl_device_type>(CL_DEVICE_TYPE, device_type());

    const auto is_other_vendors = [&](const Device& device) {
        return device.info().vendor != devices_[0].info().vendor;
    };
    if (std::ranges::none_of(devices_, is_other_vendors)) return;
    set_text(CL_DEVICE_VENDOR, "yoke");
    set<cl_uint>(CL_DEVICE_VENDOR_ID, 0);
    std::erase_if(answers_,
                  [](const auto& answer) { return answer.first > CL_DEVICE_PRINTF_BUFFER_SIZE; });
}

void DeviceDescription::set_capacity() {
    const std::uint64_t memory = settings().memory.value_or(std::max<std::uint64_t>(
        number<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE), usable_host_memory() / 4 * 3));
    set<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE, memory);
    set<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE, memory);

    cl_uint units = 0;
    auto alignment = number<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN);
    for (const Device& device : devices_) {
        units += static_cast<cl_uint>(device.info().compute_units);
        for (const DeviceProperty& property : Internals::source(device).properties()) {
            cl_uint own = 0;
            if (property.name == CL_DEVICE_MEM_BASE_ADDR_ALIGN)
                property.bytes.copy(reinterpret_cast<char*>(&own), sizeof(own));
            alignment = std::max(alignment, own);
        }
    }
    set<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS, units);
    set<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment);
    // A rewritten kernel takes as much again for each pointer.
    set<std::size_t>(
        CL_DEVICE_MAX_PARAMETER_SIZE,
        std::max(min_parameter_bytes, number<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE) / 2 - 128));

    set<cl_device_fp_config>(CL_DEVICE_HALF_FP_CONFIG,
                             number<cl_device_fp_config>(CL_DEVICE_HALF_FP_CONFIG));
    set<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE);
    set<cl_bool>(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, CL_TRUE);
    set<cl_command_queue_properties>(CL_DEVICE_QUEUE_PROPERTIES, known_queue_properties);
    set<cl_device_exec_capabilities>(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL);
    set_text(CL_DEVICE_BUILT_IN_KERNELS, "");
    set<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, 0);
    set<cl_device_partition_property>(CL_DEVICE_PARTITION_PROPERTIES, 0);
    set<cl_device_affinity_domain>(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, 0);
    set<cl_device_partition_property>(CL_DEVICE_PARTITION_TYPE, 0);
    set<cl_uint>(CL_DEVICE_REFERENCE_COUNT, 1);
}

void DeviceDescription::set_extensions() {
    const std::set<std::string> leads = extensions_of(devices_[by_compute_.front()]);
    std::vector<std::string> listed{"cl_khr_icd"};
    for (const std::string_view name : language_extensions) {
        if (leads.contains(std::string(name))) listed.emplace_back(name);
    }
    for (const opencl::VendorQueries& vendor : opencl::vendor_queries) {
        if (answers_.lower_bound(vendor.first) != answers_.upper_bound(vendor.last))
            listed.emplace_back(vendor.extension);
    }
    set_text(CL_DEVICE_EXTENSIONS, join(listed, " "));

    std::set<std::string> hidden(unlisted_extensions.begin(), unlisted_extensions.end());
    for (const std::string_view name : language_extensions) hidden.emplace(name);
    for (const Device& device : devices_) hidden.merge(extensions_of(device));
    for (const std::string& name : listed) hidden.erase(name);
    hidden_extensions_.assign(hidden.begin(), hidden.end());
}

}  // namespace yoke::detail::platform
