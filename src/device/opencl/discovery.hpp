#pragma once

#include <memory>
#include <vector>

#include "device/backend.hpp"

namespace yoke::detail::opencl {

struct Discovery {
    std::vector<std::shared_ptr<const DeviceSource>> devices;
    /// Other platforms' devices for the same hardware. They are among the skipped too.
    std::vector<std::shared_ptr<const DeviceSource>> duplicates;
    std::vector<Skipped> skipped;
};

/// Asks the loader afresh. Where there is no device, `skipped` always says why.
[[nodiscard]] Discovery enumerate();

/// The machine's OpenCL devices, found once for the process.
[[nodiscard]] const Discovery& discover();

}  // namespace yoke::detail::opencl
