#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/backend.hpp"

namespace yoke::detail {

/// A device that cannot be opened keeps its place, with a backend that refuses all work. Throws
/// DeviceError if none can.
[[nodiscard]] std::vector<std::shared_ptr<Backend>> open_all(const Devices& devices);

/// Empty if it is open.
[[nodiscard]] std::string why_closed(const Backend& backend);

}  // namespace yoke::detail
