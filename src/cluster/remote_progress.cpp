#include "cluster/remote_progress.hpp"

#include <algorithm>
#include <utility>

#include <yoke/error.hpp>

namespace yoke::detail::cluster {

void refuse_after_end() {
    constexpr int device_not_available = -2;
    throw DeviceError("the cluster has ended, so the devices of its other ranks are gone",
                      device_not_available);
}

void RemoteProgress::open(DeviceId device) {
    const std::lock_guard lock(mutex_);
    devices_[device] = {};
}

void RemoteProgress::close(DeviceId device) {
    const std::lock_guard lock(mutex_);
    devices_.erase(device);
}

const std::shared_ptr<RemoteProgress::Queue>& RemoteProgress::queue_of(DeviceId device,
                                                                       std::size_t queue) {
    std::shared_ptr<Queue>& found = devices_.at(device).at(queue);
    if (!found) found = std::make_shared<Queue>();
    return found;
}

void RemoteProgress::count_arrivals(std::uint64_t count) {
    outstanding_ -= count;
    if (outstanding_ == 0) all_arrived_.notify_all();
}

Fence RemoteProgress::enter(DeviceId device, std::size_t queue, const Command& command,
                            std::span<const Fence> after) {
    const auto* const send = std::get_if<Send>(&command);
    const auto* const receive = std::get_if<Receive>(&command);
    const std::lock_guard lock(mutex_);
    if (is_draining_ && receive == nullptr) refuse_after_end();

    const std::shared_ptr<Queue>& own = queue_of(device, queue);
    Condition condition{
        ++own->entered,
        {},
        std::holds_alternative<Upload>(command) || std::holds_alternative<Download>(command)};
    for (const Fence fence : after)
        condition.after.push_back({queue_of(device, fence.queue), fence.position});
    outstanding_ += condition.is_transferring || send != nullptr ? 2 : 1;
    if (send != nullptr) sends_[send->ticket] = {own, own->entered};
    if (receive != nullptr) {
        condition.after.push_back(sends_.extract(receive->ticket).mapped());
        count_arrivals(1);
    }
    if (condition.is_transferring || !condition.after.empty())
        own->conditions.push_back(std::move(condition));
    return {queue, own->entered};
}

void RemoteProgress::note(Progress progress) {
    const std::lock_guard lock(mutex_);
    Queue& queue = *queue_of(progress.device, progress.fence.queue);
    count_arrivals(progress.fence.position -
                   std::exchange(queue.reported, progress.fence.position));
    queue.reports.push_back(std::move(progress));
    queue.changed.notify_all();
}

void RemoteProgress::note_transferred(DeviceId device, Fence fence) {
    const std::lock_guard lock(mutex_);
    Queue& queue = *queue_of(device, fence.queue);
    std::ranges::lower_bound(queue.conditions, fence.position, {}, &Condition::position)
        ->is_transferring = false;
    count_arrivals(1);
    queue.changed.notify_all();
}

/// Each call that this makes is for an earlier command, so it goes no deeper than there are queues.
RemoteProgress::Queue* RemoteProgress::blocker(Queue& queue, std::uint64_t position) {
    for (; queue.ended < position; ++queue.ended) {
        if (queue.reported == queue.ended) return &queue;
        if (queue.conditions.empty() || queue.conditions.front().position > queue.ended + 1)
            continue;
        if (queue.conditions.front().is_transferring) return &queue;
        for (const Dependency& earlier : queue.conditions.front().after) {
            if (Queue* const found = blocker(*earlier.queue, earlier.position)) return found;
        }
        queue.conditions.pop_front();
    }
    return nullptr;
}

bool RemoteProgress::poll(DeviceId device, Fence fence) {
    const std::lock_guard lock(mutex_);
    return blocker(*queue_of(device, fence.queue), fence.position) == nullptr;
}

void RemoteProgress::wait(DeviceId device, Fence fence) {
    std::unique_lock lock(mutex_);
    Queue& queue = *queue_of(device, fence.queue);
    while (Queue* const found = blocker(queue, fence.position)) found->changed.wait(lock);
}

Progress RemoteProgress::collect(DeviceId device, Fence fence) {
    const std::lock_guard lock(mutex_);
    std::deque<Progress>& reports = queue_of(device, fence.queue)->reports;
    Progress outcome;
    for (std::uint64_t reached = 0; reached < fence.position && !reports.empty();) {
        const Progress& report = reports.front();
        reached = report.fence.position;
        if (!outcome.fault) outcome.fault = report.fault;
        if (reached == fence.position) outcome.timing = report.timing;
        if (reached <= fence.position) reports.pop_front();
    }
    return outcome;
}

void RemoteProgress::drain() {
    std::unique_lock lock(mutex_);
    is_draining_ = true;
    all_arrived_.wait(lock, [&] { return outstanding_ == 0; });
}

}  // namespace yoke::detail::cluster
