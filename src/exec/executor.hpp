#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include <yoke/report.hpp>

#include "exec/job.hpp"
#include "support/log.hpp"
#include "support/trace.hpp"
#include "support/worker.hpp"

namespace yoke::detail {

/// A line of tasks that run in order: one of a device's queues, or a host thread.
struct Lane {
    Backend* backend = nullptr;  ///< Null on the host.
    std::size_t queue = 0;       ///< Or, on the host, its number.

    /// What its driver was given since the last command whose end is watched.
    struct Unwatched {
        std::uint64_t commands = 0;
        double seconds = 0;
    };

    Unwatched unwatched;        ///< The submitter's.
    std::size_t held_back = 0;  ///< Tasks that wait for the worker.
    std::deque<TaskPtr> in_flight;
    TaskPtr last;  ///< Only a submitter changes it, so a submitter may read it.
    std::condition_variable progress;
    Worker worker;
};

/// Runs tasks as soon as their order allows.
///
/// A task goes to its driver from the calling thread if all that it waits for is done, or is
/// already with that driver. Otherwise its lane's worker waits and submits it, since commands gated
/// on user events hang some drivers. Tasks wait only for earlier ones, so no cycle can form.
class Executor {
public:
    Executor(const std::vector<std::shared_ptr<Backend>>& backends, std::size_t queues,
             const Log& log, const Trace& trace);
    ~Executor();

    [[nodiscard]] std::span<const std::unique_ptr<Lane>> queues(std::size_t device) const {
        return device_lanes_[device];
    }

    // One thread at a time may call these four: the submitter.

    /// One of a few for odd jobs; an idle one if there is any.
    [[nodiscard]] Lane& host_lane();
    [[nodiscard]] Lane& add_host_lane();
    /// All that it waits for must have been submitted. With a failure set, it only fails.
    void submit(const TaskPtr& task);

    /// Adds commands, which will take about `seconds`, to a train, and calls `declare()` while that
    /// is sure not to end. False, with nothing run, if the train cannot be joined.
    template <class Declare>
    bool join(Task& train, std::span<const Command> runs, double seconds, Tracking watch,
              Declare declare) {
        const std::lock_guard lock(mutex_);
        if (!append(train, runs, seconds, watch)) return false;
        declare();
        return true;
    }

    /// Has the devices start these tasks, or all, and show when they end.
    void flush(const Tasks& tasks);
    void flush();

    /// Blocks until it is done.
    void wait(const TaskPtr& task);
    void wait(const Tasks& tasks);
    /// Blocks until all that has been submitted is done.
    void drain();
    /// Marks what has ended as done, and frees what that held.
    void poll();

    /// Whether no driver has a task.
    [[nodiscard]] bool is_idle() const { return in_flight_ == 0; }

    /// Counts the waits for trains that took far longer than their forecast.
    [[nodiscard]] std::uint64_t surprises() const { return surprises_; }

    /// Fails a task that has not been submitted, for what its device could not provide.
    void forfeit(Task& task, const std::exception_ptr& error);

    /// Whether a covered task has failed since end_trouble(). Meanwhile any task that could be
    /// redone fails too, rather than start.
    [[nodiscard]] bool is_troubled() const { return is_troubled_; }
    /// The covered tasks that have ended in failure meanwhile. They still have their holds.
    [[nodiscard]] Tasks take_casualties();
    void end_trouble();

    /// Records a failure for raise_unseen().
    void note(const std::shared_ptr<Failure>& failure);
    /// Raises the earliest failure that has not been raised, if there is one.
    void raise_unseen();

    /// Of the tasks that are done, by device.
    [[nodiscard]] std::vector<DeviceReport> totals();

private:
    /// What done tasks held, to be freed once the mutex is not.
    using DeferredReleases = InlineVector<std::shared_ptr<const void>, 16>;

    [[nodiscard]] static bool can_start_here(const Task& task);
    bool append(Task& train, std::span<const Command> runs, double seconds, Tracking watch);
    [[nodiscard]] Tasks last_tasks();
    void run_held_back(const TaskPtr& task);
    bool start(const TaskPtr& task, bool held_back, std::unique_lock<std::mutex>& lock);
    void finish_on_host(const TaskPtr& task);
    void retire(const TaskPtr& task, DeferredReleases& remains);
    void mark_done(const TaskPtr& done, DeferredReleases& remains);
    void interrupt(Task& task) const;
    void fail(Task& task, const std::exception_ptr& error);
    void note_locked(const std::shared_ptr<Failure>& failure);

    const Log* log_;
    const Trace* trace_;
    std::atomic<std::uint64_t> surprises_ = 0;
    std::atomic<std::size_t> in_flight_ = 0;  ///< In all lanes. It changes under the mutex.
    std::atomic<bool> is_troubled_ = false;   ///< The same.
    std::mutex mutex_;
    std::shared_ptr<Failure> trouble_;
    Tasks casualties_;
    std::uint64_t serial_ = 0;
    std::vector<DeviceReport> totals_;
    std::deque<std::shared_ptr<Failure>> failures_;
    std::vector<Lane*> used_lanes_;

    // Last, so that their workers end first.
    std::vector<std::vector<std::unique_ptr<Lane>>> device_lanes_;
    std::deque<Lane> host_lanes_;
};

}  // namespace yoke::detail
