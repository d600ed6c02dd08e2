#include "prepare/kernel_state.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "memory/staging.hpp"
#include "program/private_arrays.hpp"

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

/// The program as the devices that may run the kernel read it, as far as they tell.
std::set<std::string_view> texts_of(const KernelState& kernel) {
    std::set<std::string_view> texts;
    for (std::size_t d = 0; d < kernel.exclusions.size(); ++d) {
        if (!kernel.exclusions[d].empty()) continue;
        const std::string* const text = kernel.program.texts().of(d);
        texts.insert(text != nullptr ? *text : kernel.program.source().text);
    }
    return texts;
}

Usage usage_of(const KernelState& kernel) {
    Usage usage = find_usage(kernel.program.source().text, kernel.name);
    // The analyser gives the most for what it does not understand, which is no ground to refuse.
    if (const auto& memory = kernel.analysis.memory; memory && memory->alignment < buffer_alignment)
        usage.alignment = memory->alignment;
    if (!usage.uncorrectable_range) return usage;
    // Portable programs keep such code in branches that most compilers skip.
    usage.uncorrectable_range = usage.uncorrectable_ids = usage.groups = false;
    for (const std::string_view text : texts_of(kernel)) {
        const Usage there = find_usage(text, kernel.name, kernel.program.source().text);
        usage.uncorrectable_range |= there.uncorrectable_range;
        usage.uncorrectable_ids |= there.uncorrectable_ids;
        usage.groups |= there.groups;
    }
    return usage;
}

Requirements requirements_of(const KernelState& kernel) {
    Requirements requirements{
        find_semantics(kernel.program, kernel.name, usable_devices(kernel.exclusions))};
    if (const std::optional<MemoryNeeds>& memory = kernel.analysis.memory) {
        requirements.alignment = memory->alignment;
        requirements.private_bytes = memory->private_bytes;
        return requirements;
    }
    requirements.alignment = std::numeric_limits<std::size_t>::max();
    if (declared_private_bytes(kernel.program.source().text, kernel.name) == 0) return requirements;
    for (const std::string_view text : texts_of(kernel))
        requirements.private_bytes =
            std::max(requirements.private_bytes, declared_private_bytes(text, kernel.name));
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
      may_write(writable_parameters(owner.source().text, kernel, parameters, analysis)),
      usage(usage_of(*this)),
      requirements(given != nullptr ? *given : requirements_of(*this)),
      divisions(analysis, parameters.size()),
      can_rebase(!usage.program_state && owner.rebased_text(kernel).has_value()) {}

std::uint64_t KernelState::sub_group_size(std::size_t device, const Grid& grid) {
    const std::lock_guard lock(mutex_);
    const std::tuple key(device, grid.dimensions, grid.group);
    if (const auto known = sub_group_sizes_.find(key); known != sub_group_sizes_.end())
        return known->second;
    return sub_group_sizes_[key] = program.find(device, {})->sub_group_size(name, grid);
}

bool KernelState::admits_offset(const Sizes& offset) {
    if (!usage.global_offset || offset == Sizes{}) return true;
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
