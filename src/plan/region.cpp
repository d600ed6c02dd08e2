#include "plan/region.hpp"

namespace yoke::detail {

Region::Region(const Box& box) {
    for (std::uint64_t row = 0; row < box.rows; ++row) {
        const std::uint64_t begin = box.begin + row * box.pitch;
        append({begin, begin + box.width});
    }
}

Region::Region(std::vector<Interval> runs) {
    std::ranges::sort(runs, {}, &Interval::begin);
    for (const Interval run : runs) append(run);
}

std::uint64_t Region::size() const {
    std::uint64_t bytes = 0;
    for (const Interval run : runs_) bytes += run.size();
    return bytes;
}

InlineVector<Box, 2> Region::boxes() const {
    InlineVector<Box, 2> boxes;
    for (const Interval* run = runs_.begin(); run != runs_.end();) {
        const Interval* const first = run++;
        const std::uint64_t width = first->size();
        const auto is_as_wide = [&] {
            return run != runs_.end() && run->end - run->begin == width;
        };
        const std::uint64_t pitch = is_as_wide() ? run->begin - first->begin : 0;
        while (is_as_wide() && run->begin - run[-1].begin == pitch) ++run;
        boxes.push_back({first->begin, width, static_cast<std::uint64_t>(run - first), pitch});
    }
    return boxes;
}

Region Region::unite(const Region& a, const Region& b) {
    Region result;
    auto i = a.runs_.begin();
    auto j = b.runs_.begin();
    while (i != a.runs_.end() || j != b.runs_.end()) {
        const bool from_a = j == b.runs_.end() || (i != a.runs_.end() && i->begin < j->begin);
        result.append(from_a ? *i++ : *j++);
    }
    return result;
}

Region Region::intersect(const Region& a, const Region& b) {
    if (b.is_simple() && b.hull().contains(a.hull())) return a;
    Region result;
    auto i = a.runs_.begin();
    auto j = b.runs_.begin();
    while (i != a.runs_.end() && j != b.runs_.end()) {
        result.append(i->overlap(*j));
        ++(i->end < j->end ? i : j);
    }
    return result;
}

Region Region::subtract(const Region& a, const Region& b) {
    Region result;
    auto hole = b.runs_.begin();
    for (Interval rest : a.runs_) {
        for (; hole != b.runs_.end() && hole->begin < rest.end; ++hole) {
            result.append({rest.begin, hole->begin});
            rest.begin = std::max(rest.begin, hole->end);
            if (hole->end > rest.end) break;  // It may cut the next run too.
        }
        result.append(rest);
    }
    return result;
}

Region in_several(std::span<const Region> regions) {
    std::vector<Interval> runs;
    for (const Region& region : regions)
        runs.insert(runs.end(), region.runs().begin(), region.runs().end());
    std::ranges::sort(runs, {}, &Interval::begin);
    Region several;
    for (std::uint64_t covered = 0; const Interval run : runs) {
        several.append({run.begin, std::min(run.end, covered)});
        covered = std::max(covered, run.end);
    }
    return several;
}

}  // namespace yoke::detail
