#include "platform/settings.hpp"

#include <cstdlib>
#include <string>

#include "platform/error.hpp"
#include "support/text.hpp"

namespace yoke::detail::platform {
namespace {

std::string variable(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

Settings read_settings() {
    Settings read;
    if (const std::string memory = variable("YOKE_MEMORY"); !memory.empty()) {
        read.memory = parse_bytes(memory);
        require(read.memory > 0U, CL_DEVICE_NOT_AVAILABLE,
                "YOKE_MEMORY is '{}', but must be a number of bytes, such as 512M or 2G", memory);
    }
    const std::string type = lower_case(trim(variable("YOKE_TYPE")));
    require(type.empty() || type == "gpu" || type == "cpu", CL_DEVICE_NOT_AVAILABLE,
            "YOKE_TYPE is '{}', but must be gpu or cpu", type);
    read.is_cpu = type == "cpu";
    if (const std::string report = variable("YOKE_REPORT"); !report.empty())
        read.report = std::filesystem::absolute(report);
    return read;
}

}  // namespace

const Settings& settings() {
    static const auto* const only = new Settings(read_settings());
    return *only;
}

}  // namespace yoke::detail::platform
