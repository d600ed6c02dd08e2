#include "cluster/shared_queue_state.hpp"

#include <algorithm>
#include <utility>

namespace yoke::detail::cluster {

void QueueProgress::note_ended(Fence fence) {
    Queue& queue = queues_[fence.queue];
    {
        const std::lock_guard lock(mutex_);
        queue.ended = fence.position;
        while (!queue.small_sends.empty() && queue.small_sends.front().position <= queue.ended) {
            queue.small_sends.pop_front();
            has_sent_ = true;
        }
    }
    queue.advanced.notify_all();
}

bool QueueProgress::all_ended(std::span<const Fence> fences) const {
    return std::ranges::all_of(
        fences, [&](Fence fence) { return queues_[fence.queue].ended >= fence.position; });
}

bool QueueProgress::have_ended(std::span<const Fence> fences) {
    const std::lock_guard lock(mutex_);
    return all_ended(fences);
}

void QueueProgress::wait(std::span<const Fence> fences) {
    std::unique_lock lock(mutex_);
    for (const Fence fence : fences) {
        Queue& queue = queues_[fence.queue];
        queue.advanced.wait(lock, [&] { return queue.ended >= fence.position; });
    }
}

void QueueProgress::note_small_send(Fence send, std::vector<Fence> after) {
    const std::lock_guard lock(mutex_);
    queues_[send.queue].small_sends.push_back({send.position, std::move(after)});
}

bool QueueProgress::has_ready_send(const Queue& queue) const {
    if (queue.small_sends.empty()) return false;
    const SmallSend& next = queue.small_sends.front();
    return next.position == queue.ended + 1 && all_ended(next.after);
}

bool QueueProgress::wait_for_ready_sends() {
    std::unique_lock lock(mutex_);
    for (Queue& queue : queues_) queue.advanced.wait(lock, [&] { return !has_ready_send(queue); });
    return std::exchange(has_sent_, false);
}

}  // namespace yoke::detail::cluster
