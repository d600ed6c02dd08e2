#pragma once

#include <cstddef>

#include <yoke/device.hpp>

namespace yoke::bench {

/// Simulated devices of so many other ranks. Each command is encoded as for sending, and
/// has then ended, with the time that it would take at these rates. Nothing is computed or sent.
/// The `model` lends its limits, and builds each source once so that kernels have signatures.
[[nodiscard]] Devices simulated_nodes(const Device& model, std::size_t count,
                                      double items_per_second, double bytes_per_second);

}  // namespace yoke::bench
