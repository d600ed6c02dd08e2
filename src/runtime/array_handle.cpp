#include "runtime/array_handle.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "memory/copying.hpp"
#include "support/float_mode.hpp"

namespace yoke::detail {
namespace {

/// Far past any machine, and far enough below 2^63 that sums of offsets cannot overflow.
constexpr std::uint64_t max_array_bytes = std::uint64_t{1} << 48;

void require_no_views(const ArrayState& array, std::string_view what) {
    if (array.views.empty()) return;
    throw ArgumentError(fmt::format("an array cannot be {} while a view of it is live", what));
}

/// Ends a wrap: makes its memory current, waits for every task on it, and detaches it.
/// Gives what went wrong with its contents, if anything did.
std::shared_ptr<Failure> write_back(Core& core, const ArrayPtr& array) {
    const DefaultFloatMode floats;
    Lock lock(core.mutex);
    const auto job = fetch_for_host(core, array, array->all());
    await_host_users(core, array, array->all(), lock);
    core.transfers.journal().note_claim(*array, array->all());
    drop_buffers(*array);
    const Pins pins = array->host->detach();
    core.wraps.remove(*array);
    const auto failure = job->first_failure();
    auto loss = failure ? as_loss_of(*array, *failure) : nullptr;
    lock.unlock();
    for (const auto& pin : pins) pin->end();
    return loss;
}

}  // namespace

std::uint64_t array_bytes(ElementType type, std::uint64_t count) {
    if (type.size == 0) throw ArgumentError("an array's elements cannot have a size of 0");
    if (count > max_array_bytes / type.size) {
        throw ArgumentError(
            fmt::format("an array of {} {} is past the limit of 2^48 bytes", count, type.name()));
    }
    return count * type.size;
}

bool conflicts_with_view(const ArrayState& array, const Region& read, const Region& written) {
    return std::ranges::any_of(array.views, [&](const ArrayState::LiveView& view) {
        return !(written & view.bytes).empty() || (view.writes && !(read & view.bytes).empty());
    });
}

std::shared_ptr<Job> fetch_for_host(Core& core, const ArrayPtr& array, Interval bytes) {
    return core.submit({{array, {}, bytes}}, [&core, array, bytes](Tasks& tasks) {
        array->history.host_read(bytes);
        // What is already on its way is taken first, so that no task is listed twice.
        const Region there = array->directory.current(MemoryId::host, bytes);
        tasks = array->directory.writers(MemoryId::host, there);
        core.transfers.fetch(*array, bytes, tasks);
    });
}

void await_host_users(Core& core, const ArrayPtr& array, const Region& region, Lock& lock) {
    if (!array->deferred.empty())
        core.scheduler.wait_until_issued(lock, *core.submit({{array}}, [](Tasks&) {}));
    // An eviction may add a user while the lock is released.
    while (true) {
        core.recovery.settle(lock);
        const Tasks users = array->directory.users(MemoryId::host, region);
        if (std::ranges::all_of(users, &Task::is_settled)) return;
        const Unlocked unlocked(lock);
        core.executor.wait(users);
    }
}

std::shared_ptr<Failure> as_loss_of(const ArrayState& array, Failure& failure) {
    std::exception_ptr error = failure.deliver();
    try {
        std::rethrow_exception(error);
    } catch (const DeviceError& cause) {
        const std::string role =
            array.kernel.empty()
                ? ""
                : fmt::format(" (argument '{}' of kernel '{}')", array.parameter, array.kernel);
        error = std::make_exception_ptr(DeviceError(
            fmt::format("an array of {} {}{} cannot be read, and may have to be overwritten, after "
                        "a failure in {}",
                        array.size / array.type.size, array.type.name(), role, cause.what()),
            cause.code()));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is kept as it is.
    }
    return std::make_shared<Failure>(std::move(error));
}

void drop_buffers(ArrayState& array) {
    for (ArrayState::OnDevice& device : array.devices) device.allocations.clear();
}

// NOLINTNEXTLINE(bugprone-exception-escape): it sees a bad_weak_ptr that cannot be.
ArrayHandle::~ArrayHandle() {
    if (!state_) return;
    if (state_->kind != ArrayState::Kind::wrapped) {
        const Lock lock(core_->mutex);
        core_->backlog.abandon(state_->size);
    } else if (const auto failure = write_back(*core_, state_)) {
        core_->executor.note(failure);
    }
}

const ArrayPtr& ArrayHandle::state() const {
    if (!state_) throw ArgumentError("the array has been released");
    return state_;
}

void ArrayHandle::resize(std::uint64_t count) {
    const Lock lock(core_->mutex);
    const ArrayPtr old = state();
    if (old->kind != ArrayState::Kind::owned) {
        throw ArgumentError(
            "a wrapped array cannot be resized; release it, resize the memory, and wrap it again");
    }
    require_no_views(*old, "resized");
    const std::uint64_t size = array_bytes(old->type, count);
    if (size == old->size) return;

    const auto resized = std::make_shared<ArrayState>(old->type, size, old->devices.size());
    resized->zero_copy = old->zero_copy;
    // A host that has no room must say so while the old elements are still there.
    (void)resized->host->data();
    const Interval kept = old->all().overlap(resized->all());
    core_->submit({{old}, {resized, kept}},
                  [&transfers = core_->transfers, old, resized, kept](Tasks& tasks) {
                      copy(transfers, *old, kept, *resized, 0, tasks);
                  });
    old->ended = true;
    state_ = resized;
}

void ArrayHandle::release() {
    Lock lock(core_->mutex);
    if (!state_) return;
    require_no_views(*state_, "released");
    const ArrayPtr state = std::exchange(state_, nullptr);
    state->ended = true;
    if (state->kind != ArrayState::Kind::wrapped) return core_->backlog.abandon(state->size);
    lock.unlock();
    if (const auto failure = write_back(*core_, state)) failure->raise();
}

}  // namespace yoke::detail
