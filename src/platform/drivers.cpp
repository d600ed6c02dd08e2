#include "platform/drivers.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>

#include "device/opencl/icd_files.hpp"
#include "platform/object.hpp"

namespace yoke::detail::platform {
namespace {

/// In two entries of its table, a driver with version 2 of cl_khr_icd says that it has no others.
constexpr std::uintptr_t version_2_tag =
    sizeof(void*) == 8 ? static_cast<std::uintptr_t>(0x4F50454E434C3331) : 0x434C3331;

using Entries = void* const*;

Entries entries_of(const void* object) {
    return *static_cast<const Entries*>(object);
}

bool is_version_2(Entries entries) {
    return reinterpret_cast<std::uintptr_t>(entries[0]) == version_2_tag;
}

/// Such a driver gives its functions by name.
struct NamedFunctions {
    cl_platform_id platform = nullptr;
    void*(CL_API_CALL* find)(cl_platform_id, const char*) = nullptr;
    std::array<std::atomic<void*>, sizeof(cl_icd_dispatch) / sizeof(void*)> known{};
};

struct Drivers {
    std::vector<cl_platform_id> platforms;
    std::map<Entries, NamedFunctions> by_name;
};

/// One that cannot be used is passed over. If that leaves no device, the error says why.
void open_driver(const std::string& library, Drivers& drivers) {
    void* const handle =
        library.empty() ? nullptr : dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle == nullptr) return;
    const auto find = reinterpret_cast<void*(CL_API_CALL*)(const char*)>(
        dlsym(handle, "clGetExtensionFunctionAddress"));
    const auto list = reinterpret_cast<decltype(&clIcdGetPlatformIDsKHR)>(
        find != nullptr ? find("clIcdGetPlatformIDsKHR") : nullptr);
    cl_uint count = 0;
    if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS || count == 0) return;
    std::vector<cl_platform_id> platforms(count);
    if (list(count, platforms.data(), nullptr) != CL_SUCCESS) return;
    for (cl_platform_id platform : platforms) {
        if (std::ranges::count(drivers.platforms, platform) > 0 ||
            Object::find(platform) != nullptr)
            continue;
        if (is_version_2(entries_of(platform))) {
            NamedFunctions& functions = drivers.by_name[entries_of(platform)];
            functions.platform = platform;
            functions.find = reinterpret_cast<decltype(functions.find)>(
                find("clIcdGetFunctionAddressForPlatformKHR"));
            if (functions.find == nullptr) continue;
        }
        drivers.platforms.push_back(platform);
    }
}

/// They are never closed, since drivers are not made to be.
Drivers& open_drivers() {
    static auto* const only = [] {
        auto drivers = std::make_unique<Drivers>();
        for (const opencl::Registration& driver : opencl::registered_drivers())
            open_driver(driver.library, *drivers);
        return drivers.release();
    }();
    return *only;
}

}  // namespace

const std::vector<cl_platform_id>& real_platforms() {
    return open_drivers().platforms;
}

void* driver_function(const void* object, std::size_t offset, const char* name) {
    const Entries entries = entries_of(object);
    if (!is_version_2(entries)) return entries[offset / sizeof(void*)];
    NamedFunctions& functions = open_drivers().by_name.at(entries);
    std::atomic<void*>& known = functions.known.at(offset / sizeof(void*));
    if (known == nullptr) known = functions.find(functions.platform, name);
    return known;
}

}  // namespace yoke::detail::platform
