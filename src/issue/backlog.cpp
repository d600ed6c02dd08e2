#include "issue/backlog.hpp"

#include <utility>

namespace yoke::detail {

/// Takes an entry out of the sums, if it has ended.
bool Backlog::settle(const Entry& entry) {
    if (!entry.job->done()) return false;
    operations_ -= entry.job->launches;
    abandoned_ -= entry.abandoned;
    return true;
}

void Backlog::add(JobPtr job) {
    while (!entries_.empty() && settle(entries_.front())) entries_.pop_front();
    operations_ += job->launches;
    entries_.push_back({std::move(job)});
}

void Backlog::abandon(std::uint64_t bytes) {
    if (entries_.empty()) return;
    entries_.back().abandoned += bytes;
    abandoned_ += bytes;
}

void Backlog::sweep() {
    std::erase_if(entries_, [&](const Entry& entry) { return settle(entry); });
}

}  // namespace yoke::detail
