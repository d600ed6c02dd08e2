#include "issue/launch_cost.hpp"

#include <algorithm>

#include "runtime/core.hpp"

namespace yoke::detail {
namespace {

constexpr double row_seconds = 0.3e-6;

double bytes_in(const Region& region) {
    return static_cast<double>(region.size());
}

/// A footprint's size, as a line through that of one unit and that of all.
struct Extent {
    AccessRegions all;
    double needed_per_unit = 0;
    double needed_anyway = 0;  ///< A table that is read whole, or a halo's margins.

    Extent(const Launch& launch, const Launch::Use& use)
        : all(use.footprint.touch(launch.grid.whole())), needed_anyway(bytes_in(all.needed)) {
        if (!launch.divisible()) return;
        const std::uint64_t units = launch.grid.units(launch.cut);
        const std::uint64_t middle = (units - 1) / 2;
        const double one = bytes_in(
            use.footprint.touch(launch.grid.piece(launch.cut, {middle, middle + 1})).needed);
        needed_per_unit = (needed_anyway - one) / static_cast<double>(units - 1);
        needed_anyway = std::max(0.0, one - needed_per_unit);
    }
};

Inflow inflow_of(const ArrayState& array, const Extent& extent, MemoryId place,
                 std::uint64_t units) {
    const Region& needed = extent.all.needed;
    const double missing = bytes_in(needed - array.directory.current(place, needed) - array.filled);
    Inflow flow{.weight = array.history.transfer_weight()};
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

Region wanted_on_host(const Launch::Use& use) {
    const ArrayState& array = *use.array;
    // While a launch is being issued it counts as deferred itself, so this is the very next step.
    const Interval awaited = array.deferred.size() == 2 ? array.awaited : Interval{};
    return use.returned | array.history.expected_read() | awaited;
}

LaunchCost cost_of_launch(const Core& core, const Launch& launch) {
    LaunchCost demand;
    demand.units = launch.grid.units(launch.cut);
    const auto units = static_cast<double>(demand.units);
    demand.items_per_unit = static_cast<double>(product(launch.grid.size)) / units;
    demand.group_items = product(launch.grid.group);
    demand.divisible = launch.divisible();
    demand.loads.resize(core.backends.size());

    double exchange = 0;
    for (const Launch::Use& use : launch.uses) {
        const ArrayState& array = *use.array;
        const Extent extent(launch, use);
        demand.piece_seconds += row_seconds * static_cast<double>(use.footprint.rows());
        const double written = use.reduce ? 0 : bytes_in(extent.all.written);
        const double wanted = use.reduce ? 0 : bytes_in(extent.all.written & wanted_on_host(use));
        const double likely = std::max(wanted, written * array.history.read_chance());
        bool has_copies = false;
        for (std::size_t d = 0; d < demand.loads.size(); ++d) {
            if (!launch.eligible[d]) continue;
            DeviceCost& load = demand.loads[d];
            const bool in_place =
                core.works_in_place(array, d, launch.kernel->requirements.alignment);
            load.inflows.push_back(
                inflow_of(array, extent, in_place ? MemoryId::host : memory_of(d), demand.units));
            if (in_place) continue;
            has_copies = true;
            load.overlaps = !launch.overlapped && !core.backends[d]->behaviour().synchronous;
            load.outflow_per_unit += (likely == written ? written : wanted) / units;
            load.weighted_outflow_per_unit += likely / units;
            load.streamed_inflow_per_unit += extent.needed_per_unit;
            load.streamed_outflow_per_unit += written / units;
        }
        if (use.reduce || (has_copies && array.history.is_fresh_result())) {
            exchange += extent.needed_anyway;
        }
    }
    for (std::size_t d = 0; d < demand.loads.size(); ++d) {
        demand.loads[d].eligible = launch.eligible[d];
        demand.loads[d].capacity = launch.capacities[d];
        demand.loads[d].exchange_bytes = exchange;
    }
    return demand;
}

}  // namespace yoke::detail
