#include "plan/region_table.hpp"

#include <algorithm>
#include <iterator>

namespace yoke::detail {

RegionTable::Entry RegionTable::touched(const Piece& piece) const {
    if (std::ranges::any_of(piece, &Interval::empty)) return {};
    std::vector<Interval> read;
    std::vector<Interval> written;
    const std::uint64_t end =
        std::min<std::uint64_t>(units.size(), divide_up(piece[cut].end - first_id, thickness));
    for (std::uint64_t unit = (piece[cut].begin - first_id) / thickness; unit < end; ++unit) {
        std::ranges::copy(units[unit].read.runs(), std::back_inserter(read));
        std::ranges::copy(units[unit].written.runs(), std::back_inserter(written));
    }
    return {Region(std::move(read)), Region(std::move(written))};
}

Region RegionTable::shared_bytes() const {
    std::vector<Region> used;
    std::vector<Interval> written;
    used.reserve(units.size());
    for (const Entry& entry : units) {
        used.push_back(entry.read | entry.written);
        std::ranges::copy(entry.written.runs(), std::back_inserter(written));
    }
    return written.empty() ? Region() : in_several(used) & Region(std::move(written));
}

}  // namespace yoke::detail
