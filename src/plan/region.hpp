#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <yoke/detail/inline_vector.hpp>

namespace yoke::detail {

/// [begin, end), of bytes, ids or units of work.
struct Interval {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    static constexpr Interval all() { return {0, std::numeric_limits<std::uint64_t>::max()}; }

    [[nodiscard]] bool empty() const { return end <= begin; }
    [[nodiscard]] std::uint64_t size() const { return empty() ? 0 : end - begin; }
    [[nodiscard]] bool contains(Interval other) const {
        return begin <= other.begin && other.end <= end;
    }
    [[nodiscard]] Interval overlap(Interval other) const {
        return {std::max(begin, other.begin), std::min(end, other.end)};
    }
    [[nodiscard]] bool overlaps(Interval other) const { return !overlap(other).empty(); }

    /// The smallest interval that holds both.
    [[nodiscard]] Interval hull(Interval other) const {
        if (empty()) return other;
        if (other.empty()) return *this;
        return {std::min(begin, other.begin), std::max(end, other.end)};
    }

    friend bool operator==(const Interval&, const Interval&) = default;
};

/// `rows` runs of `width` bytes, `pitch` apart: what one rectangular copy can move.
struct Box {
    std::uint64_t begin = 0;
    std::uint64_t width = 0;
    std::uint64_t rows = 1;
    std::uint64_t pitch = 0;

    [[nodiscard]] std::uint64_t size() const { return width * rows; }
    [[nodiscard]] Interval hull() const { return {begin, begin + (rows - 1) * pitch + width}; }

    friend bool operator==(const Box&, const Box&) = default;
};

/// A set of bytes: a union of strided boxes, kept as sorted runs that neither overlap nor touch.
class Region {
public:
    Region() = default;
    Region(Interval run) { append(run); }
    explicit Region(const Box& box);
    /// From runs in any order, which may overlap.
    explicit Region(std::vector<Interval> runs);

    /// Adds a run that starts no earlier than the last one does.
    void append(Interval run) {
        if (run.empty()) return;
        if (!runs_.empty() && run.begin <= runs_.back().end) {
            runs_.back().end = std::max(runs_.back().end, run.end);
        } else {
            // Copied as one, it would be read back from the stack before its halves were there.
            Interval& last = runs_.emplace_back();
            last.begin = run.begin;
            last.end = run.end;
        }
    }

    [[nodiscard]] bool empty() const { return runs_.empty(); }
    [[nodiscard]] std::uint64_t size() const;
    [[nodiscard]] Interval hull() const {
        return empty() ? Interval{} : Interval{runs_.front().begin, runs_.back().end};
    }
    [[nodiscard]] std::span<const Interval> runs() const { return runs_; }
    [[nodiscard]] bool contains(const Region& other) const {
        return other.empty() ||
               (is_simple() ? hull().contains(other.hull()) : subtract(other, *this).empty());
    }

    /// Disjoint boxes that make up the region, with evenly spaced runs of one width in one box.
    [[nodiscard]] InlineVector<Box, 2> boxes() const;

    // Most regions are one run or none, and a small launch makes dozens.
    friend Region operator|(const Region& a, const Region& b) {
        if (a.empty()) return b;
        return a.contains(b) ? a : unite(a, b);
    }
    friend Region operator&(const Region& a, const Region& b) {
        return a.is_simple() && b.is_simple() ? a.hull().overlap(b.hull()) : intersect(a, b);
    }
    friend Region operator-(const Region& a, const Region& b) {
        if (a.empty() || b.empty()) return a;
        return b.is_simple() && b.hull().contains(a.hull()) ? Region() : subtract(a, b);
    }
    Region& operator|=(const Region& other) { return *this = *this | other; }
    Region& operator-=(const Region& other) {
        return other.empty() ? *this : *this = *this - other;
    }
    friend bool operator==(const Region&, const Region&) = default;

private:
    [[nodiscard]] bool is_simple() const { return runs_.size() <= 1; }
    static Region unite(const Region& a, const Region& b);
    static Region intersect(const Region& a, const Region& b);
    static Region subtract(const Region& a, const Region& b);

    InlineVector<Interval, 2> runs_;
};

/// The bytes that are in more than one of the regions.
[[nodiscard]] Region in_several(std::span<const Region> regions);

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t by) {
    return value / by + (value % by != 0 ? 1 : 0);
}

}  // namespace yoke::detail
