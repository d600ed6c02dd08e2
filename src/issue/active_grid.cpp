#include "issue/active_grid.hpp"

#include <algorithm>

namespace yoke::detail {

Grid active_grid(const PreparedLaunch& launch, const DriverTraits& driver) {
    Grid grid = launch.grid;
    grid.group[0] = std::max(grid.group[0], launch.whole_group_width);
    const KernelFeatures& features = launch.kernel->features;
    if (features.global_size || features.uncorrectable_range || features.program_state) return grid;
    // An offset would change the group ids, and costs some drivers a compilation.
    const bool may_skip_first = !features.global_offset && !driver.compiles_per_group_size;
    for (std::size_t d = 0; d < grid.dimensions; ++d) {
        const std::uint64_t group = grid.group[d];
        const Interval all{grid.offset[d], grid.offset[d] + grid.size[d]};
        const Interval ids =
            launch.active[d].empty() ? Interval{all.begin, all.begin + 1} : launch.active[d];
        if (all.end - ids.end >= group)
            grid.size[d] = divide_up(ids.end - all.begin, group) * group;
        if (!may_skip_first || ids.begin - all.begin < group || all.end > driver.max_global_offset)
            continue;
        const std::uint64_t skipped = (ids.begin - all.begin) / group * group;
        grid.offset[d] += skipped;
        grid.size[d] -= skipped;
    }
    return grid;
}

}  // namespace yoke::detail
