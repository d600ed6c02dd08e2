#include "device/opencl/discovery.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <yoke/error.hpp>

#include "device/compiler_lifetime.hpp"
#include "device/opencl/backend.hpp"
#include "device/opencl/codes.hpp"
#include "device/opencl/icd_files.hpp"
#include "device/opencl/source.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace yoke::detail::opencl {
namespace {

template <cl_uint Name, class Object>
auto query(const Object& object) {
    cl_int code = CL_SUCCESS;
    auto value = object.template getInfo<Name>(&code);
    check(code, fmt::format("query {:#x}", Name), "it");
    return value;
}

DeviceKind kind_of(cl_device_type type) {
    // A simulator claims every type, and runs on the CPU.
    if ((type & CL_DEVICE_TYPE_CPU) != 0) return DeviceKind::cpu;
    return (type & CL_DEVICE_TYPE_GPU) != 0 ? DeviceKind::gpu : DeviceKind::accelerator;
}

std::string uuid_of(const cl::Device& device) {
    constexpr cl_device_info uuid_khr = 0x106A;  // Of cl_khr_device_uuid.
    std::array<unsigned char, 16> uuid{};
    if (clGetDeviceInfo(device(), uuid_khr, uuid.size(), uuid.data(), nullptr) != CL_SUCCESS)
        return {};
    return uuid == decltype(uuid){} ? "" : fmt::format("{:02x}", fmt::join(uuid, ""));
}

std::string pci_address_of(const cl::Device& device) {
    constexpr cl_device_info pci_bus_info_khr = 0x410F;  // Of cl_khr_pci_bus_info.
    constexpr cl_device_info topology_amd = 0x4037;      // Of cl_amd_device_attribute_query.
    constexpr cl_uint topology_is_pcie = 1;
    std::array<cl_uint, 4> address{};  // Domain, bus, device and function.
    if (clGetDeviceInfo(device(), pci_bus_info_khr, sizeof(address), address.data(), nullptr) !=
        CL_SUCCESS) {
        struct {
            cl_uint type;
            std::array<cl_uchar, 17> unused;
            cl_uchar bus, device, function;
        } topology{};
        if (clGetDeviceInfo(device(), topology_amd, sizeof(topology), &topology, nullptr) !=
                CL_SUCCESS ||
            topology.type != topology_is_pcie) {
            return {};
        }
        address = {0, topology.bus, topology.device, topology.function};
    }
    // Zeros are the host bridge's address, so the driver does not know.
    if (address == decltype(address){}) return {};
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", address[0], address[1], address[2], address[3]);
}

DeviceInfo describe(const cl::Platform& platform, const cl::Device& device) {
    DeviceInfo info;
    info.name = trim(query<CL_DEVICE_NAME>(device));
    info.vendor = trim(query<CL_DEVICE_VENDOR>(device));
    info.platform = trim(query<CL_PLATFORM_NAME>(platform));
    info.version = trim(query<CL_DEVICE_VERSION>(device));
    info.driver = trim(query<CL_DRIVER_VERSION>(device));
    info.kind = kind_of(query<CL_DEVICE_TYPE>(device));
    info.compute_units = std::max(1U, query<CL_DEVICE_MAX_COMPUTE_UNITS>(device));
    info.clock_mhz = query<CL_DEVICE_MAX_CLOCK_FREQUENCY>(device);
    info.has_double = query<CL_DEVICE_EXTENSIONS>(device).find("cl_khr_fp64") != std::string::npos;
    info.global_memory = query<CL_DEVICE_GLOBAL_MEM_SIZE>(device);
    info.max_allocation = query<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device);
    info.local_memory = query<CL_DEVICE_LOCAL_MEM_SIZE>(device);
    info.constant_memory = query<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>(device);
    info.max_group_size = query<CL_DEVICE_MAX_WORK_GROUP_SIZE>(device);
    const auto sizes = query<CL_DEVICE_MAX_WORK_ITEM_SIZES>(device);
    std::copy_n(sizes.begin(), std::min<std::size_t>(sizes.size(), 3),
                info.max_group_sizes.begin());

    cl_bool unified = CL_FALSE;  // Deprecated since 2.0, so a driver may not answer.
    device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
    info.shares_host_memory = unified != CL_FALSE;
    info.uuid = uuid_of(device);
    info.pci_address = pci_address_of(device);
    info.host = host_name();
    return info;
}

void require_usable(const cl::Device& device, const DeviceInfo& info) {
    if (query<CL_DEVICE_AVAILABLE>(device) == CL_FALSE) throw Error("it is not available");
    if (query<CL_DEVICE_COMPILER_AVAILABLE>(device) == CL_FALSE) throw Error("it has no compiler");
    if (query<CL_DEVICE_ENDIAN_LITTLE>(device) == CL_FALSE) throw Error("it is big-endian");
    if (info.version.starts_with("OpenCL 1.0") || info.version.starts_with("OpenCL 1.1")) {
        throw Error(fmt::format("it has {}, and yoke needs 1.2", info.version));
    }
}

using Sources = std::vector<std::shared_ptr<const OpenclSource>>;

void add_platform(const cl::Platform& platform, Sources& usable, std::vector<Skipped>& skipped) {
    const std::string name(trim(platform.getInfo<CL_PLATFORM_NAME>()));
    std::vector<cl::Device> devices;
    const cl_int code = platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (code != CL_SUCCESS && code != CL_DEVICE_NOT_FOUND) {
        skipped.push_back({name, fmt::format("listing its devices failed with {}{}",
                                             error_name(code), why_no_devices(name))});
    } else if (devices.empty()) {
        skipped.push_back({name, "it has no devices" + why_no_devices(name)});
    }
    for (const cl::Device& device : devices) {
        try {
            usable.push_back(std::make_shared<OpenclSource>(platform, device));
        } catch (const Error& error) {
            const std::string device_name(trim(device.getInfo<CL_DEVICE_NAME>()));
            skipped.push_back({fmt::format("{}: {}", name, device_name), error.what()});
        }
    }
}

bool is_same_hardware(const DeviceInfo& a, const DeviceInfo& b) {
    if (is_simulator(a) || is_simulator(b)) return false;
    return (a.kind == DeviceKind::cpu && b.kind == DeviceKind::cpu) ||
           (!a.uuid.empty() && a.uuid == b.uuid) ||
           (!a.pci_address.empty() && a.pci_address == b.pci_address);
}

/// For each device that a better one of another platform makes needless, that one.
std::map<const OpenclSource*, const OpenclSource*> find_duplicates(Sources sources) {
    std::ranges::stable_sort(sources, std::greater(),
                             [](const auto& source) { return driver_rank(source->info()); });
    std::map<const OpenclSource*, const OpenclSource*> duplicates;
    std::vector<const OpenclSource*> kept;
    for (const auto& source : sources) {
        const auto better = std::ranges::find_if(kept, [&](const OpenclSource* other) {
            return other->platform()() != source->platform()() &&
                   is_same_hardware(other->info(), source->info());
        });
        if (better == kept.end()) {
            kept.push_back(source.get());
        } else {
            duplicates[source.get()] = *better;
        }
    }
    return duplicates;
}

}  // namespace

Discovery enumerate() {
    Discovery found;
    std::vector<cl::Platform> platforms;
    const cl_int code = cl::Platform::get(&platforms);
    if (code != CL_SUCCESS && code != CL_PLATFORM_NOT_FOUND_KHR) {
        found.skipped.push_back({"OpenCL", "listing platforms failed with " + error_name(code)});
    }
    // yoke's own stands for the others, so it serves only where it is all that a program is shown.
    if (platforms.size() > 1) {
        std::erase_if(platforms, [](const cl::Platform& platform) {
            return platform.getInfo<CL_PLATFORM_NAME>() == own_platform_name;
        });
    }
    Sources usable;
    for (const cl::Platform& platform : platforms) add_platform(platform, usable, found.skipped);

    const auto duplicates = find_duplicates(usable);
    for (const auto& source : usable) {
        const auto better = duplicates.find(source.get());
        if (better == duplicates.end()) {
            found.devices.push_back(source);
            continue;
        }
        const DeviceInfo& info = source->info();
        found.duplicates.push_back(source);
        found.skipped.push_back(
            {fmt::format("{}: {}", info.platform, info.name),
             fmt::format("{} offers the same hardware; to use this one, select '{}'",
                         better->second->info().platform, info.platform)});
    }
    if (usable.empty()) {
        for (Skipped& fault : diagnose_icd_files(!platforms.empty()))
            found.skipped.push_back(std::move(fault));
    }
    return found;
}

const Discovery& discover() {
    // PoCL's first enumeration is not thread-safe, which a static's initialiser is. It is never
    // destroyed, since a driver may be gone by the time that statics are.
    static const auto* const found = new Discovery(enumerate());
    return *found;
}

OpenclSource::OpenclSource(cl::Platform platform, cl::Device device)
    : platform_(std::move(platform)),
      device_(std::move(device)),
      info_(describe(platform_, device_)) {
    require_usable(device_, info_);
}

std::shared_ptr<Backend> OpenclSource::open() const {
    require_compiler(info_.name);
    return std::make_shared<OpenclBackend>(device_, info_);
}

std::vector<DeviceProperty> OpenclSource::properties() const {
    std::vector<DeviceProperty> all;
    const auto add = [&](cl_device_info first, cl_device_info last) {
        for (cl_device_info name = first; name <= last; ++name) {
            std::size_t size = 0;
            if (clGetDeviceInfo(device_(), name, 0, nullptr, &size) != CL_SUCCESS) continue;
            std::string bytes(size, '\0');
            if (clGetDeviceInfo(device_(), name, size, bytes.data(), nullptr) == CL_SUCCESS)
                all.push_back({name, std::move(bytes)});
        }
    };
    add(CL_DEVICE_TYPE, CL_DEVICE_PRINTF_BUFFER_SIZE);
    const std::string extensions = device_.getInfo<CL_DEVICE_EXTENSIONS>();
    for (const auto& [extension, first, last] : vendor_queries) {
        if (extensions.find(extension) != std::string::npos) add(first, last);
    }
    return all;
}

std::vector<std::shared_ptr<const DeviceSource>> OpenclSource::partition(
    const std::vector<std::size_t>& compute_units) const {
    const std::lock_guard lock(mutex_);
    if (const auto known = partitions_.find(compute_units); known != partitions_.end()) {
        return known->second;
    }
    const auto ways = device_.getInfo<CL_DEVICE_PARTITION_PROPERTIES>();
    if (std::ranges::count(ways, CL_DEVICE_PARTITION_BY_COUNTS) == 0) {
        throw ArgumentError(
            fmt::format("the driver of {} ({}) cannot cut it into parts; use it whole, or name "
                        "another platform",
                        info_.name, info_.platform));
    }
    std::vector<cl_device_partition_property> request{CL_DEVICE_PARTITION_BY_COUNTS};
    request.insert(request.end(), compute_units.begin(), compute_units.end());
    request.insert(request.end(), {CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0});
    std::vector<cl::Device> devices;
    check(cl::Device(device_).createSubDevices(request.data(), &devices), "making sub-devices",
          info_.name);

    std::vector<std::shared_ptr<const DeviceSource>> parts;
    for (const cl::Device& device : devices) {
        auto part = std::make_shared<OpenclSource>(platform_, device);
        part->info_.name = devices.size() == 1 ? fmt::format("{} [{} of {} cores]", info_.name,
                                                             compute_units[0], info_.compute_units)
                                               : fmt::format("{} [{}/{}]", info_.name,
                                                             parts.size() + 1, devices.size());
        parts.push_back(std::move(part));
    }
    return partitions_[compute_units] = parts;
}

}  // namespace yoke::detail::opencl
