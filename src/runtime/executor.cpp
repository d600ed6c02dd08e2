#include "runtime/executor.hpp"

#include <algorithm>
#include <chrono>
#include <iterator>

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

constexpr std::size_t odd_job_lanes = 4;
/// Nobody may ever ask for failures, and the earliest tell the most.
constexpr std::size_t most_kept_failures = 64;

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

/// Whether the driver itself can hold `task` back until `earlier` has ended.
bool driver_orders(const Task& task, const Task& earlier) {
    return task.lane->backend != nullptr && task.lane->backend == earlier.lane->backend;
}

void inherit_failure(Task& task) {
    for (const TaskPtr& input : task.inputs) {
        if (!task.failure && input->failed()) task.failure = input->failure;
    }
}

}  // namespace

Executor::Executor(const std::vector<std::shared_ptr<Backend>>& backends, const Log& log)
    : log_(&log),
      totals_(backends.size()),
      first_host_lane_(backends.size() * Backend::queue_count) {
    for (const auto& backend : backends) {
        for (std::size_t queue = 0; queue < Backend::queue_count; ++queue) {
            Lane& lane = lanes_.emplace_back();
            lane.backend = backend.get();
            lane.queue = queue;
        }
    }
    for (std::size_t i = 0; i < odd_job_lanes; ++i) lanes_.emplace_back();
}

Executor::~Executor() {
    drain();
}

Lane& Executor::device_lane(std::size_t device, std::size_t queue) {
    const std::size_t first = device * Backend::queue_count;
    return lanes_[lanes_[first].backend->behaviour().synchronous ? first : first + queue];
}

Lane& Executor::host_lane() {
    const std::lock_guard lock(mutex_);
    const auto first = lanes_.begin() + static_cast<std::ptrdiff_t>(first_host_lane_);
    return *std::ranges::min_element(first, first + odd_job_lanes, {}, &Lane::held_back);
}

Lane& Executor::add_host_lane() {
    const std::lock_guard lock(mutex_);
    return lanes_.emplace_back();
}

bool Executor::can_start_here(const Task& task) {
    const Lane& lane = *task.lane;
    if (lane.held_back > 0 || lane.backend == nullptr || lane.backend->behaviour().synchronous) {
        return false;
    }
    return find_predecessor(task, [&](const TaskPtr& earlier) {
               return !earlier->done() &&
                      !(driver_orders(task, *earlier) && earlier->state == Task::State::submitted);
           }) == nullptr;
}

void Executor::submit(const TaskPtr& task) {
    Lane& lane = *task->lane;
    std::unique_lock lock(mutex_);
    task->serial = ++serial_;
    lane.last = task;
    if (can_start_here(*task)) {
        lock.unlock();
        if (start(task, false)) return;
        lock.lock();
    }
    ++lane.held_back;
    lock.unlock();
    lane.worker.post([this, task] { run_held_back(task); });
}

void Executor::run_held_back(const TaskPtr& task) {
    for_each_predecessor(*task, [&](const TaskPtr& earlier) {
        if (!driver_orders(*task, *earlier)) return wait(earlier);
        std::unique_lock lock(mutex_);
        earlier->lane->progress.wait(lock, [&] { return earlier->state != Task::State::queued; });
    });
    if (task->lane->backend == nullptr || !start(task, true)) finish_on_host(task);
}

/// Hands a task to its driver. False if it has failed instead.
bool Executor::start(const TaskPtr& task, bool held_back) {
    inherit_failure(*task);
    if (task->failure) return false;
    Lane& lane = *task->lane;
    try {
        std::vector<Fence> fences;
        for_each_predecessor(*task, [&](const TaskPtr& earlier) {
            if (!earlier->done() && earlier->lane != &lane) fences.push_back(earlier->fence);
        });
        task->fence = lane.backend->submit(lane.queue, std::get<Command>(task->work), fences);
    } catch (...) {
        const std::lock_guard lock(mutex_);
        fail(*task, std::current_exception());
        return false;
    }
    const std::lock_guard lock(mutex_);
    task->state = Task::State::submitted;
    lane.in_flight.push_back(task);
    if (held_back) --lane.held_back;
    lane.progress.notify_all();
    return true;
}

/// Ends a task that no driver has: a chore, or one that has failed. Even that one is done only
/// after all that came before it, since later tasks wait for it in their place.
void Executor::finish_on_host(const TaskPtr& task) {
    Lane& lane = *task->lane;
    for_each_predecessor(*task, [&](const TaskPtr& earlier) { wait(earlier); });
    Remains remains;
    std::unique_lock lock(mutex_);
    const TaskPtr previous = lane.in_flight.empty() ? nullptr : lane.in_flight.back();
    lock.unlock();
    if (previous) wait(previous);

    inherit_failure(*task);
    if (!task->failure) {
        task->started = std::chrono::steady_clock::now();
        std::get<std::function<void()>>(task->work)();
        task->seconds =
            std::chrono::duration<double>(std::chrono::steady_clock::now() - task->started).count();
    }
    lock.lock();
    --lane.held_back;
    mark_done(*task, remains);
}

/// Marks done a task that its driver has ended, and with it all that must have ended before.
void Executor::retire(const TaskPtr& task, Remains& remains) {
    for (Tasks stack{task}; !stack.empty();) {
        const TaskPtr top = stack.back();
        if (top->done()) {
            stack.pop_back();
            continue;
        }
        Lane& lane = *top->lane;
        const TaskPtr oldest = lane.in_flight.front();
        if (const auto* open =
                find_predecessor(*oldest, [](const auto& t) { return !t->done(); })) {
            stack.push_back(*open);
            continue;
        }
        lane.in_flight.pop_front();
        inherit_failure(*oldest);
        try {
            oldest->seconds = lane.backend->collect(lane.queue);
        } catch (...) {
            if (!oldest->failure) fail(*oldest, std::current_exception());
        }
        mark_done(*oldest, remains);
    }
}

void Executor::mark_done(Task& task, Remains& remains) {
    tally(task, totals_);
    std::ranges::move(task.holds, std::back_inserter(remains));
    task.holds = {};
    task.inputs = {};
    task.after = {};
    task.work = {};
    task.state = Task::State::done;
    task.lane->progress.notify_all();
}

void Executor::fail(Task& task, const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const DeviceError& cause) {
        const std::string message = task.kernel.empty()
                                        ? fmt::format("moving an array: {}", cause.what())
                                        : fmt::format("kernel '{}': {}", task.kernel, cause.what());
        (*log_)(LogLevel::error, "{}", message);
        task.failure =
            std::make_shared<Failure>(std::make_exception_ptr(DeviceError(message, cause.code())));
    } catch (const std::exception& cause) {
        task.failure = std::make_shared<Failure>(std::make_exception_ptr(Error(cause.what())));
    }
    note_locked(task.failure);
}

void Executor::wait(const TaskPtr& task) {
    if (task->done()) return;
    Remains remains;
    std::unique_lock lock(mutex_);
    task->lane->progress.wait(lock, [&] { return task->state != Task::State::queued; });
    if (task->done()) return;
    lock.unlock();
    task->lane->backend->wait(task->fence);
    lock.lock();
    retire(task, remains);
}

void Executor::wait(const Tasks& tasks) {
    // The last usually stands for all the others.
    std::for_each(tasks.rbegin(), tasks.rend(), [&](const TaskPtr& task) { wait(task); });
}

void Executor::drain() {
    Tasks last;
    {
        const std::lock_guard lock(mutex_);
        for (const Lane& lane : lanes_) {
            if (lane.last) last.push_back(lane.last);
        }
    }
    wait(last);
}

void Executor::poll() {
    Remains remains;
    const std::lock_guard lock(mutex_);
    for (Lane& lane : lanes_) {
        while (!lane.in_flight.empty() && lane.backend->poll(lane.in_flight.front()->fence)) {
            retire(TaskPtr(lane.in_flight.front()), remains);
        }
    }
}

void Executor::note_locked(const std::shared_ptr<Failure>& failure) {
    std::erase_if(failures_,
                  [&](const auto& known) { return known == failure || known->raised(); });
    if (failures_.size() < most_kept_failures) failures_.push_back(failure);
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
