#pragma once

#include <vector>

#include <yoke/device.hpp>
#include <yoke/report.hpp>

namespace yoke::detail {

/// Puts figures, by device, to a report's words. It names the devices, works out their shares, and
/// adds their failures to the reason.
[[nodiscard]] Report with_figures(Report words, const Devices& devices,
                                  std::vector<DeviceReport> figures);

}  // namespace yoke::detail
