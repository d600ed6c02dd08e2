#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>

#include "device/backend.hpp"
#include "device/opencl/api.hpp"

namespace yoke::detail::opencl {

/// Times one device's commands. The device's own clock is better, since it leaves out waits and a
/// compilation at launch. But some are dead, and then the host's stands in. Any thread may use it.
class ProfilingClock {
public:
    using Time = std::chrono::steady_clock::time_point;

    /// What the host knows of one command.
    struct HostTimes {
        Time submitted{};
        std::shared_ptr<std::atomic<Time>> ended{};  ///< Null unless a callback is to set it.
    };

    explicit ProfilingClock(const cl::Device& device);

    /// Call it once the command is enqueued.
    [[nodiscard]] HostTimes follow(cl::Event& event, Time submitted) const;

    /// For a command that has ended. `queue_free` is when the one before it in its queue did, and
    /// is moved on.
    [[nodiscard]] Timing read(const cl::Event& event, const HostTimes& host, Time& queue_free);

private:
    [[nodiscard]] bool is_trusted() const;

    std::atomic<int> good_readings_ = 0;
    std::atomic<bool> is_suspect_;
    std::atomic<cl_ulong> last_start_ = 0;
};

}  // namespace yoke::detail::opencl
