#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "exec/job.hpp"
#include "issue/backlog.hpp"
#include "memory/array_state.hpp"
#include "memory/transfer_manager.hpp"
#include "support/lock.hpp"
#include "support/worker.hpp"

namespace yoke::detail {

/// Work on arrays that has yet to be turned into tasks.
struct Operation {
    struct Use {
        ArrayPtr array;
        Region written{};  ///< Lost if the operation cannot be issued.
        /// Set if all that it does is to bring these bytes to the host. It need then wait only for
        /// operations that write them.
        std::optional<Interval> fetched{};
        bool only_reads = false;  ///< It need wait only for operations that write.
    };
    std::vector<Use> uses;

    /// Submits the tasks. It is given the lock only where it may release it and wait; without one,
    /// if it would have to, it returns false and is called again with one.
    std::function<bool(Lock*)> issue;
};

struct Deferred {
    Operation operation;
    std::shared_ptr<Job> job;
    std::uint64_t serial = 0;
    bool held = false;
    bool resumed = false;
};

/// Issues the operations on each array in program order, and never keeps their caller waiting.
///
/// Most are issued at once, on the caller's thread. One that must first wait, for a measurement, a
/// compilation or memory, is deferred to one of the scheduler's threads, and so are later ones on
/// its arrays.
class Scheduler {
public:
    Scheduler(std::mutex& mutex, Executor& executor, TransferManager& transfers, Backlog& backlog)
        : mutex_(&mutex), executor_(&executor), transfers_(&transfers), backlog_(&backlog) {}

    /// The mutex must be held. `job` is what the operation adds its tasks to.
    void submit(Operation operation, const std::shared_ptr<Job>& job);

    /// Gives an operation its place in the order, but does not issue it until it is released. Both
    /// need the mutex. Operations must be released in the order in which they were held.
    [[nodiscard]] std::shared_ptr<Deferred> hold(Operation operation, const JobPtr& job);
    void release(const std::shared_ptr<Deferred>& deferred);

    void wait_until_issued(Lock& lock, const Job& job);

    /// Waits until all that has been submitted so far is issued.
    void flush(Lock& lock);

    /// Waits until no operation is half issued. None is then begun before resume().
    void pause(Lock& lock);
    void resume();

    /// From now on operations only fail. The mutex must be held.
    void abandon() { abandoned_ = true; }

private:
    bool attempt(Operation& operation, Job& job, Lock* lock);
    bool issue(Operation& operation, Job& job, Lock* lock);
    std::shared_ptr<Deferred> defer(Operation operation, const JobPtr& job);
    void resume_if_first(const std::shared_ptr<Deferred>& deferred);
    void finish(const Deferred& deferred);

    struct Thread {
        std::size_t load = 0;
        Worker worker;
    };

    std::mutex* mutex_;
    Executor* executor_;
    TransferManager* transfers_;
    Backlog* backlog_;
    std::condition_variable issued_;
    std::uint64_t serial_ = 0;
    std::set<std::uint64_t> unissued_;
    std::size_t issuing_ = 0;
    bool paused_ = false;
    bool abandoned_ = false;
    std::array<Thread, 8> threads_;
};

}  // namespace yoke::detail
