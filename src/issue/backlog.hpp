#pragma once

#include <cstdint>
#include <deque>

#include "exec/job.hpp"

namespace yoke::detail {

/// The jobs that are not known to have ended, and what they keep alive. The runtime's mutex guards
/// it.
class Backlog {
public:
    void add(JobPtr job);

    /// Counts one more launch in a job that has been added, and has not ended.
    void add_launch(Job& job) {
        ++job.launches;
        ++operations_;
    }

    /// An array's last handle has ended, so only queued work can be keeping its memory.
    void abandon(std::uint64_t bytes);

    /// Whether a caller must wait before it queues more; and once it has, whether it may go on.
    [[nodiscard]] bool is_full() const { return exceeds(max_operations); }
    [[nodiscard]] bool has_eased() const { return !exceeds(max_operations - max_operations / 8); }

    /// Forgets the jobs that have ended.
    void sweep();

    [[nodiscard]] std::uint64_t operations() const { return operations_; }
    [[nodiscard]] JobPtr oldest() const { return entries_.front().job; }

private:
    static constexpr std::uint64_t max_operations = 2048;
    static constexpr std::uint64_t max_abandoned_bytes = std::uint64_t{1} << 30;

    struct Entry {
        JobPtr job;
        std::uint64_t abandoned = 0;
    };

    /// Two jobs are always let be, so that one can be queued while the other runs.
    [[nodiscard]] bool exceeds(std::uint64_t operations) const {
        return entries_.size() > 1 &&
               (operations_ >= operations || abandoned_ > max_abandoned_bytes);
    }
    bool settle(const Entry& entry);

    std::deque<Entry> entries_;  ///< Oldest first.
    std::uint64_t operations_ = 0;
    std::uint64_t abandoned_ = 0;
};

}  // namespace yoke::detail
