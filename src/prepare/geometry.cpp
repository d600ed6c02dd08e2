#include "prepare/geometry.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "prepare/agreement.hpp"
#include "prepare/eligibility.hpp"
#include "runtime/core.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

constexpr std::uint64_t max_items = std::uint64_t{1} << 62;
/// The lanes that a GPU runs in step.
constexpr std::uint64_t wave = 32;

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
std::vector<std::size_t> likely_devices(const Core& core, const KernelState& kernel,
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
        const std::size_t preferred = preferred_device(core, kernel, devices, agree);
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

GroupLimits common_limits(const Core& core, const KernelState& kernel,
                          const std::vector<std::size_t>& devices) {
    GroupLimits limits{max_items, {max_items, max_items, max_items}, 1};
    for (const std::size_t device : devices) {
        const std::uint64_t items = max_group_items(kernel, device, *core.backends[device]);
        if (items == 0) continue;
        const DeviceInfo& info = core.devices[device].info();
        limits.items = std::min(limits.items, items);
        for (std::size_t d = 0; d < 3; ++d) {
            limits.sizes[d] = std::min(limits.sizes[d], info.max_group_sizes[d]);
        }
        if (info.kind != DeviceKind::cpu) limits.preferred_multiple = wave;
    }
    return limits;
}

}  // namespace

bool has_given_group(const KernelState& kernel, const Range& range) {
    const auto device =
        std::ranges::find_if(kernel.exclusions, &std::string::empty) - kernel.exclusions.begin();
    return range.group_sizes()[0] != 0 ||
           kernel.program.original(device, kernel.name).required_group[0] != 0;
}

Grid choose_grid(const Core& core, const KernelState& kernel, const Range& range,
                 const std::vector<bool>& allowed) {
    const std::vector<std::size_t> devices = likely_devices(core, kernel, allowed);
    const Sizes& required = kernel.program.original(devices.front(), kernel.name).required_group;
    Grid grid{range.dimensions(), range.offsets(), range.sizes(),
              given_group(kernel, range, required)};
    if (!is_within_limit(grid.size) || !is_within_limit(grid.group) ||
        std::ranges::max(grid.offset) > max_items) {
        refuse_range(kernel, "the range's items, group size or offset is past the limit of 2^62");
    }
    const bool is_empty = product(grid.size) == 0;
    if (range.group_sizes()[0] == 0 && required[0] == 0) {
        if (is_empty) return {grid.dimensions, grid.offset, grid.size};
        const GroupLimits limits = common_limits(core, kernel, devices);
        const bool uniform = kernel.features.groups || kernel.features.program_state;
        grid.group = choose_group(grid.size, limits, uniform && !range.rounds_up());
        if (!uniform && kernel.features.sees_range()) {
            // A tail would cost this kernel a build.
            const Sizes dividing = choose_group(grid.size, limits, true);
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

void choose_eligible(const Core& core, const std::vector<bool>& allowed, Launch& launch) {
    launch.eligible = allowed;
    for (std::size_t device = 0; device < allowed.size(); ++device) {
        if (!allowed[device]) continue;
        const std::string why = find_misfit(launch, device, *core.backends[device]);
        if (!why.empty()) leave_out(core, launch, device, why);
    }
    keep_agreeing_devices(core, launch);
}

void leave_out(const Core& core, Launch& launch, std::size_t device, std::string_view why) {
    launch.eligible[device] = false;
    launch.misfits.push_back(fmt::format("on {}: {}", core.devices[device].name(), why));
    if (std::find(launch.eligible.begin(), launch.eligible.end(), true) != launch.eligible.end())
        return;
    throw ArgumentError(fmt::format("kernel '{}' cannot run {}", launch.kernel->name,
                                    join(launch.misfits, "\nnor ")));
}

}  // namespace yoke::detail
