#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "flow/pool/task_group.hpp"
#include "support/worker.hpp"

namespace yoke::detail {

/// What the copies of a Pool share.
///
/// A task takes its place in the runtime's order at once, as a launch that is held. This only
/// chooses its device, and the moment to let it go. The scheduler's lock guards it.
class PoolState {
public:
    PoolState(std::shared_ptr<Core> core, const PoolOptions& options);
    PoolState(const PoolState&) = delete;
    PoolState& operator=(const PoolState&) = delete;
    ~PoolState();

    // As Pool's.
    void add(const Devices& devices);
    [[nodiscard]] std::vector<Event> submit(
        std::span<const std::shared_ptr<const BatchEntry>> entries);
    void wait();

private:
    using Clock = std::chrono::steady_clock;
    using TaskGroupPtr = std::shared_ptr<TaskGroup>;

    /// Groups that may run at once: those from one barrier to the next.
    using Phase = std::deque<std::pair<std::uint64_t, TaskGroupPtr>>;

    /// Waits for one device's groups, and sleeps while it has none.
    struct Watcher {
        Clock::time_point last_end;
        Worker worker;
    };

    /// Null stands for a barrier.
    void make_groups(const BatchEntry& entry, std::vector<TaskGroupPtr>& groups,
                     std::vector<JobPtr>& jobs);
    [[nodiscard]] std::vector<std::size_t> devices_for(const TaskGroup& group,
                                                       const BatchTask& first);
    void watch(std::uint64_t serial, const TaskGroup& group, std::size_t device,
               Clock::time_point start);

    void await_earlier();
    void await_all();

    // These need the scheduler's lock.
    void enqueue(const TaskGroupPtr& group);
    void advance(Placer::Reach reach);

    const std::shared_ptr<Core> core_;
    const bool fetch_;
    Placer placer_;
    std::deque<Phase> phases_{1};  ///< Of groups that wait. Never empty.
    std::size_t running_ = 0;

    std::mutex progress_mutex_;  ///< Guards what follows, for waiters. It is taken after that lock.
    std::uint64_t serial_ = 0;
    std::set<std::uint64_t> unfinished_;
    std::multiset<std::uint64_t> awaited_;  ///< The last serial that each waiter waits for.
    std::vector<std::shared_ptr<Failure>> failures_;
    std::condition_variable finished_;
    std::deque<Watcher> watchers_;  ///< By device. Last, so that their threads end first.
};

}  // namespace yoke::detail
