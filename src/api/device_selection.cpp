#include "api/device_selection.hpp"

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

/// A line for each, which says why.
std::string describe_skipped() {
    std::string lines;
    for (const auto& [name, reason] : Devices::skipped())
        lines += fmt::format("\nSkipped {}: {}", name, reason);
    return lines;
}

}  // namespace

Devices selected_devices(const Options& options) {
    Devices all = Devices::all();
    if (all.empty()) throw Error("no OpenCL device was found" + describe_skipped());
    try {
        return options.devices ? all.select(*options.devices) : all;
    } catch (const ArgumentError& error) {
        throw ArgumentError(error.what() + describe_skipped());
    }
}

}  // namespace yoke::detail
