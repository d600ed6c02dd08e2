#pragma once

#include <string>
#include <string_view>

#include "exec/job.hpp"
#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// The job of a launch. It keeps what a report is made from, and no array.
struct LaunchJob final : Job {
    explicit LaunchJob(PreparedLaunchPtr prepared) : launch(std::move(prepared)) {}

    [[nodiscard]] Report describe() const override;
    [[nodiscard]] std::uint64_t items() const override { return launch->items(); }

    /// Until the job is issued, a like launch with other devices may take its place.
    PreparedLaunchPtr launch;
    std::string_view plan_reason;  ///< Why its shares are as they are, where there was a choice.
    std::string_view placement;    ///< Why it has one eligible device, if that was chosen for it.
    std::vector<std::string> streamed_through;  ///< The names of devices.
};

/// The launch of a job that is known to be a LaunchJob.
[[nodiscard]] inline const PreparedLaunch& launch_of(const Job& job) {
    return *static_cast<const LaunchJob&>(job).launch;
}

}  // namespace yoke::detail
