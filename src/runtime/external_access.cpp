#include "runtime/external_access.hpp"

#include <utility>

#include <yoke/error.hpp>

#include "support/float_mode.hpp"

namespace yoke::detail {

Loan::Loan(std::shared_ptr<ArrayHandle> handle, std::size_t device)
    : handle_(std::move(handle)), device_(device) {
    Lock lock(handle_->core()->mutex);
    array_ = handle_->state();
    if (array_->size == 0) throw ArgumentError("an empty array has no buffer to lend");
    if (array_->read_only) throw ArgumentError("the array wraps const memory, so it is read-only");
    if (!array_->views.empty())
        throw ArgumentError("an array cannot be lent while a view or a loan of it is live");
    view_ = array_->views.insert(array_->views.end(), {array_->all(), true, true});
    try {
        bring(lock);
    } catch (...) {
        if (buffer_) buffer_->is_lent = false;
        array_->views.erase(view_);
        throw;
    }
}

void Loan::bring(Lock& lock) {
    Core& core = *handle_->core();
    const Interval all = array_->all();
    const MemoryId place = memory_of(device_);
    // Failed work may keep the room, and what is redone is left on the host, so it may take
    // several trips.
    for (int trips = 0; trips < 3; ++trips) {
        const auto job = std::make_shared<Job>();
        const auto issue = [&](Lock* held) {
            const auto buffer = core.evictor.move_in(*array_, device_, all, job->tasks, held);
            if (!buffer || !*buffer) return buffer.has_value();
            buffer_ = *buffer;
            buffer_->is_lent = true;
            for (const TaskPtr& user : array_->directory.users(place, all))
                job->tasks.push_back(user);
            return true;
        };
        core.scheduler.submit({{{array_}}, issue}, job);
        {
            const Unlocked unlocked(lock);
            core.await(*job);
        }
        core.recovery.settle(lock);
        if (const auto failure = job->first_failure()) as_loss_of(*array_, *failure)->raise();
        array_->directory.tidy();
        if (!buffer_ || !array_->directory.current(place, all).contains(all)) continue;
        core.transfers.journal().note_claim(*array_, all, buffer_.get());
        return;
    }
    throw Error(core.devices[device_].name() + " keeps failing, so the array cannot be lent there");
}

// NOLINTNEXTLINE(bugprone-exception-escape): it sees a bad_weak_ptr that cannot be.
Loan::~Loan() {
    const DefaultFloatMode floats;
    Core& core = *handle_->core();
    Lock lock(core.mutex);
    core.recovery.settle(lock);
    array_->directory.claim(memory_of(device_), array_->all());
    array_->filled = {};
    buffer_->is_lent = false;
    array_->views.erase(view_);
    if (!failure_) return;
    Tasks tasks;
    core.transfers.lose(*array_, array_->all(), failure_, tasks);
}

}  // namespace yoke::detail
