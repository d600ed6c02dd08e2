#include "launch/geometry.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "plan/far_ids.hpp"
#include "runtime/core.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

constexpr std::uint64_t most_items = std::uint64_t{1} << 62;
/// The lanes that a GPU runs in step.
constexpr std::uint64_t wave = 32;

[[noreturn]] void refuse_range(const KernelState& kernel, std::string_view why) {
    throw ArgumentError(fmt::format("kernel '{}': {}", kernel.name, why));
}

std::string describe(const Sizes& sizes, std::size_t dimensions) {
    std::string text = std::to_string(sizes[0]);
    for (std::size_t d = 1; d < 3; ++d) {
        if (d < dimensions || sizes[d] > 1) text += fmt::format(" x {}", sizes[d]);
    }
    return text;
}

bool is_within_limit(const Sizes& sizes) {
    std::uint64_t items = 1;
    return std::ranges::all_of(sizes, [&](std::uint64_t size) {
        return !__builtin_mul_overflow(items, std::max<std::uint64_t>(size, 1), &items) &&
               items <= most_items;
    });
}

const Sizes& required_group(const KernelState& kernel) {
    return kernel.program.original(0, kernel.name).required_group;
}

Sizes given_group(const KernelState& kernel, const Range& range) {
    const Sizes& required = required_group(kernel);
    const Sizes& asked = range.group_sizes();
    if (required[0] == 0) return asked;
    const bool has_room = std::all_of(required.begin() + range.dimensions(), required.end(),
                                      [](std::uint64_t size) { return size == 1; });
    if (!has_room || (asked[0] != 0 && asked != required)) {
        refuse_range(kernel, fmt::format("it requires a group size of {}, but the range has {}",
                                         describe(required, 1),
                                         has_room ? describe(asked, range.dimensions())
                                                  : "fewer dimensions"));
    }
    return required;
}

GroupLimits common_limits(const Core& core, const KernelState& kernel,
                          const std::vector<bool>& allowed) {
    GroupLimits limits{most_items, {most_items, most_items, most_items}, 1};
    for (std::size_t device = 0; device < allowed.size(); ++device) {
        if (!allowed[device]) continue;
        const DeviceInfo& info = core.devices[device].info();
        limits.items =
            std::min(limits.items, kernel.program.original(device, kernel.name).max_group_size);
        for (std::size_t d = 0; d < 3; ++d) {
            limits.sizes[d] = std::min(limits.sizes[d], info.max_group_sizes[d]);
        }
        if (info.kind != DeviceKind::cpu) limits.preferred_multiple = wave;
    }
    return limits;
}

/// Why the group cannot run on a device, or empty.
std::string group_misfit(const Launch& launch, const DeviceInfo& info, const BuiltKernel& built) {
    const Grid& grid = launch.grid;
    if (product(grid.group) > built.max_group_size) {
        return fmt::format(
            "a group size of {} is {} items, and the limit is {}; use smaller groups",
            describe(grid.group, grid.dimensions), product(grid.group), built.max_group_size);
    }
    for (std::size_t d = 0; d < 3; ++d) {
        if (grid.group[d] <= info.max_group_sizes[d]) continue;
        return fmt::format("the group size is {} in dimension {}, and the limit there is {}",
                           grid.group[d], d + 1, info.max_group_sizes[d]);
    }
    std::uint64_t in_arguments = 0;
    for (const Launch::Slot& slot : launch.slots) {
        const auto* local = std::get_if<LocalBytes>(std::get_if<KernelArgument>(&slot));
        if (local != nullptr) in_arguments += local->size;
    }
    if (in_arguments + built.local_memory <= info.local_memory) return {};
    return fmt::format(
        "it asks for {} bytes of local memory ({} in arguments), and {} are available; use less, "
        "or smaller groups",
        in_arguments + built.local_memory, in_arguments, info.local_memory);
}

std::string offset_misfit(const Launch& launch, const Behaviour& behaviour) {
    const auto far_ids = FarIds::of(launch.grid, behaviour.most_global_offset);
    const Usage& usage = launch.kernel->usage;
    if (!far_ids || (far_ids->reaches(launch.grid) && behaviour.address_bits == 64 &&
                     !usage.assembly && !usage.program_state))
        return {};
    return fmt::format(
        "the range has ids up to {}, and the driver truncates offsets above {}, which yoke cannot "
        "make up for in this launch; pass the base as an argument instead",
        std::ranges::max(launch.grid.whole(), {}, &Interval::end).end - 1,
        behaviour.most_global_offset);
}

std::string constant_misfit(const Launch& launch, const DeviceInfo& info) {
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        const auto* pointer = std::get_if<Launch::Pointer>(&launch.slots[i]);
        if (pointer == nullptr) continue;
        const Parameter& parameter = launch.kernel->parameters[i];
        const std::uint64_t size = launch.uses[pointer->use].array->size;
        if (parameter.space == AddressSpace::constant && size > info.constant_memory) {
            return fmt::format(
                "the array of argument '{}' has {} bytes, and constant memory holds {}; make it "
                "'global const'",
                parameter.name, size, info.constant_memory);
        }
    }
    return {};
}

}  // namespace

bool has_given_group(const KernelState& kernel, const Range& range) {
    return range.group_sizes()[0] != 0 || required_group(kernel)[0] != 0;
}

Grid choose_grid(const Core& core, const KernelState& kernel, const Range& range,
                 const std::vector<bool>& allowed) {
    Grid grid{range.dimensions(), range.offsets(), range.sizes(), given_group(kernel, range)};
    if (!is_within_limit(grid.size) || !is_within_limit(grid.group) ||
        std::ranges::max(grid.offset) > most_items) {
        refuse_range(kernel, "the range's items, group size or offset is past the limit of 2^62");
    }
    const bool is_empty = product(grid.size) == 0;
    if (!has_given_group(kernel, range)) {
        if (is_empty) return {grid.dimensions, grid.offset, grid.size};
        const GroupLimits limits = common_limits(core, kernel, allowed);
        const bool uniform = kernel.usage.groups || kernel.usage.program_state;
        grid.group = choose_group(grid.size, limits, uniform && !range.rounds_up());
        if (!uniform && kernel.usage.sees_range()) {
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
    const KernelState& kernel = *launch.kernel;
    launch.eligible = allowed;
    for (std::size_t device = 0; device < allowed.size(); ++device) {
        if (!allowed[device]) continue;
        const Backend& backend = *core.backends[device];
        std::string why = kernel.program.failure(device);
        if (why.empty())
            why =
                group_misfit(launch, backend.info(), kernel.program.original(device, kernel.name));
        if (why.empty()) why = offset_misfit(launch, backend.behaviour());
        if (why.empty()) why = constant_misfit(launch, backend.info());
        if (!why.empty()) leave_out(core, launch, device, why);
    }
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
