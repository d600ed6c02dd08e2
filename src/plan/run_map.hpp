#pragma once

#include <iterator>
#include <map>
#include <utility>

#include "plan/region.hpp"

namespace yoke::detail {

/// A value for each position of [0, size), with equal neighbours stored once. Its work grows with
/// the segments that a run meets, and only by a logarithm with the others.
template <class Value>
class RunMap {
public:
    explicit RunMap(std::uint64_t size = 0, Value initial = Value())
        : size_(size), only_(std::move(initial)) {}

    [[nodiscard]] std::uint64_t size() const { return size_; }
    /// Null unless all positions have one value.
    [[nodiscard]] const Value* only() const { return segments_.empty() ? &only_ : nullptr; }

    /// The value at a position, and where its segment ends.
    [[nodiscard]] std::pair<const Value*, std::uint64_t> at(std::uint64_t position) const {
        if (segments_.empty()) return {&only_, size_};
        const auto segment = segments_.upper_bound(position);
        return {&segment->second, segment->first};
    }

    /// Calls `visitor(Interval, const Value&)` for each part of the run, in order.
    template <class Visitor>
    void visit(Interval run, Visitor&& visitor) const {
        run.end = std::min(run.end, size_);
        if (run.empty()) return;
        if (segments_.empty()) return visitor(run, only_);
        for (auto segment = segments_.upper_bound(run.begin); !run.empty(); ++segment) {
            visitor(Interval{run.begin, std::min(run.end, segment->first)}, segment->second);
            run.begin = segment->first;
        }
    }

    /// Calls `change(Value&)` for each part of the run.
    template <class Change>
    void update(Interval run, Change&& change) {
        run.end = std::min(run.end, size_);
        if (run.empty()) return;
        if (segments_.empty()) {
            if (run.size() == size_) return (void)change(only_);
            segments_.emplace(size_, std::exchange(only_, Value()));
        }
        update_segments(run, change);
        if (segments_.size() > 1) return;
        only_ = std::move(segments_.begin()->second);
        segments_.clear();
    }

    [[nodiscard]] std::size_t segment_count() const {
        return segments_.empty() && size_ > 0 ? 1 : segments_.size();
    }

    friend bool operator==(const RunMap&, const RunMap&) = default;

private:
    using Segments = std::map<std::uint64_t, Value>;  ///< By their ends.

    template <class Change>
    void update_segments(Interval run, Change& change) {
        auto segment = segments_.upper_bound(run.begin);
        const std::uint64_t start = segment == segments_.begin() ? 0 : std::prev(segment)->first;
        if (start < run.begin) segments_.emplace_hint(segment, run.begin, segment->second);
        for (bool is_last = false; !is_last; ++segment) {
            if (segment->first > run.end)
                segment = segments_.emplace_hint(segment, run.end, segment->second);
            is_last = segment->first == run.end;
            change(segment->second);
            absorb_previous(segment);
        }
        if (segment != segments_.end()) absorb_previous(segment);
    }

    void absorb_previous(typename Segments::iterator segment) {
        if (segment != segments_.begin() && std::prev(segment)->second == segment->second)
            segments_.erase(std::prev(segment));
    }

    std::uint64_t size_;
    Value only_;  ///< While all positions have one value, which then allocates nothing.
    Segments segments_;
};

}  // namespace yoke::detail
