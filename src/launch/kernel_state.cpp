#include "launch/kernel_state.hpp"

#include <algorithm>
#include <utility>

#include "runtime/staging.hpp"

namespace yoke::detail {
namespace {

/// A long run of launches teaches no more than a few of them do.
constexpr std::size_t most_pending = 8;

}  // namespace

std::vector<Sample> samples_of(const Tasks& tasks, std::size_t devices) {
    std::vector<DeviceReport> figures(devices);
    std::vector<std::array<double, 2>> staging(devices);
    std::vector<std::vector<Sample::Piece>> pieces(devices);
    for (const TaskPtr& task : tasks) {
        tally(*task, figures);
        if (task->role == Task::Role::kernel && !task->failure) {
            pieces[task->device].push_back({static_cast<double>(task->amount), task->seconds});
        }
        if (task->role == Task::Role::stage_in) staging[task->device][0] += task->seconds;
        if (task->role == Task::Role::stage_out) staging[task->device][1] += task->seconds;
    }
    // A staged transfer is as slow as the slower of its halves.
    const auto threads = static_cast<double>(StagingRing::threads());
    std::vector<Sample> samples;
    samples.reserve(devices);
    for (std::size_t d = 0; d < devices; ++d) {
        const DeviceReport& did = figures[d];
        samples.push_back(
            {static_cast<double>(did.items), did.kernel_seconds, static_cast<double>(did.uploaded),
             std::max(did.upload_seconds, staging[d][0] / threads),
             static_cast<double>(did.downloaded),
             std::max(did.download_seconds, staging[d][1] / threads), std::move(pieces[d])});
    }
    return samples;
}

void Workload::expect(std::shared_ptr<const Job> job, Demand demand,
                      std::vector<double> stretches) {
    if (pending_.size() == most_pending) pending_.pop_back();
    pending_.push_back({std::move(job), std::move(demand), std::move(stretches)});
}

void Workload::learn() {
    while (!pending_.empty() && std::ranges::all_of(pending_.front().job->tasks, &Task::done)) {
        const Pending& launch = pending_.front();
        std::vector<Sample> samples = samples_of(launch.job->tasks, launch.demand.loads.size());
        for (std::size_t d = 0; d < launch.stretches.size(); ++d)
            samples[d].stretch = launch.stretches[d];
        balancer.observe(launch.demand, samples, !launch.stretches.empty());
        pending_.pop_front();
    }
}

std::shared_ptr<const Job> Workload::blocker() const {
    const std::size_t lookahead = balancer.lookahead();
    return lookahead != 0 && pending_.size() >= lookahead ? pending_.front().job : nullptr;
}

KernelState& ProgramState::kernel(std::string_view name) {
    const std::lock_guard lock(mutex_);
    return kernels_.try_emplace(std::string(name), built_, name).first->second;
}

}  // namespace yoke::detail
