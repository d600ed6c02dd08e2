#include "cluster/ledger.hpp"

#include <algorithm>
#include <utility>

#include <yoke/error.hpp>

namespace yoke::detail::cluster {

void refuse_after_end() {
    constexpr int device_not_available = -2;
    throw DeviceError("the cluster has ended, so the devices of its other ranks are gone",
                      device_not_available);
}

void Ledger::open(DeviceId device) {
    const std::lock_guard lock(mutex_);
    devices_[device] = {};
}

void Ledger::close(DeviceId device) {
    const std::lock_guard lock(mutex_);
    devices_.erase(device);
}

const std::shared_ptr<Ledger::Queue>& Ledger::queue_of(DeviceId device, std::size_t queue) {
    std::shared_ptr<Queue>& found = devices_.at(device).at(queue);
    if (!found) found = std::make_shared<Queue>();
    return found;
}

void Ledger::pay(std::uint64_t debts) {
    debts_ -= debts;
    if (debts_ == 0) paid_.notify_all();
}

Fence Ledger::enter(DeviceId device, std::size_t queue, const Command& command,
                    std::span<const Fence> after) {
    const auto* const send = std::get_if<Send>(&command);
    const auto* const receive = std::get_if<Receive>(&command);
    const std::lock_guard lock(mutex_);
    if (settled_ && receive == nullptr) refuse_after_end();

    const std::shared_ptr<Queue>& line = queue_of(device, queue);
    Condition condition{
        ++line->entered,
        {},
        std::holds_alternative<Upload>(command) || std::holds_alternative<Download>(command)};
    for (const Fence fence : after)
        condition.after.push_back({queue_of(device, fence.queue), fence.position});
    debts_ += condition.in_transit || send != nullptr ? 2 : 1;
    if (send != nullptr) sends_[send->ticket] = {line, line->entered};
    if (receive != nullptr) {
        condition.after.push_back(sends_.extract(receive->ticket).mapped());
        pay(1);
    }
    if (condition.in_transit || !condition.after.empty())
        line->conditions.push_back(std::move(condition));
    return {queue, line->entered};
}

void Ledger::note(Progress progress) {
    const std::lock_guard lock(mutex_);
    Queue& queue = *queue_of(progress.device, progress.fence.queue);
    pay(progress.fence.position - std::exchange(queue.reported, progress.fence.position));
    queue.reports.push_back(std::move(progress));
    queue.changed.notify_all();
}

void Ledger::note_carried(DeviceId device, Fence fence) {
    const std::lock_guard lock(mutex_);
    Queue& queue = *queue_of(device, fence.queue);
    std::ranges::lower_bound(queue.conditions, fence.position, {}, &Condition::position)
        ->in_transit = false;
    pay(1);
    queue.changed.notify_all();
}

/// Each call that this makes is for an earlier command, so it goes no deeper than there are queues.
Ledger::Queue* Ledger::blocker(Queue& queue, std::uint64_t position) {
    for (; queue.ended < position; ++queue.ended) {
        if (queue.reported == queue.ended) return &queue;
        if (queue.conditions.empty() || queue.conditions.front().position > queue.ended + 1)
            continue;
        if (queue.conditions.front().in_transit) return &queue;
        for (const Spot& earlier : queue.conditions.front().after) {
            if (Queue* const found = blocker(*earlier.queue, earlier.position)) return found;
        }
        queue.conditions.pop_front();
    }
    return nullptr;
}

bool Ledger::poll(DeviceId device, Fence fence) {
    const std::lock_guard lock(mutex_);
    return blocker(*queue_of(device, fence.queue), fence.position) == nullptr;
}

void Ledger::wait(DeviceId device, Fence fence) {
    std::unique_lock lock(mutex_);
    Queue& queue = *queue_of(device, fence.queue);
    while (Queue* const found = blocker(queue, fence.position)) found->changed.wait(lock);
}

Progress Ledger::collect(DeviceId device, Fence fence) {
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

void Ledger::settle() {
    std::unique_lock lock(mutex_);
    settled_ = true;
    paid_.wait(lock, [&] { return debts_ == 0; });
}

}  // namespace yoke::detail::cluster
