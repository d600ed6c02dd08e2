#include "runtime/reporting.hpp"

#include <string>

#include <fmt/core.h>

namespace yoke::detail {

Report with_figures(Report words, const Devices& devices, std::vector<DeviceReport> figures) {
    double items = 0;
    for (const DeviceReport& device : figures) items += static_cast<double>(device.items);
    for (std::size_t d = 0; d < figures.size(); ++d) {
        figures[d].name = devices[d].name();
        figures[d].share = items > 0 ? static_cast<double>(figures[d].items) / items : 0;
    }
    const auto add = [&](const std::string& clause) {
        words.reason += (words.reason.empty() ? "" : "; ") + clause;
    };
    for (const DeviceReport& device : figures) {
        if (device.failure.empty()) continue;
        add(fmt::format("{} failed{} ({})", device.name, device.retired ? " and is retired" : "",
                        device.failure));
    }
    for (const DeviceReport& device : figures) {
        if (device.redone > 0)
            add(fmt::format("{} items were redone on {}", device.redone, device.name));
    }
    words.devices = std::move(figures);
    return words;
}

}  // namespace yoke::detail
