#include "issue/queue_choice.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

/// The serial of its last task, or 0 if it is idle.
std::uint64_t busy_until(const std::unique_ptr<Lane>& lane) {
    return lane->last && !lane->last->done() ? lane->last->serial : 0;
}

}  // namespace

std::size_t choose_queue(const Executor& executor, std::size_t device, ArrayAccesses accesses,
                         bool is_tiny) {
    const auto lanes = executor.queues(device);
    const Task* followed = nullptr;
    for (const ArrayAccess& access : accesses) {
        access.array->directory.visit_conflicts(
            access.memory, access.read, access.written, [&](const TaskPtr& task) {
                if (task->role == Task::Role::kernel && task->lane->backend == lanes[0]->backend &&
                    (followed == nullptr || task->serial > followed->serial))
                    followed = task.get();
            });
    }
    if (followed != nullptr) return followed->lane->queue;
    if (executor.is_idle()) return 0;
    const Lane& latest = **std::ranges::max_element(lanes, {}, busy_until);
    if (is_tiny && latest.last && latest.last->is_batch() && latest.exclusive_waits == 0)
        return latest.queue;
    return (*std::ranges::min_element(lanes, {}, busy_until))->queue;
}

bool has_concurrent_kernel(const Executor& executor, std::size_t device, std::size_t queue) {
    return std::ranges::any_of(executor.queues(device), [&](const auto& lane) {
        return lane->queue != queue && busy_until(lane) != 0 &&
               lane->last->role == Task::Role::kernel;
    });
}

}  // namespace yoke::detail
