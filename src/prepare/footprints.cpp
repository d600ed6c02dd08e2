#include "prepare/footprints.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "prepare/argument_use.hpp"
#include "prepare/explain.hpp"
#include "prepare/geometry.hpp"

namespace yoke::detail {
namespace {

/// What a row of a strided region costs, beyond its bytes.
constexpr double row_bytes = 4096;
/// With fewer units than this, devices cannot share evenly.
constexpr std::uint64_t enough_units = 8;
/// Pieces that are cut across rows make poorer use of caches.
constexpr double cost_of_inner_cut = 1.25;

using Arguments = std::vector<const ArgumentUse*>;  ///< Those that name one array.

/// One way to cut a launch, and what it would cost.
struct Option {
    SplitAnalysis division;
    Grid grid;
    std::optional<std::size_t> blocked_use;
    double cost = 0;  ///< The bytes that half of the launch touches.

    [[nodiscard]] auto badness() const {
        const std::uint64_t units = grid.units(division.cut);
        return std::tuple(blocked_use.has_value(), units < 2, units < enough_units, cost);
    }
};

/// A unit must be a whole number of the ids that share an address, such as those of one row.
std::uint64_t layers_for(const std::vector<ArgumentUse>& uses, const Grid& grid, std::size_t cut) {
    std::uint64_t thickness = grid.group[cut];
    for (const ArgumentUse& use : uses) {
        for (const Pattern& write : use.by_cut[cut].writes) {
            const std::uint64_t grain = write.axes[cut].grain;
            const Wide common = Wide{thickness} / std::gcd(thickness, grain) * grain;
            if (common < grid.size[cut]) thickness = static_cast<std::uint64_t>(common);
        }
    }
    return thickness / grid.group[cut];
}

/// A private copy can stand in for an array only if the kernel has no other way to it.
std::optional<SplitAnalysis::Reduce> reduction_of(const Arguments& arguments,
                                                  const ArrayState& array) {
    const bool is_alone = arguments.size() == 1 && arguments[0]->pointer.bytes == array.all();
    return is_alone ? arguments[0]->reduce : std::nullopt;
}

double half_cost(const Footprint& footprint, const Grid& grid, std::size_t cut) {
    const Piece half = grid.piece(cut, {0, divide_up(grid.units(cut), 2)});
    double cost = row_bytes * static_cast<double>(footprint.rows());
    for (const std::vector<Pattern>* list : {&footprint.reads, &footprint.writes}) {
        for (const Pattern& pattern : *list) cost += static_cast<double>(pattern.size(half));
    }
    return cost;
}

Option option_for(const Launch& launch, const std::vector<Arguments>& by_array, std::size_t cut,
                  std::uint64_t layers) {
    Option option{{}, launch.grid, {}};
    option.division.cut = cut;
    option.division.layers = option.grid.layers[cut] = layers;
    for (std::size_t u = 0; u < by_array.size(); ++u) {
        const ArrayState& array = *launch.uses[u].array;
        SplitAnalysis::Use use;
        for (const ArgumentUse* argument : by_array[u]) use.footprint.add(argument->by_cut[cut]);
        const Footprint merged = use.footprint.merged();
        const bool is_declared_reduction =
            by_array[u][0]->declaration.kind == Declaration::Kind::reduce;
        if (merged.allows_cut(option.grid, cut) && !is_declared_reduction) {
            use.footprint = merged;
        } else if (is_declared_reduction || !use.footprint.allows_cut(option.grid, cut)) {
            use.reduce = reduction_of(by_array[u], array);
            if (use.reduce) {
                use.footprint = {{Pattern::fixed(array.all())}, {Pattern::fixed(array.all())}, {}};
            } else if (!option.blocked_use) {
                option.blocked_use = u;
            }
        }
        // Rows of a table that is only read are seldom worth leaving out.
        if (use.footprint.writes.empty() && static_cast<double>(use.footprint.rows()) * row_bytes >
                                                static_cast<double>(array.size)) {
            use.footprint = use.footprint.without_rows(option.grid);
        }
        option.cost += half_cost(use.footprint, option.grid, cut);
        option.division.uses.push_back(std::move(use));
    }
    return option;
}

/// What keeps a launch whole, whatever its arrays.
std::string kernel_obstacle(const Launch& launch) {
    KernelState& kernel = *launch.kernel;
    if (kernel.features.program_state)
        return "the program has a global variable, of which each device has its own";
    if (kernel.features.uncorrectable_range) {
        return "inline assembly, a driver's own symbol or a redefined built-in could tell a piece "
               "of the launch from the whole";
    }
    if (kernel.admits_offset(launch.grid)) return {};
    return "it asks for group ids or its offset, and each new offset would cost a build";
}

SplitAnalysis divide(const Launch& launch, const Range& range,
                     std::span<const ArgumentValue> argument_values,
                     const std::vector<ArgumentUse>& uses) {
    std::vector<Arguments> by_array(launch.uses.size());
    for (const ArgumentUse& use : uses) by_array[use.pointer.use].push_back(&use);

    // The last dimension wins a tie, and is the one that an obstacle is told of.
    const auto option = [&](std::size_t cut) {
        return option_for(launch, by_array, cut, layers_for(uses, launch.grid, cut));
    };
    Option best = option(launch.grid.dimensions - 1);
    for (std::size_t cut = launch.grid.dimensions - 1; cut-- > 0;) {
        Option other = option(cut);
        other.cost *= cost_of_inner_cut;
        if (!other.blocked_use && other.grid.units(cut) > 1 && other.badness() < best.badness())
            best = std::move(other);
    }

    SplitAnalysis& division = best.division;
    division.obstacle = kernel_obstacle(launch);
    if (division.obstacle.empty() && best.blocked_use) {
        const std::size_t u = *best.blocked_use;
        division.obstacle = explain_obstacle(launch, range, argument_values, by_array[u],
                                             division.uses[u].footprint, division.cut);
    }
    for (const ArgumentUse& use : uses) {
        division.arguments.push_back(explain_footprint(
            launch, use, division.cut, division.uses[use.pointer.use].reduce.has_value()));
    }
    for (SplitAnalysis::Use& use : division.uses) {
        if (!division.obstacle.empty())
            use.footprint = use.footprint.merged().without_rows(best.grid);
    }
    return std::move(division);
}

SplitCache::Key key_of(const Launch& launch, const Range& range,
                       const std::vector<Binding>& bindings) {
    SplitCache::Key key{launch.grid, range.sizes(), has_given_group(*launch.kernel, range), {}, {}};
    key.argument_values.resize(bindings.size());
    key.pointers.reserve(bindings.size());
    for (std::size_t i = 0; i < bindings.size(); ++i) {
        if (const auto* argument = std::get_if<ArrayArgument>(&bindings[i])) {
            const auto& pointer = std::get<Launch::Pointer>(launch.slots[i]);
            const ArrayState& array = *launch.uses[pointer.use].array;
            key.argument_values[i].bytes = pointer.bytes;
            key.pointers.push_back({pointer.use, array.size, array.type.size,
                                    is_read_only(launch, *argument, pointer),
                                    argument->declaration});
        } else if (launch.kernel->divisions.matters(i)) {
            const auto& value = std::get<Bytes>(std::get<KernelArgument>(bindings[i]));
            key.argument_values[i].value.assign(value.begin(), value.end());
        }
    }
    return key;
}

/// For argument_values that lack some values. Null if a declaration or an index needs checking with
/// each.
SplitAnalysisPtr divide_for_any(const Launch& launch, const Range& range,
                                const std::vector<Binding>& bindings, const SplitCache::Key& key) {
    const auto is_declared = [](const SplitCache::Key::Pointer& pointer) {
        return pointer.declaration.kind != Declaration::Kind::none;
    };
    if (std::ranges::any_of(key.pointers, is_declared)) return nullptr;
    const std::vector<ArgumentUse> uses =
        argument_uses(launch, range, bindings, key.argument_values);
    if (std::ranges::any_of(uses, &ArgumentUse::may_overrun)) return nullptr;
    return std::make_shared<const SplitAnalysis>(divide(launch, range, key.argument_values, uses));
}

}  // namespace

void find_footprints(const Range& range, const std::vector<Binding>& bindings, Launch& launch) {
    KernelState& kernel = *launch.kernel;
    const SplitCache::Key key = key_of(launch, range, bindings);
    auto division = kernel.divisions.find(key);
    if (!division) {
        const std::vector<ArgumentUse> uses =
            argument_uses(launch, range, bindings, key.argument_values);
        if (product(launch.grid.size) == 0) return;
        division =
            std::make_shared<const SplitAnalysis>(divide(launch, range, key.argument_values, uses));
        kernel.divisions.add(key, division, [&](const SplitCache::Key& open) {
            return divide_for_any(launch, range, bindings, open);
        });
    }

    launch.cut = division->cut;
    launch.grid.layers[launch.cut] = division->layers;
    launch.obstacle = division->obstacle;
    launch.arguments = {division, &division->arguments};
    for (std::size_t u = 0; u < launch.uses.size(); ++u) {
        launch.uses[u].footprint = division->uses[u].footprint;
        launch.uses[u].reduce = division->uses[u].reduce;
    }
}

}  // namespace yoke::detail
