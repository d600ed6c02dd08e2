#include "prepare/geometry.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "prepare/agreement.hpp"
#include "prepare/eligibility.hpp"
#include "prepare/image_fit.hpp"

namespace yoke::detail {
namespace {

constexpr std::uint64_t max_items = std::uint64_t{1} << 62;
/// The lanes that a GPU runs in step.
constexpr std::uint64_t wave = 32;
/// A caller's group that is smaller fills no vector unit.
constexpr std::uint64_t min_kept_group = 8;

constexpr std::size_t max_cached_geometries = 32;

[[noreturn]] void refuse_range(const KernelState& kernel, std::string_view why) {
    throw ArgumentError(fmt::format("kernel '{}': {}", kernel.name, why));
}

bool is_within_limit(const Sizes& sizes) {
    std::uint64_t items = 1;
    return std::ranges::all_of(sizes, [&](std::uint64_t size) {
        return !__builtin_mul_overflow(items, std::max<std::uint64_t>(size, 1), &items) &&
               items <= max_items;
    });
}

/// The allowed devices that have the kernel, and that agree with the preferred one of those.
std::vector<std::size_t> likely_devices(const DeviceTable& table, const KernelState& kernel,
                                        const std::vector<bool>& allowed) {
    std::vector<std::size_t> devices;
    for (std::size_t d = 0; d < allowed.size(); ++d) {
        if (allowed[d] && kernel.exclusions[d].empty()) devices.push_back(d);
    }
    const auto& semantics = kernel.requirements.semantics;
    const auto agree = [&](std::size_t a, std::size_t b) {
        return semantics[a].difference(semantics[b]).empty();
    };
    if (devices.size() > 1) {
        const std::size_t preferred = preferred_device(table, kernel, devices, agree);
        std::erase_if(devices, [&](std::size_t d) { return !agree(d, preferred); });
    }
    return devices;
}

Sizes given_group(const KernelState& kernel, const Range& range, const Sizes& required) {
    const Sizes& asked = range.group_sizes();
    if (required[0] == 0) return asked;
    const bool has_room = std::all_of(required.begin() + range.dimensions(), required.end(),
                                      [](std::uint64_t size) { return size == 1; });
    if (!has_room || (asked[0] != 0 && asked != required)) {
        refuse_range(kernel, fmt::format("it requires a group size of {}, but the range has {}",
                                         describe_sizes(required, 1),
                                         has_room ? describe_sizes(asked, range.dimensions())
                                                  : "fewer dimensions"));
    }
    return required;
}

GroupLimits common_limits(const DeviceTable& table, const KernelState& kernel,
                          const std::vector<std::size_t>& devices) {
    GroupLimits limits{max_items, {max_items, max_items, max_items}, 1};
    for (const std::size_t device : devices) {
        const std::uint64_t items = max_group_items(kernel, device, *table.backends[device]);
        if (items == 0) continue;
        const DeviceInfo& info = table.info(device);
        limits.items = std::min(limits.items, items);
        for (std::size_t d = 0; d < 3; ++d) {
            limits.sizes[d] = std::min(limits.sizes[d], info.max_group_sizes[d]);
        }
        if (info.kind != DeviceKind::cpu) limits.preferred_multiple = wave;
    }
    return limits;
}

/// Where none of the chosen devices has a build, those that have stand in. A program's global
/// variables are on one device, so all of its launches must be.
std::vector<bool> allowed_devices(const KernelState& kernel, std::vector<bool> allowed) {
    bool has_build = false;
    for (std::size_t d = 0; d < allowed.size(); ++d)
        has_build = has_build || (allowed[d] && kernel.exclusions[d].empty());
    if (!has_build) allowed.assign(allowed.size(), true);
    if (!kernel.features.program_state) return allowed;
    const std::size_t home = kernel.program.home_device();
    if (!allowed[home]) {
        throw ArgumentError(
            fmt::format("kernel '{}' can run only on the first device, which has its program's "
                        "global variables",
                        kernel.name));
    }
    allowed.assign(allowed.size(), false);
    allowed[home] = true;
    return allowed;
}

GeometryCache::OrdinaryLimits ordinary_limits(const DeviceTable& table, const KernelState& kernel,
                                              const std::vector<bool>& allowed) {
    GeometryCache::OrdinaryLimits least{max_items, max_items, max_items, max_items, max_items};
    for (std::size_t d = 0; d < allowed.size(); ++d) {
        if (!allowed[d] || !kernel.exclusions[d].empty()) continue;
        const DriverTraits& driver = table.driver(d);
        least = {std::min({least.items, driver.command_limits.size, driver.command_limits.groups}),
                 std::min(least.id, driver.max_global_offset),
                 std::min(least.constant_bytes, table.info(d).constant_memory),
                 std::min(least.array_bytes, table.info(d).max_allocation),
                 std::min(least.total_bytes, table.capacities[d]),
                 least.images};
        if (std::ranges::any_of(kernel.parameters, takes_image_or_sampler))
            least.images = driver.images.shared_with(least.images.value_or(driver.images));
    }
    return least;
}

/// The cache's mutex must be held.
GeometryCache::ByChoice& choice_for(const DeviceTable& table, KernelState& kernel,
                                    const std::vector<bool>& chosen) {
    std::vector<GeometryCache::ByChoice>& choices = kernel.geometries.choices;
    const auto known = std::ranges::find(choices, chosen, &GeometryCache::ByChoice::chosen);
    if (known != choices.end()) return *known;
    if (choices.size() == max_cached_geometries) choices.clear();
    const std::vector<bool> allowed = allowed_devices(kernel, chosen);
    const std::vector<std::size_t> likely = likely_devices(table, kernel, allowed);
    // Any device may have to take a launch over.
    std::vector<std::size_t> built;
    for (std::size_t d = 0; d < table.size(); ++d) {
        if (kernel.exclusions[d].empty()) built.push_back(d);
    }
    const GroupLimits anywhere = common_limits(table, kernel, built);
    return choices.emplace_back(GeometryCache::ByChoice{
        chosen, allowed, kernel.program.original(likely.front(), kernel.name).required_group,
        common_limits(table, kernel, likely), ordinary_limits(table, kernel, allowed),
        std::min({usual_group_items, anywhere.items, anywhere.sizes[0]})});
}

/// Settles the group size and the padding.
Grid choose_grid(const KernelState& kernel, const Range& range,
                 const GeometryCache::ByChoice& choice) {
    Grid grid{range.dimensions(), range.offsets(), range.sizes(),
              given_group(kernel, range, choice.required_group)};
    if (!is_within_limit(grid.size) || !is_within_limit(grid.group) ||
        std::ranges::max(grid.offset) > max_items) {
        refuse_range(kernel, "the range's items, group size or offset is past the limit of 2^62");
    }
    const bool is_empty = product(grid.size) == 0;
    if (grid.group[0] == 0) {
        if (is_empty) return {grid.dimensions, grid.offset, grid.size};
        const bool uniform = kernel.features.groups || kernel.features.program_state;
        grid.group = choose_group(grid.size, choice.group_limits, uniform && !range.rounds_up());
        if (!uniform && kernel.features.sees_range()) {
            // A tail would cost this kernel a build.
            const Sizes dividing = choose_group(grid.size, choice.group_limits, true);
            if (4 * product(dividing) >= product(grid.group)) grid.group = dividing;
        }
        if (!uniform) return grid;
    }
    for (std::size_t d = 0; d < grid.dimensions && !is_empty; ++d) {
        if (range.rounds_up()) grid.size[d] = grid.groups(d) * grid.group[d];
        if (grid.size[d] % grid.group[d] == 0) continue;
        refuse_range(kernel, fmt::format("a group size of {} does not divide the range of {} in "
                                         "dimension {}; choose one that does, or use round_up() if "
                                         "the kernel guards against extra items",
                                         grid.group[d], grid.size[d], d + 1));
    }
    return grid;
}

/// A small range has small groups, so that cores and devices can share it, and so do some callers'.
/// If the items are short, a device spends longer on starting such a group than on running it. A
/// launch that stays whole may have wider ones, if its kernel cannot tell.
std::uint64_t whole_group_width(const PreparedLaunch& launch,
                                const GeometryCache::ByChoice& choice) {
    const KernelFeatures& features = launch.kernel->features;
    const std::uint64_t size = launch.grid.size[0];
    const std::uint64_t widest = std::bit_floor(choice.max_whole_group_width);
    std::uint64_t width = launch.grid.group[0];
    if (!launch.kernel->has_short_items || features.groups || features.program_state ||
        choice.required_group[0] != 0 || launch.grid.dimensions > 1 || size == 0)
        return width;
    if (launch.range.group_sizes()[0] != 0) {
        // That may leave a tail, which would cost a kernel that sees the range a build.
        return width < min_kept_group && size >= widest && !features.sees_range() ? widest : width;
    }
    while (2 * width <= widest && size % (2 * width) == 0) width *= 2;
    return width;
}

/// Whether the devices that can run it depend on nothing but its work-groups.
bool is_ordinary(const PreparedLaunch& launch, const GeometryCache::OrdinaryLimits& limits) {
    const Grid& grid = launch.grid;
    if (launch.items() == 0 || launch.items() > limits.items) return false;
    for (std::size_t d = 0; d < grid.dimensions; ++d) {
        if (grid.offset[d] + grid.size[d] > limits.id) return false;
    }
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        if (launch.kernel->parameters[i].space == AddressSpace::constant &&
            launch.uses[launch.pointer(i)->use].size > limits.constant_bytes)
            return false;
    }
    return !limits.images || format_lack(launch, *limits.images).empty();
}

DeviceSetPtr able_devices(const DeviceTable& table, const PreparedLaunch& launch,
                          GeometryCache::ByChoice& choice) {
    const auto work_out = [&] {
        auto devices = std::make_shared<DeviceSet>(DeviceSet{choice.allowed});
        keep_able_devices(table, launch, *devices);
        return devices;
    };
    if (!is_ordinary(launch, choice.ordinary)) return work_out();
    const Grid& grid = launch.grid;
    const std::uint64_t local_bytes = launch.local_bytes();
    for (const GeometryCache::ByGroup& known : choice.groups) {
        if (known.dimensions == grid.dimensions && known.group == grid.group &&
            known.local_bytes == local_bytes)
            return known.devices;
    }
    if (choice.groups.size() == max_cached_geometries) choice.groups.clear();
    choice.groups.push_back({grid.dimensions, grid.group, local_bytes, work_out()});
    return choice.groups.back().devices;
}

}  // namespace

bool has_given_group(const KernelState& kernel, const Range& range) {
    const auto device =
        std::ranges::find_if(kernel.exclusions, &std::string::empty) - kernel.exclusions.begin();
    return range.group_sizes()[0] != 0 ||
           kernel.program.original(device, kernel.name).required_group[0] != 0;
}

bool choose_geometry(const DeviceTable& table, const std::vector<bool>& chosen,
                     PreparedLaunch& launch) {
    KernelState& kernel = *launch.kernel;
    const std::lock_guard lock(kernel.geometries.mutex);
    GeometryCache::ByChoice& choice = choice_for(table, kernel, chosen);
    launch.grid = choose_grid(kernel, launch.range, choice);
    launch.devices = able_devices(table, launch, choice);
    launch.whole_group_width = whole_group_width(launch, choice);
    const GeometryCache::OrdinaryLimits& limits = choice.ordinary;
    return arrays_fit(launch, limits.images ? &*limits.images : nullptr, limits.array_bytes,
                      limits.total_bytes);
}

void keep_able_devices(const DeviceTable& table, const PreparedLaunch& launch, DeviceSet& devices) {
    for (std::size_t device = 0; device < table.size(); ++device) {
        if (!devices.eligible[device]) continue;
        const std::string why = ineligible_reason(launch, device, *table.backends[device]);
        if (!why.empty()) leave_out(table, *launch.kernel, devices, device, why);
    }
    keep_agreeing_devices(table, launch, devices);
}

}  // namespace yoke::detail
