#include "platform/timeline.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "platform/process.hpp"

namespace yoke::detail::platform {
namespace {

/// A marker or a barrier with no wait list waits for all commands before it.
bool follows_all(const QueuedCommand& command) {
    return (command.type == CL_COMMAND_MARKER || command.type == CL_COMMAND_BARRIER) &&
           command.waits.empty();
}

/// `is_behind` tells whether an earlier command of its queue is held.
bool must_hold(const Queue& queue, const QueuedCommand& command, bool is_behind) {
    return command.unentered_waits > 0 || command.is_behind_barrier ||
           (is_behind && (queue.is_in_order() || follows_all(command)));
}

void hold(Queue& queue, QueuedCommand&& command) {
    if (command.type == CL_COMMAND_BARRIER) ++queue.held_barriers;
    const HeldCommand held{queue.shared(), queue.held.insert(queue.held.end(), std::move(command))};
    for (const EventPtr& event : held.place->waits) {
        if (!event->has_entered()) event->dependants.push_back(held);
    }
}

void add_if_ready(const HeldCommand& held, std::deque<HeldCommand>& ready) {
    const auto& [queue, place] = held;
    if (must_hold(*queue, *place, place != queue->held.begin())) return;
    if (!std::exchange(place->is_ready, true)) ready.push_back(held);
}

/// For an event that has just entered.
void pass_event(ClientEvent& event, std::deque<HeldCommand>& ready) {
    for (const HeldCommand& held : std::exchange(event.dependants, {})) {
        --held.place->unentered_waits;
        add_if_ready(held, ready);
    }
}

/// For a barrier that has just entered, and the commands from `first` on. If it has failed they do,
/// but for markers, as clFinish is one.
void pass_barrier(HeldCommand first, cl_int outcome, std::deque<HeldCommand>& ready) {
    --first.queue->held_barriers;
    for (auto& place = first.place; place != first.queue->held.end(); ++place) {
        place->is_behind_barrier = false;
        if (place->type != CL_COMMAND_MARKER) place->outcome = outcome;
        add_if_ready(first, ready);
        if (place->type == CL_COMMAND_BARRIER) break;
    }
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
    command.unentered_waits = static_cast<std::size_t>(
        std::ranges::count(command.waits, false, &ClientEvent::has_entered));
    command.is_behind_barrier = queue.held_barriers > 0;
    const bool is_held = must_hold(queue, command, !queue.held.empty());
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
        hold(queue, std::move(command));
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
    } else if (command.enter && command.outcome == CL_COMPLETE) {
        Jobs dependencies = hazards_.conflicts(*process_->core, command.host);
        // Its time must be its own.
        if (JobPtr last = is_timed && queue.is_in_order() ? queue.last_job.lock() : nullptr)
            dependencies.push_back(std::move(last));
        try {
            command.job = command.enter(std::move(dependencies));
            hazards_.add(command.host, command.job);
            queue.last_job = command.job;
        } catch (const std::exception&) {
            if (!was_held) throw;
            command.outcome = report_failure(queue, std::current_exception());
        }
    }
    command.enter = nullptr;
    if (!command.holds_until_retired) command.holds.clear();

    const QueuedCommand& own = queue.entered.emplace_back(std::move(command));
    if (own.event || !own.host.empty()) queue.last_visible = queue.last_position();
    if (!own.event) return;
    if (is_timed) own.event->times.end = profiling_time();
    own.event->position = queue.last_position();
    own.event->outcome = own.outcome;
    set_status(*own.event, CL_SUBMITTED);
}

/// Has the commands enter that waited only for a user event, and those that waited for them.
void Timeline::enter_dependants(ClientEvent& event) {
    std::deque<HeldCommand> ready;
    pass_event(event, ready);
    std::set<std::shared_ptr<Queue>> moved;
    for (; !ready.empty(); ready.pop_front()) {
        const auto [queue, place] = ready.front();
        enter(*queue, std::move(*place), true);
        const auto next = queue->held.erase(place);
        const QueuedCommand& entered = queue->entered.back();
        if (entered.type == CL_COMMAND_BARRIER) pass_barrier({queue, next}, entered.outcome, ready);
        if (entered.event) pass_event(*entered.event, ready);
        if (!queue->held.empty()) add_if_ready({queue, queue->held.begin()}, ready);
        moved.insert(queue);
    }
    // They may have callbacks, or objects that the client has let go.
    for (const std::shared_ptr<Queue>& queue : moved) watch(*queue, queue->last_position());
}

void Timeline::set_user_event(ClientEvent& event, cl_int status) {
    {
        const std::lock_guard lock(mutex_);
        require(!event.has_ended(), CL_INVALID_OPERATION,
                "the status of this event has been set already");
        event.outcome = status;
        set_status(event, status);
        enter_dependants(event);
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
