#include "prepare/eligibility.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "plan/large_offsets.hpp"
#include "prepare/image_fit.hpp"
#include "support/text.hpp"

namespace yoke::detail {
namespace {

std::uint64_t items_on_stack(const KernelState& kernel, const DriverTraits& driver) {
    const std::uint64_t each = kernel.requirements.private_bytes;
    return each == 0 || driver.group_stack_bytes == 0 ? std::numeric_limits<std::uint64_t>::max()
                                                      : driver.group_stack_bytes / each;
}

std::string stack_excess(const PreparedLaunch& launch, const DriverTraits& driver) {
    const std::uint64_t most = items_on_stack(*launch.kernel, driver);
    if (product(launch.grid.group) <= most) return {};
    return fmt::format(
        "each item has {} bytes of private memory, and a whole group's must fit in {} bytes of a "
        "thread's stack; {}move the arrays to global memory, or raise the stack's limit (ulimit "
        "-s)",
        launch.kernel->requirements.private_bytes, driver.group_stack_bytes,
        most > 0 ? fmt::format("use groups of at most {}, ", most) : "");
}

std::string range_excess(const PreparedLaunch& launch, const DriverTraits& driver) {
    const Grid& grid = launch.grid;
    const CommandLimits& limits = driver.command_limits;
    if (limits.surely_admit(grid.size)) return {};
    const std::vector<Tile> tiles = grid.tiles(grid.whole(), driver.compiles_per_group_size);
    std::uint64_t commands = 0;
    for (const Tile& tile : tiles) commands += limits.commands_for(tile);
    const KernelFeatures& features = launch.kernel->features;
    // A prelude takes another build, which has its own program-scope variables.
    const bool can_be_cut =
        !features.uncorrectable_range && !(features.program_state && features.sees_range());
    if (commands <= (can_be_cut ? max_commands : tiles.size())) return {};
    return fmt::format(
        "a range of {} in groups of {} takes {} of the driver's commands, and {}; use a smaller "
        "range, with a loop in the kernel",
        describe_sizes(grid.size, grid.dimensions), describe_sizes(grid.group, grid.dimensions),
        commands,
        can_be_cut ? fmt::format("the limit is {}", max_commands)
                   : "this kernel could tell them from one");
}

/// Why the group cannot run on a device, or empty.
std::string group_excess(const PreparedLaunch& launch, const DeviceInfo& info,
                         const BuiltKernel& built) {
    const Grid& grid = launch.grid;
    if (built.required_group[0] != 0 && built.required_group != grid.group &&
        product(grid.size) > 0) {
        return fmt::format("the kernel requires a group size of {} there",
                           describe_sizes(built.required_group, 1));
    }
    if (product(grid.group) > built.max_group_size) {
        return fmt::format(
            "a group size of {} is {} items, and the limit is {}; use smaller groups",
            describe_sizes(grid.group, grid.dimensions), product(grid.group), built.max_group_size);
    }
    for (std::size_t d = 0; d < 3; ++d) {
        if (grid.group[d] <= info.max_group_sizes[d]) continue;
        return fmt::format("the group size is {} in dimension {}, and the limit there is {}",
                           grid.group[d], d + 1, info.max_group_sizes[d]);
    }
    const std::uint64_t in_arguments = launch.local_bytes();
    if (in_arguments + built.local_memory <= info.local_memory) return {};
    return fmt::format(
        "it asks for {} bytes of local memory ({} in arguments), and {} are available; use less, "
        "or smaller groups",
        in_arguments + built.local_memory, in_arguments, info.local_memory);
}

std::string offset_excess(const PreparedLaunch& launch, const DriverTraits& driver) {
    const auto large_offsets = LargeOffsets::of(launch.grid, driver.max_global_offset);
    const KernelFeatures& features = launch.kernel->features;
    if (!large_offsets || (large_offsets->reaches(launch.grid) && driver.address_bits == 64 &&
                           !features.uncorrectable_ids && !features.program_state))
        return {};
    return fmt::format(
        "the range has ids up to {}, and the driver truncates offsets above {}, which yoke cannot "
        "make up for in this launch; pass the base as an argument instead",
        std::ranges::max(launch.grid.whole(), {}, &Interval::end).end - 1,
        driver.max_global_offset);
}

std::string constant_excess(const PreparedLaunch& launch, const Backend& backend) {
    const DeviceInfo& info = backend.info();
    // A CPU has no memory apart for constants, and its drivers take any size.
    if (launch.is_lenient && info.kind == DeviceKind::cpu) return {};
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        const auto* pointer = std::get_if<PreparedLaunch::Pointer>(&launch.slots[i]);
        if (pointer == nullptr) continue;
        const Parameter& parameter = launch.kernel->parameters[i];
        const bool has_sub_buffer = pointer->bytes.begin % backend.driver().buffer_alignment == 0;
        const std::uint64_t size =
            has_sub_buffer ? pointer->bytes.size() : launch.uses[pointer->use].size;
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

std::uint64_t max_group_items(const KernelState& kernel, std::size_t device,
                              const Backend& backend) {
    return std::min(kernel.program.original(device, kernel.name).max_group_size,
                    items_on_stack(kernel, backend.driver()));
}

std::string ineligible_reason(const PreparedLaunch& launch, std::size_t device,
                              const Backend& backend) {
    const KernelState& kernel = *launch.kernel;
    std::string why = kernel.exclusions[device];
    if (why.empty()) why = format_lack(launch, backend.driver().images);
    if (why.empty()) why = stack_excess(launch, backend.driver());
    if (why.empty())
        why = group_excess(launch, backend.info(), kernel.program.original(device, kernel.name));
    if (why.empty()) why = offset_excess(launch, backend.driver());
    if (why.empty()) why = range_excess(launch, backend.driver());
    if (why.empty()) why = constant_excess(launch, backend);
    return why;
}

void leave_out(const DeviceTable& table, const KernelState& kernel, DeviceSet& devices,
               std::size_t device, std::string_view why) {
    devices.eligible[device] = false;
    devices.ineligible_reasons.push_back(fmt::format("on {}: {}", table.names[device], why));
    if (devices.count() > 0) return;
    throw ArgumentError(fmt::format("kernel '{}' cannot run {}", kernel.name,
                                    join(devices.ineligible_reasons, "\nnor ")));
}

std::string describe_sizes(const Sizes& sizes, std::size_t dimensions) {
    std::string text = std::to_string(sizes[0]);
    for (std::size_t d = 1; d < 3; ++d) {
        if (d < dimensions || sizes[d] > 1) text += fmt::format(" x {}", sizes[d]);
    }
    return text;
}

}  // namespace yoke::detail
