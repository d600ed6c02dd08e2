#pragma once

#include "prepare/memory_fit.hpp"

namespace yoke::detail {

/// How far a launch is checked.
enum class Scrutiny : std::uint8_t {
    range,     ///< Only its grid and its devices, so it must not be run.
    usual,     ///< It is analysed only if a check needs that.
    analysed,  ///< It is analysed in any case, unless its range is empty.
};

/// Completes a launch that has its arguments. No lock is needed, and no device is asked anything
/// that changes. Throws ArgumentError.
void prepare(const DeviceTable& table, const std::vector<bool>& chosen, Scrutiny scrutiny,
             const InPlaceTest& in_place, PreparedLaunch& launch);

/// Sets the capacities of the launch's devices by its analysis, and leaves out those that have
/// none. Throws ArgumentError if that is all of them.
void fit_devices(const DeviceTable& table, const InPlaceTest& in_place, PreparedLaunch& launch);

/// The launch, analysed, on the first of some devices that can run it; or null.
[[nodiscard]] std::shared_ptr<PreparedLaunch> confine(const DeviceTable& table,
                                                      const PreparedLaunch& launch,
                                                      std::span<const std::size_t> devices,
                                                      const InPlaceTest& in_place);

}  // namespace yoke::detail
