#pragma once

// What can be decided of a launch in a few comparisons: whether it simply goes where the last like
// it did, whether it is worth analysing, and whether it is timed. The scheduler's lock must be
// held.

#include <optional>
#include <span>

#include "issue/kernel_speeds.hpp"
#include "memory/buffer_manager.hpp"

namespace yoke::detail {

/// The device for a launch that is not worth planning, if its data is about where that needs it.
[[nodiscard]] std::optional<std::size_t> usual_device(const DeviceTable& table,
                                                      const PreparedLaunch& launch,
                                                      KernelSpeeds::Found speeds);

/// What an analysis could do for a launch that runs whole on one device.
enum class AnalysisValue : std::uint8_t {
    none,
    some,      ///< It may save about what it costs: a small transfer, or a wait for other work.
    transfer,  ///< It may save a transfer that costs more.
    required,  ///< Without one, the launch would meet a view, lost bytes or a plain vector.
};

/// `seconds` is the launch's forecast.
[[nodiscard]] AnalysisValue value_of_analysis(const BufferManager& buffers,
                                              const PreparedLaunch& launch,
                                              std::span<const ArrayPtr> arrays, std::size_t device,
                                              std::optional<double> seconds);

/// Notes that an array has cost an analysis, or a transfer of a part that takes about as long. That
/// counts towards moving it whole one day.
void charge_for_analysis(ArrayState& array);

/// Whether so much must move for the launch that chunks, or another device, may do better.
[[nodiscard]] bool moves_much(const BufferManager& buffers, const PreparedLaunch& launch,
                              const SplitAnalysis& split, std::span<const ArrayPtr> arrays,
                              std::size_t device);

/// Whether a launch has enough items to keep all of the device busy.
[[nodiscard]] bool fills(const Traits& traits, const PreparedLaunch& launch);

/// How a launch that runs whole is followed, unless it is due to be timed.
[[nodiscard]] Tracking tracking_for(const DriverTraits& driver, const PreparedLaunch& launch,
                                    const Workload& workload, std::optional<double> seconds);

/// Beyond this, timing a launch costs little beside running it.
inline constexpr double max_short_seconds = 250e-6;

}  // namespace yoke::detail
