#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "plan/region.hpp"

namespace yoke::detail {

/// A value for each byte of [0, size), with equal neighbours stored once.
template <class Value>
class RegionMap {
public:
    explicit RegionMap(std::uint64_t size, Value initial = {}) : all_{size, std::move(initial)} {}

    /// Calls `visitor(Interval, const Value&)` for each part of the region, in order.
    template <class Visitor>
    void visit(const Region& region, Visitor visitor) const {
        const std::span<const Segment> segments =
            segments_.empty() ? std::span(&all_, all_.end > 0 ? 1 : 0) : segments_;
        auto segment = segments.begin();
        for (Interval rest : region.runs()) {
            segment = std::upper_bound(
                segment, segments.end(), rest.begin,
                [](std::uint64_t byte, const Segment& other) { return byte < other.end; });
            for (; segment != segments.end(); ++segment) {
                visitor(Interval{rest.begin, std::min(rest.end, segment->end)}, segment->value);
                if (rest.end <= segment->end) break;
                rest.begin = segment->end;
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

    /// Calls `change(Value&)` for each part of the region.
    template <class Change>
    void update(const Region& region, Change change) {
        if (region.empty() || all_.end == 0) return;
        if (segments_.empty()) {
            if (region.runs()[0].contains({0, all_.end})) {
                change(all_.value);
                return;
            }
            segments_.push_back({all_.end, std::exchange(all_.value, {})});
        }
        std::swap(segments_, spare_);
        auto run = region.runs().begin();
        std::uint64_t at = 0;
        for (Segment& old : spare_) {
            while (at < old.end) {
                while (run != region.runs().end() && run->end <= at) ++run;
                const Interval next =
                    run != region.runs().end() ? *run : Interval{old.end, old.end};
                const bool inside = next.begin <= at;
                at = std::min(old.end, inside ? next.end : next.begin);
                Value value = at == old.end ? std::move(old.value) : old.value;
                if (inside) change(value);
                push(at, std::move(value));
            }
        }
        spare_.clear();
        if (segments_.size() > 1) return;
        all_.value = std::move(segments_[0].value);
        segments_.clear();
    }

    [[nodiscard]] std::size_t segment_count() const {
        return segments_.empty() && all_.end > 0 ? 1 : segments_.size();
    }

private:
    struct Segment {
        std::uint64_t end;
        Value value;
    };

    void push(std::uint64_t end, Value value) {
        if (!segments_.empty() && segments_.back().value == value) {
            segments_.back().end = end;
        } else {
            segments_.push_back({end, std::move(value)});
        }
    }

    Segment all_;  ///< While there is only one, which then allocates nothing.
    std::vector<Segment> segments_;
    std::vector<Segment> spare_;  ///< Empty between updates; kept for its capacity.
};

}  // namespace yoke::detail
