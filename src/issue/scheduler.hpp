#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "issue/backlog.hpp"
#include "issue/operation.hpp"
#include "memory/access_tracker.hpp"
#include "support/worker.hpp"

namespace yoke::detail {

/// An operation that waits for its turn, or for something that it needs.
struct Deferred {
    std::unique_ptr<Operation> operation;
    std::vector<Operation::Use> uses;
    std::vector<std::list<std::shared_ptr<Deferred>>::iterator> places{};  ///< By use.
    std::uint64_t serial = 0;
    bool is_held = false;
    bool has_begun = false;  ///< It has been asked to issue, and may have submitted tasks.
    bool has_thread = false;
};

using DeferredPtr = std::shared_ptr<Deferred>;

/// Issues the operations on each array in program order, and never keeps their caller waiting.
///
/// Most are issued at once, on the caller's thread. One that must first wait, for a measurement, a
/// compilation or memory, is deferred to one of the scheduler's threads, and so are later ones on
/// its arrays.
///
/// Its lock guards every array, and all that is learnt about speeds. Whoever has it cannot release
/// it early, so nothing under it waits: a step gives a Wait instead, and is called again.
class Scheduler {
public:
    using Guard = std::lock_guard<std::mutex>;

    Scheduler(Executor& executor, AccessTracker& tracker)
        : executor_(&executor), tracker_(&tracker) {}

    /// From now on failures are pending until `handler` has dealt with them. That runs on a thread
    /// of the scheduler's, without the lock, while no task is queued and no operation is issued.
    void set_failure_handler(std::function<void()> handler);

    [[nodiscard]] Guard lock() { return Guard(mutex_); }

    // The lock must be held for these.

    /// Whether there is nothing to wait for, so that an operation will be asked to issue at once.
    [[nodiscard]] bool is_idle() const {
        return unissued_.empty() && user_jobs_.empty() && !is_paused_;
    }
    template <class Kind>
    JobPtr submit(Kind operation) {
        JobPtr job = operation.job();
        const bool has_begun = is_idle() || has_none_to_wait_for(operation);
        if (!has_begun || step(operation, nullptr))
            resume(defer(std::make_unique<Kind>(std::move(operation)), has_begun));
        backlog_.add(job);
        return job;
    }
    /// See SimpleOperation.
    template <class Function>
    JobPtr submit(const std::vector<Operation::Use>& uses, Function function,
                  std::vector<JobPtr> dependencies = {}) {
        SimpleOperation operation(uses, [this, uses, function = std::move(function)](Job& job) {
            executor_->poll();
            for (const Operation::Use& use : uses) tracker_->tidy(*use.array);
            return function(job);
        });
        operation.dependencies = std::move(dependencies);
        return submit(std::move(operation));
    }

    /// Gives an operation its place in the order, but does not issue it until it is released.
    [[nodiscard]] DeferredPtr hold(std::unique_ptr<Operation> operation);
    void release(const DeferredPtr& deferred);

    /// A job that ends when the caller says so, as an OpenCL user event does. While there is one,
    /// nobody waits for room in the backlog, as that caller may be the one who is to end it.
    [[nodiscard]] JobPtr add_user_job();
    /// With an error it is cancelled; see Job::is_cancelled. One that has ended is left as it is.
    void end_user_job(const JobPtr& job, const std::exception_ptr& error);

    /// See Backlog::abandon().
    void abandon_array(std::uint64_t bytes) { backlog_.abandon(bytes); }
    /// From now on operations only fail, and failures stand.
    void abandon_work();

    // It must not be held for these.

    /// Calls `attempt()` with the lock until it gives no wait, and waits without it in between.
    template <class Step>
    void run(Step attempt) {
        const auto locked = [&]() -> Wait {
            const Guard guard(mutex_);
            return attempt();
        };
        while (const Wait wait = locked()) wait();
    }

    /// Whoever is about to queue more calls it first. It waits while too much is queued, or a
    /// failure is pending.
    void admit() {
        if (backlog_.is_full()) await_room();
        settle_failures();
    }
    /// Waits while too much is queued.
    void throttle();
    /// Blocks until no failure is pending.
    void settle_failures();
    /// Blocks until the job, or all that has been submitted so far, is issued.
    void await_issue(const Job& job);
    void flush();
    /// Whether the job has ended. It starts what is unflushed of it, and never waits.
    [[nodiscard]] bool poll(const Job& job);
    /// The operations that have yet to end. It never waits.
    [[nodiscard]] std::uint64_t pending();
    /// Blocks until the job has ended.
    void await(const Job& job);
    /// Blocks until all work has ended.
    void drain();
    /// The same, for when nobody is left to end the user jobs, which are cancelled.
    void drain_for_good();

private:
    struct Thread {
        std::size_t load = 0;
        Worker worker;
    };

    [[nodiscard]] bool has_none_to_wait_for(const Operation& operation) const;
    Wait step(Operation& operation, const std::exception_ptr& error);
    void fail(Operation& operation, std::exception_ptr error);
    DeferredPtr defer(std::unique_ptr<Operation> operation, bool has_begun);
    void resume(const DeferredPtr& deferred);
    void issue_from(DeferredPtr deferred);
    void await_end_of_pause(const DeferredPtr& deferred);
    [[nodiscard]] std::vector<DeferredPtr> finish(const Deferred& deferred);
    void take_dependents(const Job& issued, std::vector<DeferredPtr>& next);
    void start_failure_handler();
    [[nodiscard]] bool has_issued_up_to(std::uint64_t serial) const {
        return unissued_.empty() || *unissued_.begin() > serial;
    }
    void await_room();

    Executor* executor_;
    AccessTracker* tracker_;
    std::function<void()> failure_handler_;

    std::mutex mutex_;
    std::condition_variable changed_;
    Backlog backlog_;
    std::uint64_t serial_ = 0;
    std::set<std::uint64_t> unissued_;
    std::multimap<const Job*, DeferredPtr> dependents_;  ///< By a job that is not yet issued.
    std::set<JobPtr> user_jobs_;                         ///< That have not ended.
    std::size_t half_issued_ = 0;
    bool is_paused_ = false;           ///< For the failure handler.
    std::vector<DeferredPtr> paused_;  ///< Those whose turn has come meanwhile.
    bool is_abandoned_ = false;
    // Last, so that they end first.
    Worker failure_thread_;
    std::array<Thread, 8> threads_;
};

}  // namespace yoke::detail
