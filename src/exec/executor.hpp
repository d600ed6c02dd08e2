#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "exec/job.hpp"
#include "exec/lane.hpp"
#include "support/log.hpp"
#include "support/trace.hpp"

namespace yoke::detail {

/// One more kernel command for a batch.
struct BatchedCommand {
    const Command& run;
    std::uint64_t items = 0;
    double seconds = 0;  ///< As forecast.
    Tracking tracking = Tracking::none_short;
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

    // One thread at a time may call these: the submitter.

    /// It is yet to be submitted. With no lane, it takes one of a few that are shared.
    [[nodiscard]] TaskPtr host_task(std::function<void()> function, Lane* lane = nullptr);
    [[nodiscard]] TaskPtr device_task(std::size_t device, std::size_t queue, Command command) const;
    [[nodiscard]] Lane& add_host_lane();
    /// All that it waits for must have been submitted. With a failure set, it only fails.
    void submit(const TaskPtr& task);
    /// Adds a command to a batch, and calls `declare()` while that is sure not to end. False, with
    /// nothing run, if the batch takes no more.
    template <class Declare>
    bool append(Task& batch, const BatchedCommand& command, Declare declare) {
        const std::lock_guard lock(mutex_);
        if (!enqueue_in(batch, command)) return false;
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
    /// Counts the waits for batches that took far longer than their forecast.
    [[nodiscard]] std::uint64_t forecast_misses() const { return forecast_misses_; }

    /// Whether the failure of a task that is made now will be *pending*: kept from its waiters
    /// until resolve_failure().
    [[nodiscard]] bool defers_failures() const { return defers_failures_; }
    void set_defers_failures(bool defers) { defers_failures_ = defers; }
    /// Whether the work that fails may then be done elsewhere. If so, while a failure is pending,
    /// any task that could be issued again fails too, rather than start and overwrite something.
    [[nodiscard]] bool expects_redo() const { return defers_failures_ && has_several_devices(); }
    [[nodiscard]] bool has_several_devices() const { return device_lanes_.size() > 1; }
    [[nodiscard]] bool has_pending_failure() const { return has_pending_failure_; }
    /// Whether work that is half issued must stop until a failure is resolved. It may need the
    /// memory that the failed tasks hold, and with one device it cannot fail and be redone instead.
    [[nodiscard]] bool must_give_way_to_failure() const {
        return has_pending_failure_ && !has_several_devices();
    }
    /// The tasks that have ended with their failure pending. They still have their holds.
    [[nodiscard]] Tasks take_failed_tasks();
    void resolve_failure();
    /// Changes whenever a task ends in failure, or a pending failure is resolved.
    [[nodiscard]] std::uint64_t failure_epoch() const { return failure_epoch_; }
    /// Fails a task that has not been submitted, for what its device could not provide.
    void fail_unsubmitted(Task& task, const std::exception_ptr& error);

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
    bool enqueue_in(Task& batch, const BatchedCommand& command);
    [[nodiscard]] Tasks last_tasks();
    void run_held_back(const TaskPtr& task);
    bool start(const TaskPtr& task, bool held_back, std::unique_lock<std::mutex>& lock);
    void finish_on_host(const TaskPtr& task);
    void retire(const TaskPtr& task, DeferredReleases& releases);
    void mark_done(const TaskPtr& done, DeferredReleases& releases);
    void interrupt(Task& task) const;
    void fail(Task& task, const std::exception_ptr& error);
    void note_locked(const std::shared_ptr<Failure>& failure);

    const Log* log_;
    const Trace* trace_;
    std::atomic<bool> defers_failures_ = false;
    std::atomic<std::uint64_t> forecast_misses_ = 0;
    // These change under the mutex.
    std::atomic<std::size_t> in_flight_ = 0;  ///< In all lanes.
    std::atomic<bool> has_pending_failure_ = false;
    std::atomic<std::uint64_t> failure_epoch_ = 0;

    std::mutex mutex_;  ///< Guards what follows, and the tasks that have been submitted.
    std::size_t driver_calls_ = 0;  ///< That use a queue, and are under way without the mutex.
    std::shared_ptr<Failure> pending_failure_;
    Tasks failed_tasks_;
    std::uint64_t serial_ = 0;
    std::vector<DeviceReport> totals_;
    std::deque<std::shared_ptr<Failure>> failures_;
    std::vector<Lane*> used_lanes_;
    // Last, so that their workers end first.
    std::vector<std::vector<std::unique_ptr<Lane>>> device_lanes_;
    std::deque<Lane> host_lanes_;
};

}  // namespace yoke::detail
