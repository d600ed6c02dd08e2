#include "memory/access_tracker.hpp"

#include <algorithm>

namespace yoke::detail {

bool AccessTracker::has_on_record(const Task& batch, ArrayAccesses accesses) {
    return std::ranges::all_of(accesses, [&](const ArrayAccess& access) {
        return !access.has_own_buffer && access.array->directory.has_on_record(
                                             batch, access.memory, access.read, access.written);
    });
}

/// A batch that its driver has cannot begin to wait for another queue, and must not be spoiled by a
/// failure that is known already.
bool AccessTracker::may_follow(const Task& batch, ArrayAccesses accesses) {
    bool may = true;
    for (const ArrayAccess& access : accesses) {
        access.array->directory.visit_conflicts(
            access.memory, access.read, access.written, [&](const TaskPtr& earlier) {
                may = may && earlier->lane == batch.lane && !earlier->failed();
            });
    }
    return may;
}

void AccessTracker::declare(const TaskPtr& task, ArrayAccesses accesses,
                            const Computation& computation, bool is_on_record) {
    if (observer_ != nullptr) observer_->on_submit(task, accesses, computation, is_on_record);
    if (is_on_record) return;
    // Reads come first, so that an array's two accesses do not wait for each other.
    for (const ArrayAccess& access : accesses) {
        if (!access.relocates) access.array->directory.read(access.memory, access.read, task);
    }
    for (const ArrayAccess& access : accesses) {
        ArrayState& array = *access.array;
        if (access.relocates) {
            array.directory.relocate(access.memory, access.written.hull(), task);
        } else {
            array.directory.write(access.memory, access.written, task);
        }
        if (access.memory == MemoryId::host) task->hold(array.host);
        if (access.buffer == nullptr) continue;
        task->in_place |= access.memory == MemoryId::host;
        if (!task->has_hold_on(access.buffer))
            task->holds.push_back(access.buffer->shared_from_this());
    }
}

void AccessTracker::submit(const TaskPtr& task, ArrayAccesses accesses, Tasks& tasks,
                           const Computation& computation) {
    declare(task, accesses, computation, false);
    executor_->submit(task);
    tasks.push_back(task);
}

void AccessTracker::claim_on_host(ArrayState& array, const Region& region) {
    if (observer_ != nullptr) observer_->on_claim(array, region, nullptr);
    array.directory.claim(MemoryId::host, region);
}

void AccessTracker::claim_on_device(ArrayState& array, std::size_t device,
                                    const Allocation& buffer) {
    if (observer_ != nullptr) observer_->on_claim(array, buffer.bytes(), &buffer);
    array.directory.claim(memory_of(device), buffer.bytes());
}

void AccessTracker::fill(ArrayState& array, const Region& region) {
    if (observer_ != nullptr) observer_->on_fill(array, region);
    array.directory.fill(region);
}

void AccessTracker::open_to_caller(const ArrayState& array, const Allocation* buffer) {
    if (observer_ != nullptr) observer_->on_claim(array, array.all(), buffer);
}

void AccessTracker::lose(ArrayState& array, const Region& region,
                         const std::shared_ptr<Failure>& failure, Tasks& tasks) {
    if (region.empty()) return;
    const TaskPtr task = executor_->host_task({});
    task->defers_failure = false;
    task->failure = failure;
    submit(task, std::array{ArrayAccess::on_host(array, {}, region)}, tasks);
}

}  // namespace yoke::detail
