#include <yoke/report.hpp>

#include <algorithm>
#include <ostream>

#include <fmt/core.h>

#include "support/text.hpp"

namespace yoke {
namespace {

std::string format_seconds(double seconds) {
    if (seconds < 1e-3) return fmt::format("{:.0f} us", seconds * 1e6);
    return seconds < 1 ? fmt::format("{:.1f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

std::string format_transfer(std::uint64_t bytes, double seconds) {
    if (bytes == 0) return "-";
    return fmt::format("{} in {}", detail::format_bytes(bytes), format_seconds(seconds));
}

std::string_view memory_mode(const DeviceReport& device) {
    if (device.items == 0) return "-";
    return device.in_place ? "in place" : "own copy";
}

}  // namespace

std::string to_string(const Report& report) {
    std::size_t width = std::string_view("device").size();
    for (const DeviceReport& device : report.devices) width = std::max(width, device.name.size());
    constexpr std::string_view row = "  {:<{}}  {:>6}  {:>12}  {:>9}  {:>21}  {:>21}  {}\n";

    std::string text = report.kernel.empty() ? "" : report.kernel + ": ";
    if (!report.reason.empty()) text += report.reason + "\n";
    text += fmt::format(row, "device", width, "share", "items", "kernel", "uploaded", "downloaded",
                        "memory");
    for (const DeviceReport& device : report.devices) {
        text += fmt::format(
            row, device.name, width, fmt::format("{:.1f}%", 100 * device.share), device.items,
            device.items > 0 ? format_seconds(device.kernel_seconds) : "-",
            format_transfer(device.uploaded, device.upload_seconds),
            format_transfer(device.downloaded, device.download_seconds), memory_mode(device));
    }
    for (const ArgumentReport& argument : report.arguments) {
        text += fmt::format("  {}{}: {}\n", argument.name, argument.inferred ? " (inferred)" : "",
                            argument.footprint);
    }
    return text;
}

std::ostream& operator<<(std::ostream& out, const Report& report) {
    return out << to_string(report);
}

}  // namespace yoke
