#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include <yoke/device.hpp>
#include <yoke/kernel.hpp>
#include <yoke/runtime.hpp>

#include "harness/race.hpp"

namespace yoke::bench {

/// The floats in a small round trip: 4 KiB.
inline constexpr std::size_t trip_size = 1024;

/// Copies `in` to where it keeps its input, has a device compute 2 * in + 1, and copies the result
/// from where it arrives on the host to `out`.
using Trip = std::function<void(std::span<const float> in, std::span<float> out)>;

/// The kernel of the trips below.
[[nodiscard]] Kernel trip_kernel(const Runtime& runtime);

[[nodiscard]] Trip trip_on_vectors(const Kernel& kernel);
[[nodiscard]] Trip trip_on_arrays(const Runtime& runtime, const Kernel& kernel);

/// In plain OpenCL: a write that does not block, the launch, and a read that does.
[[nodiscard]] Trip plain_trip(const Device& device);

/// Rounds of `count` trips, each with new input. Every round checks every element.
[[nodiscard]] RunRound rounds_of_trips(Trip trip, std::size_t count);

}  // namespace yoke::bench
