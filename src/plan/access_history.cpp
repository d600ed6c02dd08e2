#include "plan/access_history.hpp"

namespace yoke::detail {

void AccessHistory::launched(bool wrote, bool moved) {
    settled_for_ = moved ? 0 : settled_for_ + 1;
    ++uses_since_write_;
    if (wrote) ++writes_since_read_;
    fresh_result_ = wrote;
}

void AccessHistory::host_read(Interval bytes) {
    if (writes_since_read_ == 0) {
        if (bytes.size() > read_.size()) read_ = bytes;
        return;
    }
    reads_are_regular_ = writes_since_read_ == writes_per_read_ && bytes.overlaps(read_);
    writes_per_read_ = writes_since_read_;
    writes_since_read_ = 0;
    read_ = bytes;
}

void AccessHistory::host_wrote() {
    if (uses_since_write_ > 0) uses_per_write_ = uses_since_write_;
    uses_since_write_ = 0;
    settled_for_ = 0;
    fresh_result_ = false;
}

double AccessHistory::transfer_weight() const {
    const std::uint64_t until_next_write =
        uses_per_write_ - std::min(uses_per_write_, uses_since_write_);
    return 1 / static_cast<double>(std::max(settled_for_ + 1, until_next_write));
}

double AccessHistory::read_chance() const {
    // A read that is overdue soon counts for nothing: a share that only speeds up the last download
    // of a loop would slow every launch before it.
    const auto period = static_cast<double>(std::max<std::uint64_t>(writes_per_read_, 1));
    const double overdue = std::max(1.0, static_cast<double>(writes_since_read_ + 1) / period);
    return 1 / (period * overdue * overdue * overdue);
}

Interval AccessHistory::expected_read() const {
    return reads_are_regular_ && writes_since_read_ + 1 == writes_per_read_ ? read_ : Interval{};
}

}  // namespace yoke::detail
