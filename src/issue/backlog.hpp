#pragma once

#include <atomic>
#include <cstdint>
#include <deque>

#include "exec/job.hpp"

namespace yoke::detail {

/// The jobs that are not known to have ended, and what they keep alive. The scheduler's lock guards
/// it.
class Backlog {
public:
    void add(const JobPtr& job);
    /// An array's last handle has ended, so only queued work can be keeping its memory.
    void abandon(std::uint64_t bytes);
    /// Forgets the jobs that have ended.
    void sweep();

    /// Whether a caller must wait before it queues more. It needs no lock.
    [[nodiscard]] bool is_full() const { return is_full_.load(std::memory_order_relaxed); }
    /// What such a caller is to wait for next. Null if it may go on.
    [[nodiscard]] JobPtr job_to_await() const;

    [[nodiscard]] std::uint64_t operations() const { return operations_; }

private:
    /// It also stands for later launches that are only a command in its job's last task.
    struct Entry {
        JobPtr job;
        std::uint64_t operations = 1;
        std::uint64_t abandoned = 0;
    };

    bool settle(const Entry& entry);
    void update_is_full();

    std::deque<Entry> entries_;  ///< Oldest first.
    std::uint64_t operations_ = 0;
    std::uint64_t abandoned_ = 0;
    std::atomic<bool> is_full_ = false;
};

}  // namespace yoke::detail
