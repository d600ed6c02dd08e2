#pragma once

#include <exception>
#include <span>

#include "issue/launch_job.hpp"

namespace yoke::detail {

/// Some ids of a launch, to be run on one device.
struct PieceRequest {
    const JobPtr& job;                 ///< A LaunchJob, which is given the tasks.
    std::span<const ArrayPtr> arrays;  ///< By use.
    const SplitAnalysis* split;        ///< With none, each array counts as touched all over.
    std::size_t device;
    Piece ids;
    /// Why the device takes no more of this launch. Waits may set it, so it must outlast them.
    std::exception_ptr& failure;

    bool is_whole = false;     ///< It is the launch's only piece.
    std::size_t sharers = 1;   ///< The devices that have pieces.
    bool is_streamed = false;  ///< Its data leaves the device once it has run.
    Tracking tracking = Tracking::times;
    double seconds = 0;  ///< As forecast, if it is not timed.

    [[nodiscard]] const PreparedLaunch& launch() const { return launch_of(*job); }
    /// Only a streamed piece has packed buffers.
    [[nodiscard]] Capacity capacity() const {
        Capacity own = launch().devices->capacity(device);
        if (!is_streamed) own.packed_uses = 0;
        return own;
    }
};

}  // namespace yoke::detail
