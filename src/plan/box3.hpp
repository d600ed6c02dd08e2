#pragma once

#include <cstdint>

#include "plan/region.hpp"

namespace yoke::detail {

/// `slices` boxes, `slice_pitch` apart. Its rows lie in order, and do not overlap.
struct Box3 {
    Box first;
    std::uint64_t slices = 1;
    std::uint64_t slice_pitch = 0;

    [[nodiscard]] static Box3 of(Interval run) { return {{run.begin, run.size(), 1, run.size()}}; }

    [[nodiscard]] std::uint64_t size() const { return first.size() * slices; }
    [[nodiscard]] Interval hull() const { return {first.begin, slice(slices - 1).hull().end}; }
    [[nodiscard]] bool has_gaps() const { return hull().size() != size(); }

    [[nodiscard]] Box slice(std::uint64_t index) const {
        return {first.begin + index * slice_pitch, first.width, first.rows, first.pitch};
    }

    [[nodiscard]] Region region() const {
        if (!has_gaps()) return hull();
        Region all;
        for (std::uint64_t index = 0; index < slices; ++index) {
            const Region own(slice(index));
            for (const Interval run : own.runs()) all.append(run);
        }
        return all;
    }
};

}  // namespace yoke::detail
