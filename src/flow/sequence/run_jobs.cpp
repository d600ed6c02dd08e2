#include "flow/sequence/run_jobs.hpp"

#include <utility>

#include <fmt/core.h>

namespace yoke::detail {

RunJobs::RunJobs(Core& core) : core_(&core), job_(std::make_shared<CompositeJob>()) {}

JobPtr RunJobs::launch(const BoundLaunch& step, std::uint64_t weight) {
    JobPtr job = launch_kernel(*core_, step);
    absorb(job, weight);
    launches_ += weight;
    job_->last_launch = job;
    return job;
}

JobPtr RunJobs::launch_folded(const BoundLaunch& step, std::uint64_t launches) {
    JobPtr job = launch(step, launches);
    folded_ += launches;
    return job;
}

void RunJobs::absorb(const JobPtr& job, std::uint64_t weight) {
    const auto guard = core_->scheduler.lock();
    job_->absorb(job, core_->devices.size(), weight);
}

void RunJobs::explain(std::string_view why) {
    if (why_.empty()) why_ = why;
}

/// The start of the run's reason, which that of its last launch ends.
std::string RunJobs::reason() const {
    if (launches_ == 0) return "nothing was launched";
    if (launches_ == 1) return {};
    std::string reason;
    if (folded_ == 0) {
        reason.append("not folded, because ").append(why_);
    } else if (folded_ == launches_) {
        reason = fmt::format("all {} launches were folded", launches_);
    } else {
        reason = fmt::format("{} of {} launches were folded, and no more because {}", folded_,
                             launches_, why_);
    }
    return reason.append("; the last launch: ");
}

JobPtr RunJobs::close(Report words) && {
    words.reason = reason();
    job_->words = std::move(words);
    return std::move(job_);
}

}  // namespace yoke::detail
