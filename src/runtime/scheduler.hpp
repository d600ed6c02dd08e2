#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/array_state.hpp"
#include "runtime/job.hpp"
#include "runtime/mover.hpp"
#include "support/worker.hpp"

namespace yoke::detail {

using Lock = std::unique_lock<std::mutex>;

/// Releases a lock for the length of a scope.
class Unlocked {
public:
    explicit Unlocked(Lock& lock) : lock_(&lock) { lock_->unlock(); }
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;
    ~Unlocked() { lock_->lock(); }

private:
    Lock* lock_;
};

/// Work on arrays that has yet to be turned into tasks.
struct Operation {
    struct Use {
        ArrayPtr array;
        Region written{};  ///< Lost if the operation cannot be issued.
    };
    std::vector<Use> uses;

    /// Submits the tasks. It is given the lock only where it may release it and wait; without one,
    /// if it would have to, it returns false and is called again with one.
    std::function<bool(Lock*)> issue;
};

/// Issues the operations on each array in program order, and never keeps their caller waiting.
///
/// Most are issued at once, on the caller's thread. One that must first wait, for a measurement or
/// a compilation, is deferred to the scheduler's own thread, and so are later ones on its arrays.
class Scheduler {
public:
    Scheduler(std::mutex& mutex, Executor& executor, Mover& mover)
        : mutex_(&mutex), executor_(&executor), mover_(&mover) {}

    /// The mutex must be held. `job` is what the operation adds its tasks to.
    void submit(Operation operation, const std::shared_ptr<Job>& job);

    void wait_until_issued(Lock& lock, const Job& job);

    /// Waits until all that has been submitted so far is issued.
    void flush(Lock& lock);

private:
    bool attempt(Operation& operation, Job& job, Lock* lock);

    std::mutex* mutex_;
    Executor* executor_;
    Mover* mover_;
    std::condition_variable issued_;
    std::uint64_t deferred_count_ = 0;
    std::uint64_t resumed_count_ = 0;
    Worker worker_;
};

}  // namespace yoke::detail
