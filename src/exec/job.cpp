#include "exec/job.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

constexpr std::size_t parts_between_sweeps = 256;

void add(DeviceReport& sum, const DeviceReport& more) {
    sum.items += more.items;
    sum.pieces += more.pieces;
    sum.uploaded += more.uploaded;
    sum.downloaded += more.downloaded;
    sum.kernel_seconds += more.kernel_seconds;
    sum.upload_seconds += more.upload_seconds;
    sum.download_seconds += more.download_seconds;
    sum.in_place |= more.in_place;
    sum.redone += more.redone;
    if (!more.failure.empty()) sum.failure = more.failure;
}

void tally_part(const Job::Part& part, std::vector<DeviceReport>& devices) {
    if (part.weight == 1) return part.job->tally(devices);
    std::vector<DeviceReport> own(devices.size());
    part.job->tally(own);
    for (std::size_t d = 0; d < devices.size(); ++d) {
        own[d].items *= part.weight;
        own[d].redone *= part.weight;
        add(devices[d], own[d]);
    }
}

}  // namespace

void tally(const Task& task, std::vector<DeviceReport>& devices) {
    if (task.is_origin) devices[task.device].failure = task.failure->what();
    if (task.failure || task.role == Task::Role::other) return;
    DeviceReport& device = devices[task.device];
    if (task.role == Task::Role::kernel) {
        device.items += task.amount;
        device.kernel_seconds += task.seconds;
        device.in_place |= task.in_place;
        device.pieces += task.commands;
    } else if (task.role == Task::Role::upload || task.role == Task::Role::receive) {
        device.uploaded += task.amount;
        device.upload_seconds += task.seconds;
    } else if (task.role == Task::Role::download || task.role == Task::Role::send) {
        device.downloaded += task.amount;
        device.download_seconds += task.seconds;
    }
}

void Job::absorb(const JobPtr& job, std::size_t devices, std::uint64_t weight) {
    if (parts.size() % parts_between_sweeps == parts_between_sweeps - 1) {
        settled.resize(devices);
        const auto open = std::ranges::find_if(parts, [](const Part& p) { return !p.job->done(); });
        for (const Part& part : std::span(parts.begin(), open)) {
            tally_part(part, settled);
            if (!failure) failure = part.job->first_failure();
        }
        parts.erase(parts.begin(), open);
    }
    parts.push_back({job, weight});
}

bool Job::done() const {
    return issued && std::all_of(tasks.rbegin(), tasks.rend(), std::mem_fn(&Task::is_settled)) &&
           std::all_of(parts.rbegin(), parts.rend(), [](const Part& p) { return p.job->done(); });
}

Job::Progress Job::progress() const {
    // A batch counts other launches' items too, and groups that are proved idle are in no task.
    std::uint64_t ended = done() ? items() : 0;
    for (const TaskPtr& task : tasks) {
        if (!batched && task->role == Task::Role::kernel && task->done()) ended += task->amount;
    }
    Progress sum{static_cast<double>(std::min(ended, items())), static_cast<double>(items())};
    const auto include = [&](Progress more, std::uint64_t weight) {
        sum.ended += more.ended * static_cast<double>(weight);
        sum.all += more.all * static_cast<double>(weight);
    };
    for (const DeviceReport& device : settled) include({1, 1}, device.items);
    for (const Part& part : parts) include(part.job->progress(), part.weight);
    return sum;
}

std::optional<Job::Period> Job::period() const {
    const auto is_kernel = [](const TaskPtr& task) { return task->role == Task::Role::kernel; };
    const bool has_kernels = std::ranges::any_of(tasks, is_kernel);
    std::optional<Period> all;
    for (const TaskPtr& task : tasks) {
        if (task->failure || task->tracking != Tracking::times || is_kernel(task) != has_kernels)
            continue;
        const auto end = task->started + std::chrono::duration_cast<std::chrono::nanoseconds>(
                                             std::chrono::duration<double>(task->seconds));
        all = all ? Period{std::min(all->start, task->started), std::max(all->end, end)}
                  : Period{task->started, end};
    }
    return all;
}

std::shared_ptr<Failure> Job::first_failure() const {
    const auto failed = std::ranges::find_if(tasks, [](const TaskPtr& task) {
        return task->failed() && task->recovery != Task::RecoveryState::redone;
    });
    auto first = failed != tasks.end() ? (*failed)->failure : failure;
    for (const Part& part : parts) {
        if (!first) first = part.job->first_failure();
    }
    return first;
}

void Job::tally(std::vector<DeviceReport>& devices) const {
    bool has_failed_kernel = false;
    for (const TaskPtr& task : tasks) {
        const bool is_kernel = task->role == Task::Role::kernel;
        has_failed_kernel |= is_kernel && task->failure;
        if (!batched || !is_kernel || task->failure) detail::tally(*task, devices);
    }
    if (batched && (batched->is_redone || !has_failed_kernel)) {
        DeviceReport& device = devices[batched->device];
        device.items += batched->items;
        device.pieces += batched->pieces;
        device.kernel_seconds += batched->seconds;
        device.in_place |= batched->in_place;
        if (batched->is_redone) device.redone += batched->items;
    }
    for (std::size_t d = 0; d < settled.size(); ++d) add(devices[d], settled[d]);
    for (const Part& part : parts) tally_part(part, devices);
}

Report CompositeJob::describe() const {
    Report report = words;
    if (!last_launch) return report;
    Report last = last_launch->describe();
    report.reason += last.reason;
    if (report.arguments.empty()) report.arguments = std::move(last.arguments);
    return report;
}

}  // namespace yoke::detail
