#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "flow/sequence/recording.hpp"
#include "runtime/launching.hpp"

namespace yoke::detail {

/// Launches the steps of one run, and keeps the job that stands for them all.
class RunJobs {
public:
    explicit RunJobs(Core& core);

    /// Throws ArgumentError, with the step not run.
    JobPtr launch(const BoundLaunch& step) { return launch(step, 1); }

    /// The same, for a step that does the work of `launches`.
    JobPtr launch_folded(const BoundLaunch& step, std::uint64_t launches);

    /// Takes in work that is no launch.
    void absorb(const JobPtr& job) { absorb(job, 1); }

    /// Says why launches are not folded. The first reason is kept, and must outlive this.
    void explain(std::string_view why);

    /// Gives the run's job, with these words and a reason that tells what was folded.
    [[nodiscard]] JobPtr close(Report words) &&;

private:
    JobPtr launch(const BoundLaunch& step, std::uint64_t weight);
    void absorb(const JobPtr& job, std::uint64_t weight);
    [[nodiscard]] std::string reason() const;

    Core* core_;
    std::shared_ptr<CompositeJob> job_;
    std::uint64_t launches_ = 0;  ///< As the caller counts them.
    std::uint64_t folded_ = 0;    ///< Of those.
    std::string_view why_;
};

}  // namespace yoke::detail
