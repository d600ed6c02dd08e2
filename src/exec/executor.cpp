#include "exec/executor.hpp"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <optional>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "exec/timeline.hpp"
#include "support/lock.hpp"
#include "support/recycling.hpp"

namespace yoke::detail {
namespace {

constexpr std::size_t shared_host_lanes = 4;
/// Nobody may ever ask for failures, and the earliest tell the most.
constexpr std::size_t max_kept_failures = 64;
/// A wait for an untracked command lasts until the next that is tracked, so one is never far off.
constexpr std::uint64_t max_untracked_commands = 256;
constexpr double max_untracked_seconds = 4e-3;

bool is_due_an_event(const Lane& lane) {
    return lane.untracked.commands >= max_untracked_commands ||
           lane.untracked.seconds >= max_untracked_seconds;
}

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

/// The longest that a wait for a task should take, if it and all before it in its lane are
/// untracked. A longer one means that the work has changed since it was timed.
std::optional<double> time_limit_for(const Task& task) {
    const double launch_seconds = task.lane->backend->driver().traits.launch_seconds;
    double forecast = 0;
    for (const TaskPtr& earlier : task.lane->in_flight) {
        if (earlier->tracking == Tracking::times) break;
        forecast += earlier->seconds + static_cast<double>(earlier->commands) * launch_seconds;
        if (earlier.get() == &task) return 1e-3 + 4 * forecast;
    }
    return std::nullopt;
}

template <class Test>
const TaskPtr* find_predecessor(const Task& task, Test test) {
    for (const Tasks* list : {&task.inputs, &task.after}) {
        const auto found = std::ranges::find_if(*list, test);
        if (found != list->end()) return &*found;
    }
    return nullptr;
}

template <class Visitor>
void for_each_predecessor(const Task& task, Visitor visitor) {
    std::ranges::for_each(task.inputs, visitor);
    std::ranges::for_each(task.after, visitor);
}

bool is_send_of(const Task& task, const TaskPtr& earlier) {
    return task.role == Task::Role::receive && task.inputs.front() == earlier;
}

/// Whether the driver itself can hold `task` back until `earlier` has ended. It cannot hold an
/// upload back for its source: NVIDIA reads a small one's bytes as it is enqueued, whatever it
/// waits for. Nor do another machine's queues know when this one has finished with its memory.
bool driver_orders(const Task& task, const TaskPtr& earlier) {
    const Backend* backend = task.lane->backend;
    if (is_send_of(task, earlier)) return true;
    if (backend == nullptr || backend != earlier->lane->backend) return false;
    if (task.role == Task::Role::upload) return std::ranges::count(task.inputs, earlier) == 0;
    return task.role != Task::Role::download || backend->driver().network == nullptr ||
           (earlier->role != Task::Role::upload && earlier->role != Task::Role::download);
}

/// A send that has begun holds up its queue until it is met, even if it has failed.
bool must_start(const Task& task) {
    return task.role == Task::Role::receive && task.inputs.front()->fence.position != 0;
}

void inherit_failure(Task& task) {
    for (const TaskPtr& input : task.inputs) {
        if (!task.failure && input->failed()) task.failure = input->failure;
    }
}

/// Releases a lock for a scope, and counts that while it lasts.
class UnlockedCall {
public:
    UnlockedCall(Lock& lock, std::size_t& count) : lock_(&lock), count_(&count) {
        ++*count_;
        lock_->unlock();
    }
    UnlockedCall(const UnlockedCall&) = delete;
    UnlockedCall& operator=(const UnlockedCall&) = delete;
    ~UnlockedCall() {
        lock_->lock();
        --*count_;
    }

private:
    Lock* lock_;
    std::size_t* count_;
};

}  // namespace

Executor::Executor(const std::vector<std::shared_ptr<Backend>>& backends, std::size_t queues,
                   const Log& log, const Trace& trace)
    : log_(&log), trace_(&trace), totals_(backends.size()) {
    for (const auto& backend : backends) {
        auto& lanes = device_lanes_.emplace_back();
        while (lanes.size() < (backend->driver().synchronous ? 1 : queues)) {
            Lane& lane = *lanes.emplace_back(std::make_unique<Lane>());
            lane.backend = backend.get();
            lane.queue = lanes.size() - 1;
        }
    }
    for (std::size_t i = 0; i < shared_host_lanes; ++i) (void)add_host_lane();
}

Executor::~Executor() {
    drain();
}

TaskPtr Executor::host_task(std::function<void()> function, Lane* lane) {
    if (lane == nullptr) {
        const std::lock_guard lock(mutex_);
        const auto first = host_lanes_.begin();
        lane = &*std::ranges::min_element(first, first + shared_host_lanes, {}, &Lane::held_back);
    }
    auto task = make_recycled<Task>();
    task->lane = lane;
    task->work = std::move(function);
    task->defers_failure = defers_failures_;
    return task;
}

TaskPtr Executor::device_task(std::size_t device, std::size_t queue, Command command) const {
    auto task = make_recycled<Task>();
    task->lane = device_lanes_[device][queue].get();
    task->device = device;
    task->work = std::move(command);
    task->defers_failure = defers_failures_;
    return task;
}

Lane& Executor::add_host_lane() {
    Lane& lane = host_lanes_.emplace_back();
    lane.queue = host_lanes_.size() - 1;
    return lane;
}

bool Executor::can_start_here(const Task& task) {
    const Lane& lane = *task.lane;
    if (lane.held_back > 0 || lane.exclusive_waits > 0 || lane.backend == nullptr ||
        lane.backend->driver().synchronous) {
        return false;
    }
    return find_predecessor(task, [&](const TaskPtr& earlier) {
               return !earlier->done() &&
                      (!driver_orders(task, earlier) || earlier->state != Task::State::submitted ||
                       earlier->lane->exclusive_waits > 0);
           }) == nullptr;
}

void Executor::submit(const TaskPtr& task) {
    Lane& lane = *task->lane;
    // An event holds up other queues on NVIDIA, so none is added until something comes after it.
    if (is_due_an_event(lane)) {
        flush({lane.last});
        poll();  // What has ended is freed while it is still in the caches.
    }
    if (is_due_an_event(lane) || !lane.last || lane.last->done()) lane.untracked = {};
    lane.untracked =
        task->tracking < Tracking::end
            ? Lane::Untracked{lane.untracked.commands + 1, lane.untracked.seconds + task->seconds}
            : Lane::Untracked{};

    std::unique_lock lock(mutex_);
    task->serial = ++serial_;
    if (lane.last) {
        lane.last->open = false;
    } else {
        used_lanes_.push_back(&lane);
    }
    lane.last = task;
    for_each_predecessor(*task, [](const TaskPtr& earlier) { earlier->open = false; });
    if (can_start_here(*task) && start(task, false, lock)) return;
    ++lane.held_back;
    lock.unlock();
    lane.worker.post([this, task] { run_held_back(task); });
}

bool Executor::enqueue_in(Task& batch, const BatchedCommand& command) {
    Lane& lane = *batch.lane;
    if (!batch.open || has_pending_failure_ || lane.exclusive_waits > 0 || is_due_an_event(lane))
        return false;
    try {
        batch.fence = lane.backend->submit(lane.queue, command.run, {}, command.tracking);
    } catch (const std::exception&) {
        // It is tried again as a task of its own, whose failure does not spoil these.
        batch.open = false;
        return false;
    }
    ++batch.commands;
    batch.amount += command.items;
    batch.seconds += command.seconds;
    ++lane.untracked.commands;
    lane.untracked.seconds += command.seconds;
    return true;
}

void Executor::run_held_back(const TaskPtr& task) {
    for_each_predecessor(*task, [&](const TaskPtr& earlier) {
        if (!driver_orders(*task, earlier)) return wait(earlier);
        std::unique_lock lock(mutex_);
        earlier->lane->progress.wait(lock, [&] { return earlier->state != Task::State::queued; });
    });
    std::unique_lock lock(mutex_);
    if (task->lane->backend != nullptr && start(task, true, lock)) return;
    lock.unlock();
    finish_on_host(task);
}

/// The second half of a staged download is let be, as only its slot may still have the bytes.
void Executor::interrupt(Task& task) const {
    if (pending_failure_ && has_several_devices() && !task.failure && task.defers_failure &&
        (task.replica || task.tag != 0) && task.role != Task::Role::stage_out)
        task.failure = pending_failure_;
}

/// Hands a task to its driver. False if it has failed instead.
bool Executor::start(const TaskPtr& task, bool held_back, std::unique_lock<std::mutex>& lock) {
    if (!must_start(*task)) {
        inherit_failure(*task);
        interrupt(*task);
    }
    if (task->failure) return false;
    Lane& lane = *task->lane;
    InlineVector<Fence, 4> fences;
    for_each_predecessor(*task, [&](const TaskPtr& earlier) {
        if (!earlier->done() && earlier->lane != &lane && !is_send_of(*task, earlier))
            fences.push_back(earlier->fence);
    });
    // Nobody is at hand to flush the tasks that were held back, so the last has an event, and a few
    // of a long run. One for each would make the worker too slow ever to catch up.
    const bool needs_event =
        held_back && (task->tracking != Tracking::none_short || lane.held_back == 1 ||
                      ++lane.held_back_starts % max_untracked_commands == 0);
    const Tracking tracking =
        needs_event ? std::max(task->tracking, Tracking::end) : task->tracking;
    try {
        // A brief command is enqueued in less time than it takes to let others in.
        std::optional<UnlockedCall> unlocked;
        if (held_back || tracking != Tracking::none_short) unlocked.emplace(lock, driver_calls_);
        if (tracking == Tracking::times) task->started = Clock::now();
        task->fence = lane.backend->submit(lane.queue, std::get<Command>(task->work),
                                           {fences.begin(), fences.end()}, tracking);
    } catch (...) {
        fail(*task, std::current_exception());
        return false;
    }
    in_flight_.store(in_flight_ + 1, std::memory_order_relaxed);
    task->state.store(Task::State::submitted, std::memory_order_release);
    task->open = task->is_batch() && !held_back;
    lane.in_flight.push_back(task);
    if (held_back) --lane.held_back;
    lane.progress.notify_all();
    return true;
}

/// Ends a task that no driver has: a host function, or one that has failed. Even that one is done
/// only after all that came before it, since later tasks wait for it in their place.
void Executor::finish_on_host(const TaskPtr& task) {
    Lane& lane = *task->lane;
    for_each_predecessor(*task, [&](const TaskPtr& earlier) { wait(earlier); });
    DeferredReleases releases;
    std::unique_lock lock(mutex_);
    const TaskPtr previous = lane.in_flight.empty() ? nullptr : lane.in_flight.back();
    inherit_failure(*task);
    interrupt(*task);
    lock.unlock();
    if (previous) wait(previous);

    if (!task->failure) {
        task->started = Clock::now();
        std::get<std::function<void()>>(task->work)();
        task->seconds = seconds_since(task->started);
    }
    lock.lock();
    --lane.held_back;
    mark_done(task, releases);
}

/// Marks done a task that its driver has ended, and with it all that must have ended before.
void Executor::retire(const TaskPtr& task, DeferredReleases& releases) {
    for (Tasks others; !task->done();) {
        while (!others.empty() && others.back()->done()) others.pop_back();
        Lane& lane = *(others.empty() ? task : others.back())->lane;
        const TaskPtr oldest = lane.in_flight.front();
        if (const auto* open =
                find_predecessor(*oldest, [](const auto& t) { return !t->done(); })) {
            others.push_back(*open);
            continue;
        }
        lane.in_flight.pop_front();
        in_flight_.store(in_flight_ - 1, std::memory_order_relaxed);
        inherit_failure(*oldest);
        try {
            const Timing timing = lane.backend->collect(oldest->fence);
            if (!oldest->is_batch()) oldest->seconds = timing.seconds;
            oldest->started += std::chrono::duration_cast<Clock::duration>(
                std::chrono::duration<double>(timing.delay));
        } catch (...) {
            if (!oldest->failure) fail(*oldest, std::current_exception());
        }
        mark_done(oldest, releases);
    }
}

void Executor::mark_done(const TaskPtr& done, DeferredReleases& releases) {
    Task& task = *done;
    tally(task, totals_);
    record(*trace_, task);
    task.open = false;
    if (pending_failure_ && task.failure && task.defers_failure) {
        task.recovery = Task::RecoveryState::pending;
        failed_tasks_.push_back(done);
    } else {
        std::ranges::move(task.holds, std::back_inserter(releases));
        task.holds.clear();
    }
    task.inputs = {};
    task.after = {};
    task.work = {};
    task.state.store(Task::State::done, std::memory_order_release);
    if (task.failure) ++failure_epoch_;
    task.lane->progress.notify_all();
}

void Executor::fail(Task& task, const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const DeviceError& cause) {
        const std::string_view others = task.commands > 1 ? ", or a launch queued with it" : "";
        const std::string message =
            task.kernel.empty()
                ? fmt::format("moving an array: {}", cause.what())
                : fmt::format("kernel '{}'{}: {}", task.kernel, others, cause.what());
        (*log_)(LogLevel::error, "{}", message);
        task.failure =
            std::make_shared<Failure>(std::make_exception_ptr(DeviceError(message, cause.code())));
        task.is_origin = true;
    } catch (const BuildError&) {
        task.failure = std::make_shared<Failure>(error);
        task.is_origin = true;
    } catch (const std::exception& cause) {
        task.failure = std::make_shared<Failure>(std::make_exception_ptr(Error(cause.what())));
    }
    if (pending_failure_) return;
    if (!task.defers_failure) return note_locked(task.failure);
    pending_failure_ = task.failure;
    has_pending_failure_ = true;
}

void Executor::fail_unsubmitted(Task& task, const std::exception_ptr& error) {
    const std::lock_guard lock(mutex_);
    fail(task, error);
}

Tasks Executor::take_failed_tasks() {
    const std::lock_guard lock(mutex_);
    return std::exchange(failed_tasks_, {});
}

void Executor::resolve_failure() {
    const std::lock_guard lock(mutex_);
    pending_failure_ = nullptr;
    ++failure_epoch_;
    has_pending_failure_ = false;
}

void Executor::wait(const TaskPtr& task) {
    if (task->done()) return;
    DeferredReleases releases;
    std::unique_lock lock(mutex_);
    task->lane->progress.wait(lock, [&] { return task->state != Task::State::queued; });
    if (task->done()) return;
    task->open = false;
    const auto time_limit = time_limit_for(*task);
    const TaskPtr* found = find_predecessor(*task, [&](const TaskPtr& earlier) {
        return earlier->is_batch() && !earlier->done() &&
               (earlier->lane != task->lane || !time_limit);
    });
    if (found != nullptr) {
        // Waits are the only clock that a batch has, so one behind other work is waited for alone.
        const TaskPtr batch = *found;
        const Unlocked unlocked(lock);
        wait(batch);
    }
    Lane& lane = *task->lane;
    // The quickest wait keeps others from the queue. Those that come later are held back. Those
    // that are on their way to it already get an event to wait for instead.
    const bool is_untracked = task->tracking < Tracking::end;
    const bool is_exclusive = is_untracked && driver_calls_ == 0;
    if (is_exclusive) ++lane.exclusive_waits;
    lock.unlock();
    const Clock::time_point start = Clock::now();
    if (is_untracked && !is_exclusive) lane.backend->flush(task->fence);
    lane.backend->wait(task->fence);
    if (time_limit && seconds_since(start) > *time_limit) ++forecast_misses_;
    lock.lock();
    if (is_exclusive) --lane.exclusive_waits;
    retire(task, releases);
}

void Executor::wait(const Tasks& tasks) {
    // The last usually stands for all the others.
    std::for_each(tasks.rbegin(), tasks.rend(), [&](const TaskPtr& task) { wait(task); });
}

Tasks Executor::last_tasks() {
    Tasks last;
    const std::lock_guard lock(mutex_);
    for (const Lane* lane : used_lanes_) {
        if (!lane->last->done()) last.push_back(lane->last);
    }
    return last;
}

void Executor::flush(const Tasks& tasks) {
    for (const TaskPtr& task : tasks) {
        if (task->tracking >= Tracking::end || task->state != Task::State::submitted) continue;
        std::unique_lock lock(mutex_);
        task->open = false;
        if (task->lane->exclusive_waits > 0) continue;
        const UnlockedCall unlocked(lock, driver_calls_);
        task->lane->backend->flush(task->fence);
    }
}

void Executor::flush() {
    flush(last_tasks());
}

void Executor::drain() {
    const Tasks last = last_tasks();
    if (last.size() > 1) flush(last);
    wait(last);
}

void Executor::poll() {
    if (is_idle()) return;
    DeferredReleases releases;
    const std::lock_guard lock(mutex_);
    for (Lane* lane : used_lanes_) {
        while (!lane->in_flight.empty() && lane->backend->poll(lane->in_flight.front()->fence)) {
            retire(TaskPtr(lane->in_flight.front()), releases);
        }
    }
}

void Executor::note_locked(const std::shared_ptr<Failure>& failure) {
    std::erase_if(failures_,
                  [&](const auto& known) { return known == failure || known->raised(); });
    if (failures_.size() < max_kept_failures) failures_.push_back(failure);
}

void Executor::note(const std::shared_ptr<Failure>& failure) {
    const std::lock_guard lock(mutex_);
    note_locked(failure);
}

void Executor::raise_unseen() {
    const std::lock_guard lock(mutex_);
    for (const auto& failure : failures_) {
        if (!failure->raised()) failure->raise();
    }
}

std::vector<DeviceReport> Executor::totals() {
    const std::lock_guard lock(mutex_);
    return totals_;
}

}  // namespace yoke::detail
