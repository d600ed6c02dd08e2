#pragma once

#include <iterator>
#include <map>
#include <utility>

#include "plan/region.hpp"

namespace yoke::detail {

/// A value for each byte of [0, size), with equal neighbours stored once. Its work grows with the
/// parts that a region meets, and only by a logarithm with the others.
template <class Value>
class RegionMap {
public:
    explicit RegionMap(std::uint64_t size, Value initial = {})
        : size_(size), only_(std::move(initial)) {}

    /// Calls `visitor(Interval, const Value&)` for each part of the region, in order.
    template <class Visitor>
    void visit(const Region& region, Visitor visitor) const {
        for (Interval rest : region.runs()) {
            rest.end = std::min(rest.end, size_);
            if (rest.empty()) return;
            if (segments_.empty()) {
                visitor(rest, only_);
                continue;
            }
            for (auto segment = segments_.upper_bound(rest.begin); !rest.empty(); ++segment) {
                visitor(Interval{rest.begin, std::min(rest.end, segment->first)}, segment->second);
                rest.begin = segment->first;
            }
        }
    }

    /// The bytes of the region whose value passes the test.
    template <class Test>
    [[nodiscard]] Region where(const Region& region, Test test) const {
        Region found;
        visit(region, [&](Interval run, const Value& value) {
            if (test(value)) found.append(run);
        });
        return found;
    }

    /// Whether all of the region's values pass the test.
    template <class Test>
    [[nodiscard]] bool all_of(const Region& region, Test test) const {
        bool all = true;
        visit(region, [&](Interval, const Value& value) { all = all && test(value); });
        return all;
    }

    /// Calls `change(Value&)` for each part of the region.
    template <class Change>
    void update(const Region& region, Change change) {
        if (region.empty() || size_ == 0) return;
        if (segments_.empty()) {
            if (region.runs()[0].contains({0, size_})) return (void)change(only_);
            segments_.emplace(size_, std::exchange(only_, {}));
        }
        for (const Interval run : region.runs()) update_run(run.overlap({0, size_}), change);
        if (segments_.size() > 1) return;
        only_ = std::move(segments_.begin()->second);
        segments_.clear();
    }

    [[nodiscard]] std::size_t segment_count() const {
        return segments_.empty() && size_ > 0 ? 1 : segments_.size();
    }

private:
    using Segments = std::map<std::uint64_t, Value>;  ///< By their ends.

    template <class Change>
    void update_run(Interval run, Change& change) {
        if (run.empty()) return;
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
    Value only_;  ///< While all bytes have one value, which then allocates nothing.
    Segments segments_;
};

}  // namespace yoke::detail
