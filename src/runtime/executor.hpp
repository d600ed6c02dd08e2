#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include <yoke/report.hpp>

#include "runtime/job.hpp"
#include "support/log.hpp"
#include "support/worker.hpp"

namespace yoke::detail {

/// A line of tasks that run in order: one of a device's queues, or a host thread.
struct Lane {
    Backend* backend = nullptr;  ///< Null on the host.
    std::size_t queue = 0;

    std::size_t held_back = 0;  ///< Tasks that wait for the worker.
    std::deque<TaskPtr> in_flight;
    TaskPtr last;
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
    Executor(const std::vector<std::shared_ptr<Backend>>& backends, const Log& log);
    ~Executor();

    // One thread at a time may call these four.

    [[nodiscard]] Lane& device_lane(std::size_t device, std::size_t queue);
    /// One of a few for odd jobs; an idle one if there is any.
    [[nodiscard]] Lane& host_lane();
    [[nodiscard]] Lane& add_host_lane();
    /// All that it waits for must have been submitted. With a failure set, it only fails.
    void submit(const TaskPtr& task);

    /// Blocks until it is done.
    void wait(const TaskPtr& task);
    void wait(const Tasks& tasks);
    /// Blocks until all that has been submitted is done.
    void drain();
    /// Marks what has ended as done, and frees what that held.
    void poll();

    /// Records a failure for raise_unseen().
    void note(const std::shared_ptr<Failure>& failure);
    /// Raises the earliest failure that has not been raised, if there is one.
    void raise_unseen();

    /// Of the tasks that are done, by device.
    [[nodiscard]] std::vector<DeviceReport> totals();

private:
    /// What done tasks held, to be freed once the mutex is not.
    using Remains = std::vector<std::shared_ptr<const void>>;

    [[nodiscard]] static bool can_start_here(const Task& task);
    void run_held_back(const TaskPtr& task);
    bool start(const TaskPtr& task, bool held_back);
    void finish_on_host(const TaskPtr& task);
    void retire(const TaskPtr& task, Remains& remains);
    void mark_done(Task& task, Remains& remains);
    void fail(Task& task, const std::exception_ptr& error);
    void note_locked(const std::shared_ptr<Failure>& failure);

    const Log* log_;
    std::mutex mutex_;
    std::uint64_t serial_ = 0;
    std::vector<DeviceReport> totals_;
    std::deque<std::shared_ptr<Failure>> failures_;
    std::size_t first_host_lane_ = 0;
    std::deque<Lane> lanes_;  ///< Last, so that its workers end first.
};

}  // namespace yoke::detail
