#pragma once

#include <memory>
#include <vector>

#include "device/backend.hpp"

namespace yoke::detail::opencl {

struct Discovery {
    std::vector<std::shared_ptr<const DeviceSource>> devices;
    std::vector<Skipped> skipped;
};

/// The machine's OpenCL devices, found once for the process.
[[nodiscard]] const Discovery& discover();

}  // namespace yoke::detail::opencl
