#include "platform/device.hpp"

#include <span>

#include "device/opencl/icd_files.hpp"
#include "platform/answer.hpp"
#include "platform/device_description.hpp"
#include "platform/entry.hpp"

namespace yoke::detail::platform {
namespace {

class PlatformObject final : public ObjectOf<PlatformObject, cl_platform_id, Kind::platform> {
public:
    PlatformObject() : ObjectOf(nullptr) {}
};

class DeviceObject final : public ObjectOf<DeviceObject, cl_device_id, Kind::device> {
public:
    DeviceObject() : ObjectOf(nullptr) {}
};

template <class Pointer>
void give_only(Pointer only, cl_uint room, Pointer* list, cl_uint* count) {
    if (list != nullptr && room > 0) *list = only;
    if (count != nullptr) *count = 1;
}

void require_room(cl_uint room, const void* list, const cl_uint* count) {
    require(list == nullptr ? count != nullptr : room > 0, CL_INVALID_VALUE,
            "there is no room for an answer");
}

void get_platform_ids(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    require_room(room, static_cast<void*>(platforms), count);
    give_only(the_platform(), room, platforms, count);
}

void get_platform_info(cl_platform_id platform, cl_platform_info name, std::size_t room,
                       void* value, std::size_t* size) {
    require_platform(platform);
    const Answer answer(room, value, size);
    switch (name) {
        case CL_PLATFORM_PROFILE:
            return answer.text("FULL_PROFILE");
        case CL_PLATFORM_VERSION:
            return answer.text(version_text());
        case CL_PLATFORM_NAME:
        case CL_PLATFORM_VENDOR:
            return answer.text(std::string(opencl::own_platform_name));
        case CL_PLATFORM_EXTENSIONS:
            return answer.text("cl_khr_icd");
        case CL_PLATFORM_ICD_SUFFIX_KHR:
            return answer.text("YOKE");
        default:
            refuse_query(name);
    }
}

/// A loader calls it as it starts, so it opens no driver.
void get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                    cl_device_id* devices, cl_uint* count) {
    require_platform(platform);
    const bool is_wanted = has_type(type);
    require_room(room, static_cast<void*>(devices), count);
    if (count != nullptr) *count = 0;
    require(is_wanted, CL_DEVICE_NOT_FOUND, "");
    require(!opencl::registered_drivers().empty(), CL_DEVICE_NOT_FOUND,
            "no other OpenCL driver is installed. Install your GPU's, or PoCL to run on the CPU");
    give_only(the_device(), room, devices, count);
}

/// Whether it is of a later version or of a vendor. Programs try those to see what a device is.
bool is_optional_query(cl_device_info name) {
    return name >> 8 == 0x10 || name >> 8 == 0x20 || (name >= 0x4000 && name < 0x4300);
}

void get_device_info(cl_device_id device, cl_device_info name, std::size_t room, void* value,
                     std::size_t* size) {
    require_device(device);
    const Answer answer(room, value, size);
    if (name == CL_DEVICE_PLATFORM) return answer.as<cl_platform_id>(the_platform());
    if (name == CL_DEVICE_PARENT_DEVICE) return answer.as<cl_device_id>(nullptr);
    if (name == CL_DEVICE_TYPE) return answer.as<cl_device_type>(device_type());
    const std::string* const bytes = DeviceDescription::get().find(name);
    require(bytes != nullptr || !is_optional_query(name), CL_INVALID_VALUE, "");
    if (bytes == nullptr) refuse_query(name);
    answer.bytes(bytes->data(), bytes->size());
}

void create_sub_devices(cl_device_id device, const cl_device_partition_property* /*properties*/,
                        cl_uint /*room*/, cl_device_id* /*devices*/, cl_uint* /*count*/) {
    require_device(device);
    fail(CL_INVALID_VALUE, "the device has no partitions; choose real devices with YOKE_DEVICES");
}

void unload_compiler() {}

}  // namespace

cl_platform_id the_platform() {
    static auto* const only = std::make_shared<PlatformObject>()->publish();
    return only;
}

cl_device_id the_device() {
    static auto* const only = std::make_shared<DeviceObject>()->publish();
    return only;
}

void require_platform(cl_platform_id platform) {
    if (platform != nullptr) (void)PlatformObject::from(platform);
}

void require_device(cl_device_id device) {
    (void)DeviceObject::from(device);
}

void require_devices(cl_uint count, const cl_device_id* devices) {
    require((count == 0) == (devices == nullptr), CL_INVALID_VALUE,
            "the list of devices is {}null, but their number is {}",
            devices == nullptr ? "" : "not ", count);
    for (cl_device_id device : std::span(devices, count)) require_device(device);
}

bool has_type(cl_device_type type) {
    constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                     CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                     CL_DEVICE_TYPE_CUSTOM;
    require((type & known) != 0, CL_INVALID_DEVICE_TYPE, "{:#x} is no type of device", type);
    return (type & (CL_DEVICE_TYPE_DEFAULT | device_type())) != 0;
}

void add_device_entries(cl_icd_dispatch& table) {
    YOKE_ENTRY(table, clGetPlatformIDs, get_platform_ids);
    YOKE_ENTRY(table, clGetPlatformInfo, get_platform_info);
    YOKE_ENTRY(table, clGetDeviceIDs, get_device_ids);
    YOKE_ENTRY(table, clGetDeviceInfo, get_device_info);
    YOKE_ENTRY(table, clCreateSubDevices, create_sub_devices);
    YOKE_ENTRY(table, clRetainDevice, require_device);
    YOKE_ENTRY(table, clReleaseDevice, require_device);
    YOKE_ENTRY(table, clUnloadCompiler, unload_compiler);
    YOKE_ENTRY(table, clUnloadPlatformCompiler, require_platform);
}

}  // namespace yoke::detail::platform
