#include "plan/rectangles.hpp"

#include <algorithm>

namespace yoke::detail {

Rectangles rectangles_of(const Region& region, std::uint64_t size, std::uint64_t pitch) {
    Rectangles all;
    // So many runs like this one, a pitch apart.
    const auto add = [&](Interval run, std::uint64_t count) {
        while (!run.empty()) {
            const std::uint64_t row = run.begin / pitch;
            const std::uint64_t column = run.begin % pitch;
            const std::uint64_t width = std::min(run.size(), pitch - column);
            const std::uint64_t rows = width == pitch ? run.size() / pitch : 1;
            all.push_back({{row, row + rows * count}, {column, column + width}});
            run.begin += rows * width;
        }
    };
    const auto boxes =
        region.hull().end <= size ? region.boxes() : (region & Interval{0, size}).boxes();
    for (const Box& box : boxes) {
        const std::uint64_t together = box.pitch == pitch ? box.rows : 1;
        for (std::uint64_t row = 0; row < box.rows; row += together) {
            const std::uint64_t begin = box.begin + row * box.pitch;
            add({begin, begin + box.width}, together);
        }
    }
    return all;
}

std::uint64_t pitch_of(const Region& region) {
    if (region.runs().size() < min_rows_for_pitch) return 0;
    const auto boxes = region.boxes();
    const std::uint64_t pitch = std::ranges::max(boxes, {}, &Box::rows).pitch;
    std::uint64_t parts = 0;
    for (const Box& box : boxes) parts += box.pitch == pitch ? 1 : box.rows;
    return 2 * parts < region.runs().size() ? pitch : 0;
}

}  // namespace yoke::detail
