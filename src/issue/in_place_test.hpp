#pragma once

#include "issue/scheduler.hpp"
#include "memory/buffer_manager.hpp"
#include "prepare/memory_fit.hpp"

namespace yoke::detail {

/// For preparing a launch on these arrays, without the scheduler's lock. It takes that to answer,
/// and refers to its arguments.
[[nodiscard]] inline InPlaceTest in_place_test(Scheduler& scheduler, const BufferManager& buffers,
                                               const LaunchArguments& launch,
                                               const ArrayList& arrays) {
    return [&](std::size_t use, std::size_t device) {
        const auto guard = scheduler.lock();
        return buffers.works_in_place(*arrays[use], device, launch.kernel->requirements.alignment);
    };
}

}  // namespace yoke::detail
