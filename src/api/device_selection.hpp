#pragma once

#include <yoke/device.hpp>
#include <yoke/options.hpp>

namespace yoke::detail {

/// The machine's devices that complete options select. Throws Error, with what was skipped and
/// why, if there are none.
[[nodiscard]] Devices selected_devices(const Options& options);

}  // namespace yoke::detail
