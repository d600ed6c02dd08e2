#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <yoke/inline_vector.hpp>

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
    void append(Interval run);

    [[nodiscard]] bool empty() const { return runs_.empty(); }
    [[nodiscard]] std::uint64_t size() const;
    [[nodiscard]] Interval hull() const;
    [[nodiscard]] std::span<const Interval> runs() const { return runs_; }
    [[nodiscard]] bool contains(const Region& other) const {
        return other.empty() || runs_ == other.runs_ || (other - *this).empty();
    }

    /// Disjoint boxes that make up the region, with evenly spaced runs of one width in one box.
    [[nodiscard]] std::vector<Box> boxes() const;

    friend Region operator|(const Region& a, const Region& b);
    friend Region operator&(const Region& a, const Region& b);
    friend Region operator-(const Region& a, const Region& b);
    Region& operator|=(const Region& other) { return *this = *this | other; }
    Region& operator-=(const Region& other) { return *this = *this - other; }
    friend bool operator==(const Region&, const Region&) = default;

private:
    InlineVector<Interval, 2> runs_;
};

constexpr std::uint64_t divide_up(std::uint64_t value, std::uint64_t by) {
    return value / by + (value % by != 0 ? 1 : 0);
}

}  // namespace yoke::detail
