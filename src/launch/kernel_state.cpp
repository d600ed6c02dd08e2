#include "launch/kernel_state.hpp"

#include <algorithm>
#include <utility>

#include "runtime/staging.hpp"

namespace yoke::detail {
namespace {

/// A long run of launches teaches no more than a few of them do.
constexpr std::size_t most_pending = 8;
constexpr std::size_t most_offsets = 4;

/// The time that the host's side of some staged transfers takes.
class Busy {
public:
    void add(const Task& task) {
        first_start_ = std::min(first_start_, task.started);
        last_start_ = std::max(last_start_, task.started);
        seconds_ += task.seconds;
        ++copies_;
    }

    /// A long run of copies shows its own pace, waits for slots included.
    [[nodiscard]] double seconds() const {
        const std::size_t threads = StagingRing::threads();
        if (copies_ < 4 * threads) return seconds_ / static_cast<double>(threads);
        return std::chrono::duration<double>(last_start_ - first_start_).count();
    }

private:
    using Time = std::chrono::steady_clock::time_point;
    Time first_start_ = Time::max();
    Time last_start_ = Time::min();
    double seconds_ = 0;
    std::size_t copies_ = 0;
};

}  // namespace

std::vector<Sample> samples_of(const Tasks& tasks, std::size_t devices) {
    std::vector<DeviceReport> figures(devices);
    std::vector<std::array<Busy, 2>> staging(devices);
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

void Workload::expect(std::shared_ptr<const Job> job, Demand demand,
                      std::vector<double> stretches) {
    if (pending_.size() == most_pending) pending_.pop_back();
    pending_.push_back({std::move(job), std::move(demand), std::move(stretches)});
}

void Workload::learn() {
    while (!pending_.empty() && std::ranges::all_of(pending_.front().job->tasks, &Task::done)) {
        const Pending launch = std::move(pending_.front());
        pending_.pop_front();
        if (std::ranges::any_of(launch.job->tasks, &Task::failed)) continue;
        std::vector<Sample> samples = samples_of(launch.job->tasks, launch.demand.loads.size());
        for (std::size_t d = 0; d < launch.stretches.size(); ++d)
            samples[d].stretch = launch.stretches[d];
        balancer.observe(launch.demand, samples, !launch.stretches.empty());
        latest_ = std::move(samples);
    }
}

std::optional<double> Workload::forecast(std::size_t device, double items) const {
    const auto has_run = [](const Sample& sample) { return sample.items > 0; };
    if (std::ranges::count_if(latest_, has_run) != 1 || !has_run(latest_[device]))
        return std::nullopt;
    return latest_[device].kernel_seconds * std::max(1.0, items / latest_[device].items);
}

std::shared_ptr<const Job> Workload::blocker() const {
    const std::size_t lookahead = balancer.lookahead();
    return lookahead != 0 && pending_.size() >= lookahead ? pending_.front().job : nullptr;
}

bool KernelState::admits_offset(const Sizes& offset) {
    if (!usage.global_offset || offset == Sizes{}) return true;
    const std::lock_guard lock(offsets_mutex_);
    if (offsets_.size() < most_offsets) offsets_.insert(offset);
    return offsets_.contains(offset);
}

ProgramState::ProgramState(const Source& source,
                           const std::vector<std::shared_ptr<Backend>>& backends,
                           const Compiler& compiler, const Analyst& analyst)
    : analysis_(std::async(std::launch::async, [&] { return analyst.analyse(source, backends); })),
      built_(source, backends, compiler) {
    analysis_.wait();
}

KernelState& ProgramState::kernel(std::string_view name) {
    const std::lock_guard lock(mutex_);
    return kernels_.try_emplace(std::string(name), built_, analysis_.get(), variables_, name)
        .first->second;
}

}  // namespace yoke::detail
