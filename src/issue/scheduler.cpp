#include "issue/scheduler.hpp"

#include <algorithm>
#include <ranges>

#include <yoke/error.hpp>

#include "support/lock.hpp"

namespace yoke::detail {
namespace {

bool is_clear_of_deferred(const Operation::Use& use) {
    return std::ranges::none_of(use.array->deferred, [&](const DeferredPtr& earlier) {
        return std::ranges::any_of(earlier->uses, [&](const Operation::Use& other) {
            return other.array == use.array && (!use.only_reads || !other.written.empty()) &&
                   (!use.fetched || !(other.written & *use.fetched).empty());
        });
    });
}

/// Calls `visitor(const Job&)` with a job, and with all that it stands for.
template <class Visitor>
void visit_jobs(const Job& job, const Visitor& visitor) {
    visitor(job);
    for (const Job::Part& part : job.parts) visit_jobs(*part.job, visitor);
}

/// Null if all that the operation was told to follow has been issued.
const Job* unissued_dependency(const Operation& operation) {
    const Job* found = nullptr;
    for (const JobPtr& dependency : operation.dependencies)
        visit_jobs(*dependency, [&](const Job& job) { found = job.issued ? found : &job; });
    return found;
}

void inherit_tasks(Operation& operation) {
    for (const JobPtr& dependency : std::exchange(operation.dependencies, {})) {
        visit_jobs(*dependency, [&](const Job& job) {
            operation.job()->is_cancelled |= job.is_cancelled;
            if (job.is_cancelled) std::rethrow_exception(job.failure->error());
            std::ranges::remove_copy_if(job.tasks, std::back_inserter(operation.job()->after),
                                        &Task::done);
        });
    }
}

/// Keeps a job from ending before the tasks that none of its own has been set to follow.
void add_marker(Executor& executor, Job& job) {
    const TaskPtr marker = executor.host_task([] {});
    marker->after = std::exchange(job.after, {});
    executor.submit(marker);
    job.tasks.push_back(marker);
}

bool is_first(const DeferredPtr& deferred) {
    return std::ranges::all_of(deferred->uses, [&](const Operation::Use& use) {
        return use.array->deferred.front() == deferred;
    });
}

bool is_ready(const DeferredPtr& deferred) {
    return !deferred->is_held && !deferred->has_thread &&
           (deferred->has_begun ||
            (is_first(deferred) && unissued_dependency(*deferred->operation) == nullptr));
}

}  // namespace

void Scheduler::set_failure_handler(std::function<void()> handler) {
    failure_handler_ = std::move(handler);
    executor_->set_defers_failures(true);
}

void Scheduler::abandon_work() {
    is_abandoned_ = true;
    executor_->set_defers_failures(false);
}

bool Scheduler::has_none_to_wait_for(const Operation& operation) const {
    return !is_paused_ && unissued_dependency(operation) == nullptr &&
           std::ranges::all_of(operation.uses(), is_clear_of_deferred);
}

void Scheduler::fail(Operation& operation, std::exception_ptr error) {
    try {
        std::rethrow_exception(error);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is kept as it is.
    } catch (const std::exception& other) {
        error = std::make_exception_ptr(Error(other.what()));
    }
    Job& job = *operation.job();
    job.failure = std::make_shared<Failure>(std::move(error));
    executor_->note(job.failure);
    for (const Operation::Use& use : operation.lost_uses())
        tracker_->lose(*use.array, use.written, job.failure, job.tasks);
}

/// Takes an operation as far as it can go. `error` is what its last wait threw, if anything.
Wait Scheduler::step(Operation& operation, const std::exception_ptr& error) {
    try {
        if (error) std::rethrow_exception(error);
        if (is_abandoned_) throw Error("the work was abandoned, as an exception ended its runtime");
        if (!operation.dependencies.empty()) inherit_tasks(operation);
        if (Wait wait = operation.issue()) return wait;
    } catch (const std::exception&) {
        fail(operation, std::current_exception());
    }
    if (!operation.job()->after.empty()) add_marker(*executor_, *operation.job());
    operation.job()->issued.store(true, std::memory_order_release);
    return {};
}

DeferredPtr Scheduler::defer(std::unique_ptr<Operation> operation, bool has_begun) {
    std::vector<Operation::Use> uses = operation->uses();
    auto deferred = std::make_shared<Deferred>(Deferred{.operation = std::move(operation),
                                                        .uses = std::move(uses),
                                                        .serial = ++serial_,
                                                        .has_begun = has_begun});
    unissued_.insert(deferred->serial);
    if (has_begun) ++half_issued_;
    for (const Operation::Use& use : deferred->uses) {
        deferred->places.push_back(use.array->deferred.insert(use.array->deferred.end(), deferred));
        use.array->awaited = use.fetched.value_or(Interval{});
    }
    if (const Job* awaited = unissued_dependency(*deferred->operation))
        dependents_.emplace(awaited, deferred);
    return deferred;
}

DeferredPtr Scheduler::hold(std::unique_ptr<Operation> operation) {
    backlog_.add(operation->job());
    DeferredPtr deferred = defer(std::move(operation), false);
    deferred->is_held = true;
    return deferred;
}

void Scheduler::release(const DeferredPtr& deferred) {
    deferred->is_held = false;
    if (is_paused_ || !is_ready(deferred)) return resume(deferred);
    deferred->has_begun = true;
    ++half_issued_;
    if (step(*deferred->operation, nullptr)) return resume(deferred);
    for (const DeferredPtr& next : finish(*deferred)) resume(next);
}

/// Gives it a thread, if it is ready for one.
void Scheduler::resume(const DeferredPtr& deferred) {
    if (!is_ready(deferred)) return;
    deferred->has_thread = true;
    Thread& thread = *std::ranges::min_element(threads_, {}, &Thread::load);
    ++thread.load;
    thread.worker.post([this, &thread, deferred] {
        issue_from(deferred);
        const Guard guard(mutex_);
        --thread.load;
    });
}

/// Issues an operation, and goes on with one that has waited for it while there is any.
void Scheduler::issue_from(DeferredPtr deferred) {
    while (deferred) {
        const DeferredPtr own = std::exchange(deferred, nullptr);  // It ends without the lock.
        Lock lock(mutex_);
        if (!own->has_begun) {
            // A pause waits for those that have begun, and one of them may be next for this thread.
            if (is_paused_) return await_end_of_pause(own);
            own->has_begun = true;
            ++half_issued_;
        }
        std::exception_ptr error;
        while (const Wait wait = step(*own->operation, error)) {
            try {
                const Unlocked unlocked(lock);
                wait();
            } catch (const std::exception&) {
                error = std::current_exception();
            }
            if (error || !executor_->must_give_way_to_failure()) continue;
            own->has_begun = false;
            --half_issued_;
            start_failure_handler();
            changed_.notify_all();
            return await_end_of_pause(own);
        }
        for (const DeferredPtr& next : finish(*own)) {
            if (deferred || !is_ready(next)) {
                resume(next);
            } else {
                next->has_thread = true;
                deferred = next;
            }
        }
    }
}

void Scheduler::await_end_of_pause(const DeferredPtr& deferred) {
    deferred->has_thread = false;
    paused_.push_back(deferred);
}

/// Gives the operations that may now be ready.
std::vector<DeferredPtr> Scheduler::finish(const Deferred& deferred) {
    std::vector<DeferredPtr> next;
    for (std::size_t u = 0; u < deferred.uses.size(); ++u) {
        std::list<DeferredPtr>& waiting = deferred.uses[u].array->deferred;
        waiting.erase(deferred.places[u]);
        if (!waiting.empty()) next.push_back(waiting.front());
    }
    take_dependents(*deferred.operation->job(), next);
    unissued_.erase(deferred.serial);
    --half_issued_;
    changed_.notify_all();
    return next;
}

void Scheduler::take_dependents(const Job& issued, std::vector<DeferredPtr>& next) {
    while (auto entry = dependents_.extract(&issued)) {
        next.push_back(entry.mapped());
        if (const Job* another = unissued_dependency(*entry.mapped()->operation))
            dependents_.emplace(another, entry.mapped());
    }
}

JobPtr Scheduler::add_user_job() {
    return *user_jobs_.insert(std::make_shared<Job>()).first;
}

void Scheduler::end_user_job(const JobPtr& job, const std::exception_ptr& error) {
    if (user_jobs_.erase(job) == 0) return;
    if (error) job->failure = std::make_shared<Failure>(error);
    job->is_cancelled = error != nullptr;
    job->issued = true;
    std::vector<DeferredPtr> dependents;
    take_dependents(*job, dependents);
    for (const DeferredPtr& dependent : dependents) resume(dependent);
    changed_.notify_all();
}

void Scheduler::start_failure_handler() {
    if (!executor_->has_pending_failure() || std::exchange(is_paused_, true)) return;
    failure_thread_.post([this] {
        Lock lock(mutex_);
        changed_.wait(lock, [&] { return half_issued_ == 0; });
        executor_->set_defers_failures(false);
        {
            const Unlocked unlocked(lock);
            executor_->drain();
            failure_handler_();
        }
        executor_->set_defers_failures(!is_abandoned_);
        executor_->resolve_failure();
        is_paused_ = false;
        for (const DeferredPtr& deferred : std::exchange(paused_, {})) resume(deferred);
        changed_.notify_all();
    });
}

void Scheduler::settle_failures() {
    if (!executor_->has_pending_failure()) return;
    Lock lock(mutex_);
    while (executor_->has_pending_failure()) {
        start_failure_handler();
        changed_.wait(lock);
    }
}

void Scheduler::throttle() {
    if (!backlog_.is_full()) return;
    run([&]() -> Wait {
        if (!user_jobs_.empty()) return {};
        executor_->poll();
        backlog_.sweep();
        const JobPtr job = backlog_.job_to_await();
        if (!job) return {};
        return [this, job] { await(*job); };
    });
}

/// A caller that outruns the scheduler's threads would never issue work again unless it let them
/// catch up.
void Scheduler::await_room() {
    {
        Lock lock(mutex_);
        changed_.wait(
            lock, [&, last = serial_] { return !user_jobs_.empty() || has_issued_up_to(last); });
    }
    throttle();
}

void Scheduler::await_issue(const Job& job) {
    if (job.issued) return;
    Lock lock(mutex_);
    changed_.wait(lock, [&] { return job.issued.load(); });
}

void Scheduler::flush() {
    Lock lock(mutex_);
    changed_.wait(lock, [&, last = serial_] { return has_issued_up_to(last); });
}

bool Scheduler::poll(const Job& job) {
    if (!job.issued) return false;
    Tasks untracked;
    visit_jobs(job, [&](const Job& each) {
        if (!each.issued) return;
        for (const TaskPtr& task : each.tasks) {
            if (task->tracking < Tracking::end && (untracked.empty() || untracked.back() != task))
                untracked.push_back(task);
        }
    });
    executor_->flush(untracked);
    executor_->poll();
    const Guard guard(mutex_);
    start_failure_handler();
    return job.done();
}

std::uint64_t Scheduler::pending() {
    executor_->flush();
    executor_->poll();
    const Guard guard(mutex_);
    start_failure_handler();
    backlog_.sweep();
    return backlog_.operations();
}

void Scheduler::await(const Job& job) {
    for (const Job::Part& part : job.parts | std::views::reverse) await(*part.job);
    await_issue(job);
    executor_->wait(job.tasks);
    settle_failures();
}

void Scheduler::drain() {
    flush();
    executor_->drain();
    settle_failures();
}

void Scheduler::drain_for_good() {
    {
        const Guard guard(mutex_);
        for (const JobPtr& job : std::set(user_jobs_))
            end_user_job(job, std::make_exception_ptr(Error("a user job was never ended")));
    }
    drain();
}

}  // namespace yoke::detail
