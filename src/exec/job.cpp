#include "exec/job.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

/// A job that launches share comes again within a round of a loop, or not at all.
constexpr std::ptrdiff_t recent_parts = 16;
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
    std::vector<DeviceReport> own(devices.size());
    part.job->tally(own, part.times);
    for (std::size_t d = 0; d < devices.size(); ++d) {
        own[d].items *= part.weight;
        own[d].redone *= part.weight;
        add(devices[d], own[d]);
    }
}

}  // namespace

void tally(const Task& task, std::vector<DeviceReport>& devices) {
    if (task.is_culprit) devices[task.device].failure = task.failure->what();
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
    const auto recent = parts.end() - std::min(recent_parts, std::ssize(parts));
    if (const auto known = std::ranges::find(recent, parts.end(), job, &Part::job);
        known != parts.end() && known->weight == weight) {
        ++known->times;
        return;
    }
    if (parts.size() % parts_between_sweeps == parts_between_sweeps - 1) {
        settled.resize(devices);
        std::erase_if(parts, [&](const Part& part) {
            if (!part.job->done()) return false;
            tally_part(part, settled);
            if (!failure) failure = part.job->first_failure();
            return true;
        });
    }
    parts.push_back({job, 1, weight});
}

bool Job::done() const {
    return issued && std::all_of(tasks.rbegin(), tasks.rend(), std::mem_fn(&Task::is_settled)) &&
           std::ranges::all_of(parts, [](const Part& part) { return part.job->done(); });
}

std::shared_ptr<Failure> Job::first_failure() const {
    const auto failed = std::ranges::find_if(tasks, [](const TaskPtr& task) {
        return task->failed() && task->fate != Task::RecoveryState::healed;
    });
    auto first = failed != tasks.end() ? (*failed)->failure : failure;
    for (const Part& part : parts) {
        if (!first) first = part.job->first_failure();
    }
    return first;
}

void Job::tally(std::vector<DeviceReport>& devices, std::uint64_t times) const {
    for (const TaskPtr& task : tasks) {
        if (!ride || task->role != Task::Role::kernel || task->failure)
            detail::tally(*task, devices);
    }
    const auto is_failed_kernel = [](const TaskPtr& task) {
        return task->role == Task::Role::kernel && task->failure;
    };
    if (ride && (ride->is_redone || std::ranges::none_of(tasks, is_failed_kernel))) {
        add(devices[ride->device], {.name = {},
                                    .items = ride->items * times,
                                    .pieces = ride->pieces * times,
                                    .kernel_seconds = ride->seconds * static_cast<double>(times),
                                    .in_place = ride->in_place,
                                    .redone = ride->is_redone ? ride->items * times : 0});
    }
    for (std::size_t d = 0; d < settled.size(); ++d) add(devices[d], settled[d]);
    for (const Part& part : parts) tally_part(part, devices);
}

}  // namespace yoke::detail
