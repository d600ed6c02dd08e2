#pragma once

#include <cstddef>
#include <string>

#include "prepare/launch.hpp"

namespace yoke::detail {

/// How much of a launch a device has memory for.
struct Fit {
    Capacity capacity{};
    std::string misfit{};  ///< Why it cannot run even one piece, or empty.
};

/// For a launch that has its footprints. The mutex must not be held.
[[nodiscard]] Fit fit_of(Core& core, const Launch& launch, std::size_t device);

/// Sets a launch's capacities, and leaves out the devices that have none; see leave_out().
void fit_to_memory(Core& core, Launch& launch);

/// The bytes of one of its arrays that a device's buffer must hold for some ids.
[[nodiscard]] Interval window_of(const Launch& launch, const Launch::Use& use, const Piece& piece);

}  // namespace yoke::detail
