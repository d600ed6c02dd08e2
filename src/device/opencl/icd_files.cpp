#include "device/opencl/icd_files.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include <fmt/core.h>

#include "support/text.hpp"

namespace yoke::detail::opencl {
namespace {

std::string variable_or(const char* name, const std::string& otherwise) {
    const char* const value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : otherwise;
}

std::string usual_vendors_folder() {
    return variable_or("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
}

std::string vendors_setting() {
    return variable_or("OCL_ICD_VENDORS", usual_vendors_folder());
}

Registration read_icd_file(const std::filesystem::path& file) {
    std::string line;
    std::getline(std::ifstream(file), line);
    return {file.string(), std::string(trim(line))};
}

void add_libraries_in(const char* variable, std::vector<Registration>& found) {
    std::istringstream libraries(variable_or(variable, ""));
    for (std::string library; std::getline(libraries, library, ':');)
        found.push_back({variable, library});
}

/// `vendors` is a folder or, for ocl-icd, also one file or a library.
std::vector<Registration> find_registrations(const std::filesystem::path& vendors,
                                             const std::filesystem::path& usual_folder) {
    std::vector<Registration> found;
    std::error_code error;
    if (std::filesystem::is_directory(vendors, error)) {
        for (const auto& entry : std::filesystem::directory_iterator(vendors, error)) {
            if (entry.path().extension() == ".icd") found.push_back(read_icd_file(entry.path()));
        }
        std::ranges::sort(found, {}, &Registration::source);
    } else if (vendors.extension() == ".icd") {
        const std::filesystem::path usual = usual_folder / vendors;
        found.push_back(read_icd_file(std::filesystem::exists(usual, error) ? usual : vendors));
    } else if (vendors.filename().string().find(".so") != std::string::npos) {
        found.push_back({"OCL_ICD_VENDORS", vendors.string()});
    }
    add_libraries_in("OCL_ICD_FILENAMES", found);
    return found;
}

/// Empty if it is a driver. It stays loaded, since drivers are not made to be unloaded.
std::string fault_of_library(const std::string& library) {
    if (library.empty()) return "it cannot be read, or names no library";
    void* const handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle == nullptr) return fmt::format("its library cannot be loaded: {}", dlerror());
    if (dlsym(handle, "clGetExtensionFunctionAddress") != nullptr) return {};
    return fmt::format("{} is not an OpenCL driver", library);
}

}  // namespace

std::vector<Registration> registered_drivers() {
    std::vector<Registration> found;
    add_libraries_in(drivers_variable, found);
    if (found.empty()) found = find_registrations(vendors_setting(), usual_vendors_folder());
    std::erase_if(found, [](const Registration& each) {
        return std::filesystem::path(each.library)
            .filename()
            .string()
            .starts_with("libyoke_platform");
    });
    return found;
}

std::vector<Skipped> diagnose_icd_files(bool has_platforms) {
    const std::string vendors = vendors_setting();
    const std::vector<Registration> registrations = registered_drivers();
    std::vector<Skipped> faults;
    for (const auto& [source, library] : registrations) {
        std::string fault = fault_of_library(library);
        if (fault.empty() && !has_platforms) {
            fault = fmt::format(
                "{} loads, but gives no platform; check that its hardware is there, and that this "
                "user may open it",
                library);
        }
        if (!fault.empty()) faults.push_back({source, std::move(fault)});
    }
    if (registrations.empty() && !has_platforms) {
        faults.push_back(
            {vendors == usual_vendors_folder() ? vendors : vendors + " (OCL_ICD_VENDORS)",
             "there is no .icd file. Install your GPU's OpenCL driver, or PoCL to run "
             "on the CPU (on Debian and Ubuntu: apt install pocl-opencl-icd)"});
    }
    return faults;
}

}  // namespace yoke::detail::opencl
