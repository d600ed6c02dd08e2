#include "prepare/footprints.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "prepare/argument_use.hpp"
#include "prepare/explain.hpp"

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
    SplitAnalysis split;
    std::optional<std::size_t> blocked_use;
    double cost = 0;  ///< The bytes that half of the launch touches.

    [[nodiscard]] auto badness() const {
        const std::uint64_t units = split.units();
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
std::optional<MergeByReduction> reduction_of(const Arguments& arguments, const ArrayShape& array) {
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

Option option_for(const PreparedLaunch& launch, const std::vector<Arguments>& by_array,
                  std::size_t cut, std::uint64_t layers) {
    Option option{{.uses = {}, .grid = launch.grid, .cut = cut, .inferred = {}}, {}};
    option.split.grid.layers[cut] = layers;
    const Grid& grid = option.split.grid;
    for (std::size_t u = 0; u < by_array.size(); ++u) {
        const ArrayShape& array = launch.uses[u];
        SplitAnalysis::Use use;
        for (const ArgumentUse* argument : by_array[u]) use.footprint.add(argument->by_cut[cut]);
        const Footprint merged = use.footprint.merged();
        const bool is_declared_reduction =
            by_array[u][0]->declaration.kind == Declaration::Kind::reduce;
        if (merged.allows_cut(grid, cut) && !is_declared_reduction) {
            use.footprint = merged;
        } else if (is_declared_reduction || !use.footprint.allows_cut(grid, cut)) {
            use.merge = reduction_of(by_array[u], array);
            if (use.merge) {
                use.footprint = {{Pattern::fixed(array.all())}, {Pattern::fixed(array.all())}, {}};
            } else if (!option.blocked_use) {
                option.blocked_use = u;
            }
        }
        // Rows of a table that is only read are seldom worth leaving out.
        if (use.footprint.writes.empty() && static_cast<double>(use.footprint.rows()) * row_bytes >
                                                static_cast<double>(array.size)) {
            use.footprint = use.footprint.without_rows(grid);
        }
        option.cost += half_cost(use.footprint, grid, cut);
        option.split.uses.push_back(std::move(use));
    }
    return option;
}

/// What keeps a launch whole, whatever its arrays.
std::string_view why_kernel_stays_whole(const PreparedLaunch& launch) {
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

std::vector<Arguments> group_by_array(const PreparedLaunch& launch,
                                      const std::vector<ArgumentUse>& uses) {
    std::vector<Arguments> by_array(launch.uses.size());
    for (const ArgumentUse& use : uses) by_array[use.pointer.use].push_back(&use);
    return by_array;
}

/// The last dimension wins a tie, and is the one that a report tells of if none can be cut.
Option best_option(const PreparedLaunch& launch, const std::vector<ArgumentUse>& uses) {
    const std::vector<Arguments> by_array = group_by_array(launch, uses);
    const auto option = [&](std::size_t cut) {
        return option_for(launch, by_array, cut, layers_for(uses, launch.grid, cut));
    };
    Option best = option(launch.grid.dimensions - 1);
    for (std::size_t cut = launch.grid.dimensions - 1; cut-- > 0;) {
        Option other = option(cut);
        other.cost *= cost_of_inner_cut;
        if (!other.blocked_use && other.split.units() > 1 && other.badness() < best.badness())
            best = std::move(other);
    }
    return best;
}

SplitAnalysisPtr split_of(const PreparedLaunch& launch, const std::vector<ArgumentUse>& uses) {
    Option best = best_option(launch, uses);
    SplitAnalysis& split = best.split;
    split.is_splittable = why_kernel_stays_whole(launch).empty() && !best.blocked_use;
    split.inferred.resize(launch.slots.size());
    for (const ArgumentUse& use : uses) split.inferred[use.parameter] = use.inferred;
    for (SplitAnalysis::Use& use : split.uses) {
        if (!split.is_splittable) use.footprint = use.footprint.merged().without_rows(split.grid);
    }
    return std::make_shared<const SplitAnalysis>(std::move(split));
}

/// With only the values that matter, and not those of the `unknown` parameters.
std::vector<ArgumentValue> argument_values_of(const PreparedLaunch& launch,
                                              std::span<const std::size_t> unknown = {}) {
    std::vector<ArgumentValue> argument_values(launch.slots.size());
    for (std::size_t i = 0; i < argument_values.size(); ++i) {
        if (const auto* pointer = launch.pointer(i)) {
            argument_values[i].bytes = pointer->bytes;
        } else if (launch.kernel->splits.matters(i) && std::ranges::count(unknown, i) == 0) {
            argument_values[i].value.assign(launch.value(i)->begin(), launch.value(i)->end());
        }
    }
    return argument_values;
}

SplitCache::Key key_of(const PreparedLaunch& launch) {
    const SplitCache& cache = launch.kernel->splits;
    SplitCache::Key key = cache.blank_key();
    const auto add = [&](auto... words) {
        (key.push_back(static_cast<std::uint64_t>(words)), ...);
    };
    const Grid& grid = launch.grid;
    add(grid.dimensions, launch.range.group_sizes()[0]);
    for (std::size_t d = 0; d < grid.dimensions; ++d)
        add(grid.offset[d], grid.size[d], grid.group[d], launch.range.sizes()[d]);
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        if (cache.matters(i)) cache.set_value(key, i, *launch.value(i));
        const auto* pointer = launch.pointer(i);
        if (pointer == nullptr) continue;
        const LaunchArguments::Use& use = launch.uses[pointer->use];
        add(pointer->use, pointer->bytes.begin, pointer->bytes.end, pointer->read_only, use.size,
            use.type.size);
    }
    for (const Declaration& said : launch.declarations) {
        add(said.kind);
        if (said.kind == Declaration::Kind::none) continue;
        add(said.elements.has_value(), said.elements.value_or(0), said.radius, said.reduction,
            said.overwrite);
        if (said.kind != Declaration::Kind::strided) continue;
        const Stride& stride = said.stride;
        add(stride.offset, stride.stride, stride.extent, stride.rows, stride.pitch,
            stride.dimension.has_value(), stride.dimension.value_or(0));
    }
    return key;
}

/// Null if a declaration or an index needs checking with each value of the unknown parameters.
SplitAnalysisPtr analyse_for_any(const PreparedLaunch& launch,
                                 std::span<const std::size_t> unknown) {
    if (!launch.declarations.empty()) return nullptr;
    const std::vector<ArgumentUse> uses =
        argument_uses(launch, argument_values_of(launch, unknown));
    return std::ranges::any_of(uses, &ArgumentUse::may_overrun) ? nullptr : split_of(launch, uses);
}

}  // namespace

SplitAnalysisPtr find_analysis(const PreparedLaunch& launch) {
    return launch.kernel->splits.find(key_of(launch));
}

SplitAnalysisPtr analyse(const PreparedLaunch& launch) {
    SplitCache& cache = launch.kernel->splits;
    const SplitCache::Key key = key_of(launch);
    if (SplitAnalysisPtr known = cache.find(key)) return known;
    const std::vector<ArgumentUse> uses = argument_uses(launch, argument_values_of(launch));
    if (launch.items() == 0) return nullptr;
    SplitAnalysisPtr split = split_of(launch, uses);
    cache.add(key, split, [&](std::span<const std::size_t> unknown) {
        return analyse_for_any(launch, unknown);
    });
    return split;
}

SplitExplanation explain_split(const PreparedLaunch& launch) {
    const std::vector<ArgumentValue> argument_values = argument_values_of(launch);
    const std::vector<ArgumentUse> uses = argument_uses(launch, argument_values);
    const Option best = best_option(launch, uses);
    const SplitAnalysis& split = best.split;
    SplitExplanation text{std::string(why_kernel_stays_whole(launch)), {}};
    if (text.unsplittable_reason.empty() && best.blocked_use) {
        const std::size_t u = *best.blocked_use;
        text.unsplittable_reason =
            explain_unsplittable(launch, argument_values, group_by_array(launch, uses)[u],
                                 split.uses[u].footprint, split.cut);
    }
    for (const ArgumentUse& use : uses) {
        text.arguments.push_back(explain_footprint(launch, use, split.cut,
                                                   split.uses[use.pointer.use].merge.has_value()));
    }
    return text;
}

}  // namespace yoke::detail
