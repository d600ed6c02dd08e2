#include "issue/queue_choice.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

/// The serial of its last task, or 0 if it is idle.
std::uint64_t busy_until(const std::unique_ptr<Lane>& lane) {
    return lane->last && !lane->last->done() ? lane->last->serial : 0;
}

}  // namespace

void QueueChoice::consider(const ArrayState& array, MemoryId place, const AccessRegions& touch) {
    array.directory.visit_conflicts(place, touch.needed, touch.written, [&](const TaskPtr& task) {
        if (task->role != Task::Role::kernel || task->lane->backend != lanes_[0]->backend) return;
        if (followed_ == nullptr || task->serial > followed_->serial) followed_ = task.get();
    });
}

std::size_t QueueChoice::best(bool is_tiny) const {
    if (followed_ != nullptr) return followed_->lane->queue;
    if (is_idle_) return 0;
    const Lane& latest = **std::ranges::max_element(lanes_, {}, busy_until);
    if (is_tiny && latest.last && latest.last->is_train()) return latest.queue;
    return (*std::ranges::min_element(lanes_, {}, busy_until))->queue;
}

bool QueueChoice::has_company(std::size_t queue) const {
    return std::ranges::any_of(lanes_, [&](const auto& lane) {
        return lane->queue != queue && busy_until(lane) != 0 &&
               lane->last->role == Task::Role::kernel;
    });
}

}  // namespace yoke::detail
