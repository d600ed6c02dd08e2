#include "issue/backlog.hpp"

namespace yoke::detail {
namespace {

constexpr std::uint64_t max_operations = 2048;
/// A caller that has had to wait goes on once there is room for so many.
constexpr std::uint64_t min_free_operations = max_operations / 8;
constexpr std::uint64_t max_abandoned_bytes = std::uint64_t{1} << 30;

bool is_only_in_batch_of(const Job& job, const Job& earlier) {
    return job.issued && job.tasks.size() == 1 && earlier.issued && !earlier.tasks.empty() &&
           earlier.tasks.back() == job.tasks.front();
}

}  // namespace

/// Takes an entry out of the sums, if it has ended.
bool Backlog::settle(const Entry& entry) {
    if (!entry.job->done()) return false;
    operations_ -= entry.operations;
    abandoned_ -= entry.abandoned;
    return true;
}

/// Two jobs are always let be, so that one can be queued while the other runs.
void Backlog::update_is_full() {
    is_full_.store(
        entries_.size() > 1 && (operations_ >= max_operations || abandoned_ > max_abandoned_bytes),
        std::memory_order_relaxed);
}

void Backlog::add(const JobPtr& job) {
    if (!entries_.empty() && is_only_in_batch_of(*job, *entries_.back().job)) {
        ++entries_.back().operations;
    } else {
        while (!entries_.empty() && settle(entries_.front())) entries_.pop_front();
        entries_.push_back({job});
    }
    ++operations_;
    update_is_full();
}

void Backlog::abandon(std::uint64_t bytes) {
    if (entries_.empty()) return;
    entries_.back().abandoned += bytes;
    abandoned_ += bytes;
    update_is_full();
}

void Backlog::sweep() {
    std::erase_if(entries_, [&](const Entry& entry) { return settle(entry); });
    update_is_full();
}

JobPtr Backlog::job_to_await() const {
    if (entries_.size() <= 1) return nullptr;
    if (abandoned_ > max_abandoned_bytes) return entries_.front().job;
    JobPtr job;
    std::uint64_t left = operations_;
    for (auto entry = entries_.begin();
         left >= max_operations - min_free_operations && entry + 1 != entries_.end(); ++entry) {
        left -= entry->operations;
        job = entry->job;
    }
    return job;
}

}  // namespace yoke::detail
