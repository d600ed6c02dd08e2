#pragma once

#include <cstddef>
#include <cstdint>

#include <yoke/device.hpp>

namespace yoke::bench {

/// How large the jobs are: only enough to check answers, sized for a CPU, or for a large GPU.
enum class Scale : std::uint8_t { quick, small, large };

/// Whether yoke is left to infer what kernels touch, or is told.
enum class Footprints : std::uint8_t { inferred, declared };

/// The devices that a benchmark runs on, and the roles that they have.
struct Machine {
    Devices devices;
    std::size_t lead = 0;  ///< The device in the GPU's role: the first GPU, else the first device.
    Scale scale = Scale::small;
    bool zero_copy = true;  ///< Whether CPU devices work on host memory in place.
    Footprints footprints = Footprints::inferred;
    bool halves_cpu = false;  ///< Whether detect() divided the CPU because there is no GPU.

    /// The devices of YOKE_DEVICES. Without it: all, or the two halves of the CPU if none is a GPU.
    [[nodiscard]] static Machine detect(bool quick);

    /// This machine with the devices that a Runtime takes by default.
    [[nodiscard]] Machine with_whole_cpu() const;

    /// The lead device alone, with memory of its own even if it is a CPU.
    [[nodiscard]] Machine gpu_only() const;

    [[nodiscard]] const Device& lead_device() const { return devices[lead]; }
    [[nodiscard]] bool has_gpu() const { return lead_device().info().kind == DeviceKind::gpu; }

    /// Whether a baseline runs that device on host memory, with no copies.
    [[nodiscard]] bool works_in_place(std::size_t device) const;

    /// The value for this machine's scale.
    template <class T>
    [[nodiscard]] T pick(T quick, T small, T large) const {
        if (scale == Scale::quick) return quick;
        return scale == Scale::small ? small : large;
    }
};

}  // namespace yoke::bench
