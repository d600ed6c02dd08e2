#include "issue/launch_cost.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

/// What each row of a strided footprint adds to issuing a piece.
constexpr double row_seconds = 1e-6;

/// For a byte that is copied into a private copy and back, and for one that the host must merge.
constexpr double copied_byte_seconds = 0.4e-9;
constexpr double merged_byte_seconds = 1e-9;

double bytes_in(const Region& region) {
    return static_cast<double>(region.size());
}

/// A footprint's size, as a line through that of one unit and that of all.
struct Extent {
    AccessRegions all;
    double needed_per_unit = 0;
    double needed_anyway = 0;  ///< A table that is read whole, or a halo's margins.

    Extent(const SplitAnalysis& split, const Footprint& footprint)
        : all(footprint.touch(split.grid.whole())), needed_anyway(bytes_in(all.needed)) {
        if (!split.divisible()) return;
        const std::uint64_t middle = (split.units() - 1) / 2;
        const double one = bytes_in(footprint.touch(split.piece({middle, middle + 1})).needed);
        needed_per_unit = (needed_anyway - one) / static_cast<double>(split.units() - 1);
        needed_anyway = std::max(0.0, one - needed_per_unit);
    }
};

/// What both halves of a launch may write.
double overlap_of(const SplitAnalysis& split, const Footprint& footprint) {
    const std::uint64_t half = split.units() / 2;
    return bytes_in(footprint.touch(split.piece({0, half})).written &
                    footprint.touch(split.piece({half, split.units()})).written);
}

Inflow inflow_of(const ArrayState& array, const Extent& extent, MemoryId memory,
                 std::uint64_t units, double weight) {
    const Region& needed = extent.all.needed;
    const double missing =
        bytes_in(array.directory.unfilled(array.directory.missing(memory, needed)));
    Inflow flow{.weight = weight};
    if (extent.needed_per_unit == 0) {
        flow.fixed_bytes = missing;
    } else {
        flow.bytes_per_unit = extent.needed_per_unit;
        flow.resident_units = static_cast<std::uint64_t>((1 - missing / bytes_in(needed)) *
                                                         static_cast<double>(units));
    }
    return flow;
}

}  // namespace

LaunchCost cost_of_resident_launch(const PreparedLaunch& launch) {
    LaunchCost cost;
    cost.items_per_unit = static_cast<double>(launch.items());
    cost.group_items = product(launch.grid.group);
    for (const bool eligible : launch.devices->eligible) {
        cost.devices.push_back(
            {.eligible = eligible, .capacity = launch.devices->capacity(cost.devices.size())});
    }
    return cost;
}

LaunchCost cost_of_launch(const BufferManager& buffers, const PreparedLaunch& launch,
                          const SplitAnalysis& split, std::span<const ArrayPtr> arrays,
                          std::uint64_t launches_per_arrays) {
    LaunchCost cost = cost_of_resident_launch(launch);
    cost.units = split.units();
    const auto units = static_cast<double>(cost.units);
    cost.items_per_unit /= units;
    cost.divisible = split.divisible();

    double exchange = 0;
    for (std::size_t u = 0; u < arrays.size(); ++u) {
        const ArrayState& array = *arrays[u];
        const SplitAnalysis::Use& use = split.uses[u];
        const Extent extent(split, use.footprint);
        cost.piece_seconds += row_seconds * static_cast<double>(use.footprint.rows());
        const double spread = array.history.is_new() ? static_cast<double>(launches_per_arrays) : 1;
        const bool is_reduced = use.is_reduced();
        const double written = is_reduced ? 0 : bytes_in(extent.all.written);
        const double wanted =
            is_reduced ? 0 : bytes_in(extent.all.written & wanted_on_host(launch, u, array));
        if (use.merge) {
            cost.merge_seconds += merged_byte_seconds * overlap_of(split, use.footprint) +
                                  copied_byte_seconds * written;
        }
        const double likely = std::max(wanted, written * array.history.read_chance() / spread);
        bool has_copies = false;
        for (std::size_t d = 0; d < cost.devices.size(); ++d) {
            DeviceCost& there = cost.devices[d];
            if (!there.eligible) continue;
            const MemoryId memory =
                buffers.memory_for(array, d, launch.kernel->requirements.alignment);
            there.inflows.push_back(inflow_of(array, extent, memory, cost.units,
                                              array.history.transfer_weight() / spread));
            if (memory == MemoryId::host) continue;
            has_copies = true;
            there.overlaps = !launch.overlapped && !buffers.backend(d)->driver().synchronous;
            there.outflow_per_unit += (likely == written ? written : wanted) / units;
            there.weighted_outflow_per_unit += likely / units;
            there.streamed_inflow_per_unit += extent.needed_per_unit;
            there.streamed_outflow_per_unit += written / units;
        }
        if (has_copies) cost.held_bytes += bytes_in(extent.all.all());
        if (use.merge || (has_copies && array.history.is_fresh_result()))
            exchange += extent.needed_anyway;
    }
    for (DeviceCost& there : cost.devices) there.exchange_bytes = exchange;
    return cost;
}

}  // namespace yoke::detail
