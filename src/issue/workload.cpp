#include "issue/workload.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "memory/staging.hpp"

namespace yoke::detail {
namespace {

/// A long run of launches teaches no more than a few of them do.
constexpr std::size_t max_expected = 8;

/// The time that the host's side of some staged transfers takes.
class StagingTime {
public:
    void add(const Task& task) {
        first_start_ = std::min(first_start_, task.started);
        last_start_ = std::max(last_start_, task.started);
        seconds_ += task.seconds;
        has_one_lane_ = has_one_lane_ && (copies_ == 0 || task.lane == lane_);
        lane_ = task.lane;
        ++copies_;
    }

    /// A long run of copies shows its own pace, waits for slots included.
    [[nodiscard]] double seconds() const {
        // Each of a small ring's copies is made by all of its threads.
        const std::size_t threads = has_one_lane_ && copies_ > 1 ? 1 : StagingRing::threads();
        if (copies_ < 4 * threads) return seconds_ / static_cast<double>(threads);
        return std::chrono::duration<double>(last_start_ - first_start_).count();
    }

private:
    using Time = std::chrono::steady_clock::time_point;

    Time first_start_ = Time::max();
    Time last_start_ = Time::min();
    double seconds_ = 0;
    std::size_t copies_ = 0;
    const Lane* lane_ = nullptr;
    bool has_one_lane_ = true;
};

}  // namespace

std::vector<Sample> samples_of(const Tasks& tasks, std::size_t devices) {
    std::vector<DeviceReport> figures(devices);
    std::vector<std::array<StagingTime, 2>> staging(devices);
    std::vector<std::vector<Sample::Piece>> pieces(devices);
    for (const TaskPtr& task : tasks) {
        tally(*task, figures);
        if (task->role == Task::Role::kernel && !task->failure) {
            pieces[task->device].push_back({static_cast<double>(task->amount), task->seconds});
        }
        if (task->role == Task::Role::stage_in) staging[task->device][0].add(*task);
        if (task->role == Task::Role::stage_out) staging[task->device][1].add(*task);
    }
    // A staged transfer is as slow as the slower of its halves.
    std::vector<Sample> samples;
    samples.reserve(devices);
    for (std::size_t d = 0; d < devices; ++d) {
        const DeviceReport& did = figures[d];
        samples.push_back(
            {static_cast<double>(did.items), did.kernel_seconds, static_cast<double>(did.uploaded),
             std::max(did.upload_seconds, staging[d][0].seconds()),
             static_cast<double>(did.downloaded),
             std::max(did.download_seconds, staging[d][1].seconds()), std::move(pieces[d])});
    }
    return samples;
}

Workload Workload::for_similar_size() const {
    Workload similar(balancer.for_similar_work());
    similar.partition = partition;
    similar.residence = residence;
    similar.launches_per_arrays = launches_per_arrays;
    similar.refinement_budget = refinement_budget;
    similar.latest_ = latest_;
    similar.has_measured_ = true;
    return similar;
}

void Workload::expect(const LaunchJob& job, LaunchCost cost, std::vector<double> host_overheads) {
    if (expected_.size() == max_expected) expected_.pop_back();
    expected_.push_back(
        {job.tasks, job.launch->loop_magnitude, std::move(cost), std::move(host_overheads)});
}

void Workload::learn() {
    while (!expected_.empty() && std::ranges::all_of(expected_.front().tasks, &Task::done)) {
        const Expected launch = std::move(expected_.front());
        expected_.pop_front();
        if (std::ranges::any_of(launch.tasks, &Task::failed)) continue;
        std::vector<Sample> samples = samples_of(launch.tasks, latest_.size());
        for (std::size_t d = 0; d < launch.host_overheads.size(); ++d)
            samples[d].host_overhead = launch.host_overheads[d];
        balancer.observe(launch.cost, samples, !launch.host_overheads.empty());
        has_measured_ = true;
        earn(std::ranges::max(samples, {}, &Sample::kernel_seconds).kernel_seconds);
        const auto has_run = [](const Sample& sample) { return sample.items > 0; };
        if (std::ranges::count_if(samples, has_run) != 1) continue;
        const auto only = std::ranges::find_if(samples, has_run);
        latest_[only - samples.begin()] = {only->items, only->kernel_seconds,
                                           launch.loop_magnitude};
    }
}

const Tasks* Workload::blocker() const {
    const std::size_t lookahead = balancer.lookahead();
    return lookahead != 0 && expected_.size() >= lookahead ? &expected_.front().tasks : nullptr;
}

}  // namespace yoke::detail
