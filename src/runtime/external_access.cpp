#include "runtime/external_access.hpp"

#include "issue/host_access.hpp"
#include "runtime/arrays.hpp"
#include "runtime/views.hpp"
#include "support/float_mode.hpp"

namespace yoke::detail {
namespace {

/// Failed work may keep the room, and what is redone is left on the host, so it may take several.
constexpr int max_trips = 3;

/// Calls `action` with the lock, at a time when no failure is pending.
template <class Action>
void when_settled(Core& core, Action action) {
    core.scheduler.run([&]() -> Wait {
        if (core.executor.has_pending_failure()) return [&] { core.scheduler.settle_failures(); };
        action();
        return {};
    });
}

}  // namespace

ExternalAccess::ExternalAccess(std::shared_ptr<ArrayHandle> handle, std::size_t device)
    : handle_(std::move(handle)), device_(device) {
    Core& core = *core_of(*handle_);
    {
        const auto guard = core.scheduler.lock();
        array_ = handle_->state();
        if (!handle_->has_all_bytes()) {
            throw ArgumentError(
                "a part has no buffer of its own to lend; lend the whole array, and use an offset");
        }
        if (array_->size == 0) throw ArgumentError("an empty array has no buffer to lend");
        require_writable(*array_);
        if (!array_->views.empty())
            throw ArgumentError("an array cannot be lent while a view or a loan of it is live");
        view_ = array_->views.insert(array_->views.end(), {array_->all(), true, true});
    }
    try {
        for (int trips = 0; trips < max_trips; ++trips) {
            if (try_to_bring()) return;
        }
        throw Error(core.table.names[device_] +
                    " keeps failing, so the array cannot be lent there");
    } catch (...) {
        const auto guard = core.scheduler.lock();
        end();
        throw;
    }
}

bool ExternalAccess::try_to_bring() {
    Core& core = *core_of(*handle_);
    const Interval all = array_->all();
    const auto move_in = [&](Job& job) -> Wait {
        // Other code may ask a buffer for its size.
        const Allocation* const held = array_->buffer_with(device_, all);
        if (held != nullptr && held->cost() != all.size())
            core.evictor.evict_overlapping(*array_, device_, all);
        const BufferRequest request{array_.get(), all, all, BufferRequest::Fit::exact};
        if (Wait wait = core.evictor.move_in(device_, request, job.tasks)) return wait;
        Allocation* const buffer = array_->buffer_with(device_, all);
        if (buffer == nullptr) return {};
        buffer_ = buffer->shared_from_this();
        buffer_->is_external = true;
        buffer_->is_reusable = false;  // That code may have kept a reference to it.
        for (const TaskPtr& user : array_->directory.users(memory_of(device_), all))
            job.tasks.push_back(user);
        return {};
    };
    const JobPtr job = [&] {
        const auto guard = core.scheduler.lock();
        return core.scheduler.submit({{array_}}, move_in);
    }();
    core.scheduler.await(*job);
    bool is_there = false;
    when_settled(core, [&] {
        if (const auto failure = job->first_failure()) as_loss_of(*array_, *failure)->raise();
        core.tracker.tidy(*array_);
        is_there = buffer_ && array_->directory.is_current(memory_of(device_), all);
        if (is_there) core.tracker.open_to_caller(*array_, buffer_.get());
    });
    return is_there;
}

void ExternalAccess::end() {
    if (buffer_) buffer_->is_external = false;
    array_->views.erase(view_);
}

// NOLINTNEXTLINE(bugprone-exception-escape): it sees a bad_weak_ptr that cannot be.
ExternalAccess::~ExternalAccess() {
    const DefaultFloatMode floats;
    Core& core = *core_of(*handle_);
    when_settled(core, [&] {
        core.tracker.claim_on_device(*array_, device_, *buffer_);
        end();
        Tasks tasks;
        if (failure_) core.tracker.lose(*array_, array_->all(), failure_, tasks);
    });
}

}  // namespace yoke::detail
