#include "platform/timeline.hpp"

#include <algorithm>
#include <utility>

#include "platform/process.hpp"

namespace yoke::detail::platform {
namespace {

bool have_entered(const std::vector<EventPtr>& events) {
    return std::ranges::all_of(events, &ClientEvent::has_entered);
}

/// A marker or a barrier with no wait list waits for all commands before it.
bool follows_all(const QueuedCommand& command) {
    return (command.type == CL_COMMAND_MARKER || command.type == CL_COMMAND_BARRIER) &&
           command.waits.empty();
}

/// Whether a command must be held. `is_behind` tells whether an earlier one of its queue is, and
/// `is_behind_barrier` whether that is a barrier.
bool must_hold(const Queue& queue, const QueuedCommand& command, bool is_behind,
               bool is_behind_barrier) {
    return is_behind_barrier || (is_behind && (queue.is_in_order() || follows_all(command))) ||
           !have_entered(command.waits);
}

/// No time is before an earlier one of the event, of what it waited for, or of its in-order queue.
void set_times(Queue& queue, const QueuedCommand& command) {
    ClientEvent::Times& times = command.event->times;
    cl_ulong earliest = std::max(
        times.submitted, queue.is_in_order() || follows_all(command) ? queue.last_end_time : 0);
    for (const EventPtr& earlier : command.waits) earliest = std::max(earliest, earlier->times.end);
    if (const auto period = command.job ? command.job->period() : std::nullopt) {
        times.start = profiling_time(period->start);
        times.end = profiling_time(period->end);
    }
    const cl_ulong duration = times.end - times.start;
    times.start = std::max(times.start, earliest);
    times.end = times.start + std::max<cl_ulong>(duration, 1);
    queue.last_end_time = std::max(queue.last_end_time, times.end);
}

void require_success(cl_int status) {
    require(status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, status,
            "an event that it waits for has failed");
    require(status >= CL_COMPLETE, status, "a command has failed");
}

}  // namespace

std::vector<EventPtr> checked_events(cl_uint count, const cl_event* events, cl_int invalid) {
    require((count == 0) == (events == nullptr), invalid,
            "the list of events is {}null, but their number is {}", events == nullptr ? "" : "not ",
            count);
    std::vector<EventPtr> checked;
    try {
        for (cl_event event : std::span(events, count))
            checked.push_back(ClientEvent::from(event).shared());
    } catch (const ApiError& error) {
        throw ApiError(invalid, error.what());
    }
    return checked;
}

Timeline& Timeline::get() {
    static auto* const only = new Timeline(Process::get());
    return *only;
}

void Timeline::add_queue(const std::shared_ptr<Queue>& queue) {
    const std::lock_guard lock(mutex_);
    std::erase_if(queues_, std::mem_fn(&std::weak_ptr<Queue>::expired));
    queues_.push_back(queue);
}

void Timeline::enqueue(Queue& queue, QueuedCommand command, const EventArguments& events,
                       Blocking blocking) {
    command.waits = checked_events(events.wait_count, events.waits, CL_INVALID_EVENT_WAIT_LIST);
    for (const EventPtr& event : command.waits) require_same_context(queue, *event);
    Scheduler& scheduler = process_->core->scheduler;
    scheduler.admit();

    Lock lock(mutex_);
    const bool is_held = must_hold(queue, command, !queue.held.empty(), queue.held_barriers > 0);
    if (blocking == Blocking::until_taken &&
        (is_held || events.event != nullptr || !command.waits.empty()))
        blocking = Blocking::until_ended;
    if (events.event != nullptr || blocking == Blocking::until_ended) {
        command.event =
            std::make_shared<ClientEvent>(queue.context(), queue.shared(), command.type);
        if (queue.is_profiled()) command.event->times.queued = profiling_time();
    }
    const EventPtr event = command.event;
    const std::uint64_t earlier_visible = queue.last_visible;
    if (is_held) {
        if (queue.held.empty()) holding_.push_back(queue.shared());
        if (command.type == CL_COMMAND_BARRIER) ++queue.held_barriers;
        queue.held.push_back(std::move(command));
    } else {
        enter(queue, std::move(command), false);
    }

    if (blocking == Blocking::until_ended) {
        await(*event, lock);
        if (event->status == queue.untold_failure) queue.untold_failure = CL_SUCCESS;
        require_success(event->status);
    } else if (blocking == Blocking::until_taken) {
        const JobPtr job = queue.entered.back().job;
        queue.last_visible = earlier_visible;
        await(queue, earlier_visible, lock);
        {
            const Unlocked unlocked(lock);
            scheduler.await(*job);
        }
        if (const auto failure = job->first_failure()) failure->raise();
    }
    (void)retire(queue, queue.last_position());
    if (events.event != nullptr) *events.event = event->publish();
}

/// The core's refusal is thrown, unless the call that made the command has returned.
void Timeline::enter(Queue& queue, QueuedCommand&& command, bool was_held) {
    const bool is_timed = command.event && queue.is_profiled();
    if (is_timed) command.event->times.start = command.event->times.submitted = profiling_time();
    if (std::ranges::any_of(command.waits,
                            [](const EventPtr& event) { return event->outcome < CL_COMPLETE; })) {
        command.outcome = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    } else if (command.enter) {
        Jobs dependencies = hazards_.conflicts(*process_->core, command.host);
        // Its time must be its own.
        if (is_timed && queue.is_in_order() && !queue.entered.empty() && queue.entered.back().job)
            dependencies.push_back(queue.entered.back().job);
        try {
            command.job = command.enter(std::move(dependencies));
            hazards_.add(command.host, command.job);
        } catch (const std::exception&) {
            if (!was_held) throw;
            command.outcome = report_failure(queue, std::current_exception());
        }
    }
    command.enter = nullptr;
    if (!command.holds_until_retired) command.holds.clear();

    const QueuedCommand& own = queue.entered.emplace_back(std::move(command));
    if (own.event || !own.host.addresses.empty()) queue.last_visible = queue.last_position();
    if (!own.event) return;
    if (is_timed) own.event->times.end = profiling_time();
    own.event->position = queue.last_position();
    own.event->outcome = own.outcome;
    set_status(*own.event, CL_SUBMITTED);
}

/// Whether any held command could enter.
bool Timeline::enter_ready(Queue& queue) {
    const std::uint64_t before = queue.last_position();
    for (auto next = queue.held.begin(); next != queue.held.end();) {
        const bool is_barrier = next->type == CL_COMMAND_BARRIER;
        if (must_hold(queue, *next, next != queue.held.begin(), false)) {
            if (queue.is_in_order() || is_barrier) break;
            ++next;
            continue;
        }
        if (is_barrier) --queue.held_barriers;
        enter(queue, std::move(*next), true);
        next = queue.held.erase(next);
    }
    if (queue.last_position() == before) return false;
    // They may have callbacks, or objects that the client has let go.
    watch(queue, queue.last_position());
    return true;
}

void Timeline::set_user_event(ClientEvent& event, cl_int status) {
    {
        const std::lock_guard lock(mutex_);
        require(!event.has_ended(), CL_INVALID_OPERATION,
                "the status of this event has been set already");
        event.outcome = status;
        set_status(event, status);
        for (bool has_moved = true; std::exchange(has_moved, false);) {
            for (const std::shared_ptr<Queue>& queue : holding_) has_moved |= enter_ready(*queue);
        }
        std::erase_if(holding_,
                      [](const std::shared_ptr<Queue>& queue) { return queue->held.empty(); });
    }
    user_event_set_.notify_all();
    process_->callbacks.catch_up();
}

/// Retires what is known to have ended, as far as a position. Gives the job that it stopped at.
JobPtr Timeline::retire(Queue& queue, std::uint64_t until) {
    while (queue.retired < until) {
        QueuedCommand& command = queue.entered.front();
        if (command.job && !command.job->done()) return command.job;
        for (const EventPtr& earlier : command.waits) {
            if (earlier->has_ended()) continue;
            if (JobPtr job = retire(*earlier->queue, earlier->position)) return job;
        }
        end(queue, command);
        queue.entered.pop_front();
        ++queue.retired;
    }
    return nullptr;
}

/// The same, but it asks the devices.
JobPtr Timeline::poll(Queue& queue, std::uint64_t until) {
    JobPtr job = retire(queue, until);
    while (job && process_->core->scheduler.poll(*job)) job = retire(queue, until);
    return job;
}

void Timeline::end(Queue& queue, QueuedCommand& command) {
    if (const auto failure = command.job ? command.job->first_failure() : nullptr) {
        // One failure may spoil many commands, and is told once.
        const bool is_told = failure->raised();
        command.outcome = is_told ? as_api_error(failure->error()).code()
                                  : report_failure(queue, failure->deliver());
        queue.untold_failure = command.outcome;
    }
    const auto has_failed = [](const EventPtr& event) { return event->status < CL_COMPLETE; };
    if (command.outcome == CL_COMPLETE && std::ranges::any_of(command.waits, has_failed))
        command.outcome = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    // The client may free the memory under them as soon as it sees the end.
    command.holds.clear();
    if (!command.event) return;
    if (queue.is_profiled()) set_times(queue, command);
    command.event->outcome = command.outcome;
    set_status(*command.event, command.outcome);
}

cl_int Timeline::report_failure(Queue& queue, const std::exception_ptr& error) {
    const ApiError failure = as_api_error(error);
    const std::string text = fmt::format("a queued command failed with {}: {}",
                                         opencl::error_name(failure.code()), failure.what());
    print_error(text);
    process_->callbacks.post([context = queue.context(), text] { context->notify(text); });
    return queue.untold_failure = failure.code();
}

void Timeline::set_status(ClientEvent& event, cl_int status) {
    event.status = status;
    std::erase_if(event.callbacks, [&](const ClientEvent::Callback& callback) {
        if (status > callback.status) return false;
        process_->callbacks.post([own = event.shared(), callback,
                                  given = status < CL_COMPLETE ? status : callback.status] {
            callback.function(own->handle(), given, callback.user_data);
        });
        return true;
    });
}

void Timeline::add_callback(ClientEvent& event, const ClientEvent::Callback& callback) {
    Lock lock(mutex_);
    event.callbacks.push_back(callback);
    set_status(event, event.status);
    const bool is_due = event.status <= callback.status;
    if (!is_due && event.position != 0) watch(*event.queue, event.position);
    lock.unlock();
    if (is_due) process_->callbacks.catch_up();
}

cl_int Timeline::status(ClientEvent& event) {
    const std::lock_guard lock(mutex_);
    if (event.position != 0) (void)poll(*event.queue, event.position);
    return event.status;
}

void Timeline::watch(Queue& queue, std::uint64_t until) {
    queue.last_watched = std::max(queue.last_watched, until);
    if (queue.is_watched) return;
    JobPtr job = retire(queue, queue.last_watched);
    if (!job) return;
    queue.is_watched = true;
    const auto go_on = [this, own = queue.shared()] {
        const std::lock_guard lock(mutex_);
        own->is_watched = false;
        watch(*own, 0);
    };
    process_->core->notifier.add(
        std::move(job),
        [this, go_on](const std::exception_ptr& /*error*/) { watcher_.post(go_on); });
}

void Timeline::watch(Queue& queue) {
    const std::lock_guard lock(mutex_);
    watch(queue, queue.last_position());
}

void Timeline::watch_all() {
    const std::lock_guard lock(mutex_);
    for (const std::weak_ptr<Queue>& entry : queues_) {
        if (const auto queue = entry.lock()) watch(*queue, queue->last_position());
    }
}

void Timeline::await(Queue& queue, std::uint64_t until, Lock& lock) {
    if (queue.retired >= until) return;
    // The last usually stands for all before it, and one wait is quicker than several.
    JobPtr job;
    for (std::uint64_t i = until - queue.retired; i > 0 && !job; --i)
        job = queue.entered[i - 1].job;
    do {
        const Unlocked unlocked(lock);
        if (job) process_->core->scheduler.await(*job);
    } while ((job = retire(queue, until)));
}

void Timeline::await(ClientEvent& event, Lock& lock) {
    user_event_set_.wait(lock, [&] { return event.has_entered(); });
    if (event.queue) await(*event.queue, event.position, lock);
}

void Timeline::wait(std::span<const EventPtr> events) {
    Lock lock(mutex_);
    std::for_each(events.rbegin(), events.rend(),
                  [&](const EventPtr& event) { await(*event, lock); });
    const auto failed = std::ranges::find_if(
        events, [](const EventPtr& event) { return event->status < CL_COMPLETE; });
    lock.unlock();
    process_->callbacks.catch_up();
    if (failed == events.end()) return;
    fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event has ended with the status {}",
         (*failed)->status);
}

void Timeline::finish(Queue& queue) {
    enqueue(queue, {.type = CL_COMMAND_MARKER}, {}, Blocking::until_ended);
    Lock lock(mutex_);
    const cl_int failure = std::exchange(queue.untold_failure, CL_SUCCESS);
    lock.unlock();
    process_->callbacks.catch_up();
    require_success(failure);
}

}  // namespace yoke::detail::platform
