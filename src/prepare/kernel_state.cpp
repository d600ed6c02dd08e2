#include "prepare/kernel_state.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "memory/staging.hpp"

namespace yoke::detail {
namespace {

/// A long run of launches teaches no more than a few of them do.
constexpr std::size_t max_pending = 8;
constexpr std::size_t max_offsets = 4;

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

std::vector<bool> usable_devices(const std::vector<std::string>& exclusions) {
    std::vector<bool> usable(exclusions.size());
    for (std::size_t d = 0; d < usable.size(); ++d) usable[d] = exclusions[d].empty();
    return usable;
}

KernelFeatures features_of(const KernelState& kernel) {
    KernelFeatures features =
        kernel.program.scan().features(kernel.name, usable_devices(kernel.exclusions));
    // The analyser gives the most for what it does not understand, which is no ground to refuse.
    if (const auto& memory = kernel.analysis.memory; memory && memory->alignment < buffer_alignment)
        features.alignment = memory->alignment;
    return features;
}

Requirements requirements_of(const KernelState& kernel) {
    ProgramScan& scan = kernel.program.scan();
    const std::vector<bool> usable = usable_devices(kernel.exclusions);
    Requirements requirements{kernel.program.has_unlike_devices()
                                  ? scan.semantics(kernel.name, usable)
                                  : std::vector<Semantics>(usable.size())};
    if (const std::optional<MemoryNeeds>& memory = kernel.analysis.memory) {
        requirements.alignment = memory->alignment;
        requirements.private_bytes = memory->private_bytes;
        return requirements;
    }
    requirements.alignment = std::numeric_limits<std::size_t>::max();
    requirements.private_bytes = scan.private_bytes(kernel.name, usable);
    return requirements;
}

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

void Workload::expect(std::shared_ptr<const Job> job, LaunchCost demand,
                      std::vector<double> stretches) {
    if (pending_.size() == max_pending) pending_.pop_back();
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

KernelState::KernelState(BuiltProgram& owner, const ProgramAnalysis& analysed, ArrayPtr variables,
                         std::string_view kernel, const Requirements* given)
    : program(owner),
      program_variables(std::move(variables)),
      name(kernel),
      parameters(owner.parameters(kernel)),
      exclusions(owner.exclusions(kernel)),
      analysis(analysed.kernel(kernel, parameters.size(), usable_devices(exclusions))),
      may_write(writable_parameters(owner.scan(), kernel, parameters, analysis)),
      features(features_of(*this)),
      requirements(given != nullptr ? *given : requirements_of(*this)),
      builds(owner.builds_of(kernel, features)),
      divisions(analysis, parameters.size()),
      can_rebase(!features.program_state && builds.can_rebase()) {}

std::uint64_t KernelState::sub_group_size(std::size_t device, const Grid& grid) {
    const std::lock_guard lock(mutex_);
    const std::tuple key(device, grid.dimensions, grid.group);
    if (const auto known = sub_group_sizes_.find(key); known != sub_group_sizes_.end())
        return known->second;
    return sub_group_sizes_[key] = program.build_original(device)->sub_group_size(name, grid);
}

bool KernelState::admits_offset(const Grid& grid) {
    const Sizes& offset = grid.offset;
    if (!features.global_offset || offset == Sizes{}) return true;
    const auto takes_a_build = [&](const std::shared_ptr<Backend>& backend) {
        return RunEncoder(builds.range_use(), backend->behaviour(), grid, false)
            .compiles_range_in();
    };
    if (std::ranges::none_of(program.texts().backends(), takes_a_build)) return true;
    const std::lock_guard lock(mutex_);
    if (offsets_.size() < max_offsets) offsets_.insert(offset);
    return offsets_.contains(offset);
}

ProgramState::ProgramState(const Source& source,
                           const std::vector<std::shared_ptr<Backend>>& backends,
                           const Compiler& compiler, const AnalyserClient& analyser_client)
    : texts_(std::make_shared<DeviceTexts>(source, backends, compiler.cache())),
      analysing_(std::async(std::launch::async, [&] { return analyser_client.analyse(*texts_); })),
      built_(texts_, compiler),
      analysis_(analysing_.get()) {}

KernelState& ProgramState::kernel(std::string_view name) {
    const std::lock_guard lock(mutex_);
    return kernels_.try_emplace(std::string(name), built_, analysis_, variables_, name)
        .first->second;
}

}  // namespace yoke::detail
