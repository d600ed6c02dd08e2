#include "prepare/footprints.hpp"

#include <algorithm>

#include "prepare/argument_use.hpp"
#include "prepare/cut_choice.hpp"
#include "prepare/explain.hpp"
#include "prepare/table_bounds.hpp"

namespace yoke::detail {
namespace {

/// What keeps a launch whole, whatever its arrays.
std::string_view why_kernel_stays_whole(const PreparedLaunch& launch) {
    KernelState& kernel = *launch.kernel;
    if (kernel.program.source().is_opaque()) return opaque_reason;
    if (kernel.features.program_state)
        return "the program has a global variable, of which each device has its own";
    if (kernel.features.uncorrectable_range) {
        return "inline assembly, a driver's own symbol or a redefined built-in could tell a piece "
               "of the launch from the whole";
    }
    if (kernel.admits_offset(launch.grid)) return {};
    return "it asks for group ids or its offset, and each new offset would cost a build";
}

SplitAnalysisPtr split_of(const PreparedLaunch& launch, const ArgumentsByUse& by_use, Cut cut) {
    SplitAnalysis& split = cut.split;
    const auto overruns = [](const auto& arguments) {
        return std::ranges::any_of(arguments, &ArgumentUse::surely_overruns);
    };
    const bool kernel_allows =
        why_kernel_stays_whole(launch).empty() && std::ranges::none_of(by_use, overruns);
    split.is_splittable = kernel_allows && cut.blocked.empty();
    split.may_be_splittable = kernel_allows && !cut.blocked.empty() &&
                              std::ranges::all_of(cut.blocked, [&](const auto& blocked) {
                                  return !blocked.second && are_all_inferred(by_use[blocked.first]);
                              });
    split.inferred.resize(launch.slots.size());
    for (std::size_t u = 0; u < by_use.size(); ++u) {
        for (const ArgumentUse* argument : by_use[u])
            split.inferred[argument->parameter] = argument->inferred;
        Footprint& footprint = split.uses[u].footprint;
        if (!split.is_splittable) footprint = footprint.merged().without_rows(split.grid);
    }
    return std::make_shared<const SplitAnalysis>(std::move(split));
}

SplitAnalysisPtr quick_split_of(const PreparedLaunch& launch,
                                const std::vector<ArgumentUse>& arguments) {
    const ArgumentsByUse by_use = group_by_use(launch, arguments);
    Cut cut = best_cut(launch, by_use);
    if (why_kernel_stays_whole(launch).empty()) mark_tables(launch, by_use, cut);
    return split_of(launch, by_use, std::move(cut));
}

SplitCache::Key key_of(const PreparedLaunch& launch) {
    const SplitCache& cache = launch.kernel->splits;
    SplitCache::Key key = cache.blank_key();
    const auto add = [&](auto... words) {
        (key.push_back(static_cast<std::uint64_t>(words)), ...);
    };
    const Grid& grid = launch.grid;
    add(grid.dimensions, launch.range.group_sizes()[0], launch.may_not_fit, launch.is_lenient);
    for (std::size_t d = 0; d < grid.dimensions; ++d)
        add(grid.offset[d], grid.size[d], grid.group[d], launch.range.sizes()[d]);
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        if (cache.matters(i)) cache.set_value(key, i, *launch.value(i));
        const auto* pointer = launch.pointer(i);
        if (pointer == nullptr) continue;
        const LaunchArguments::Use& use = launch.uses[pointer->use];
        add(pointer->use, pointer->bytes.begin, pointer->bytes.end, pointer->read_only, use.size,
            use.type.size);
        if (!use.is_image_argument) continue;
        for (const std::uint32_t side : use.image->extent) add(side);
        for (const std::uint32_t side : use.max_extent.value_or(PixelExtent{})) add(side);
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

SplitCache::Key key_of(const PreparedLaunch& launch, std::span<const TableContents> tables) {
    SplitCache::Key key = key_of(launch);
    for (const TableContents& table : tables) key.push_back(table.version);
    return key;
}

/// Null if a declaration or an index needs checking with each value of the unknown parameters.
SplitAnalysisPtr analyse_for_any(const PreparedLaunch& launch,
                                 std::span<const std::size_t> unknown) {
    if (!launch.declarations.empty()) return nullptr;
    const std::vector<ArgumentUse> uses =
        argument_uses(launch, argument_values_of(launch, unknown));
    return std::ranges::any_of(uses, &ArgumentUse::may_overrun) ? nullptr
                                                                : quick_split_of(launch, uses);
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
    SplitAnalysisPtr split = quick_split_of(launch, uses);
    cache.add(key, split, [&](std::span<const std::size_t> unknown) {
        return analyse_for_any(launch, unknown);
    });
    return split;
}

SplitAnalysisPtr find_refined(const PreparedLaunch& launch, std::span<const TableContents> tables) {
    return launch.kernel->splits.find_refined(key_of(launch, tables));
}

SplitAnalysisPtr refine(const PreparedLaunch& launch, std::span<const TableContents> tables) {
    if (SplitAnalysisPtr known = find_refined(launch, tables)) return known;
    const std::vector<ArgumentValue> argument_values = argument_values_of(launch);
    const std::vector<ArgumentUse> arguments = argument_uses(launch, argument_values);
    const ArgumentsByUse by_use = group_by_use(launch, arguments);
    Cut cut = best_cut_with_merges(launch, by_use, argument_values);
    if (why_kernel_stays_whole(launch).empty()) mark_tables(launch, by_use, cut);
    if (!tables.empty()) bound_by_tables(launch, argument_values, tables, cut);
    SplitAnalysisPtr split = split_of(launch, by_use, std::move(cut));
    launch.kernel->splits.add_refined(key_of(launch, tables), split);
    return split;
}

SplitExplanation explain_split(const PreparedLaunch& launch) {
    const std::vector<ArgumentValue> argument_values = argument_values_of(launch);
    const std::vector<ArgumentUse> arguments = argument_uses(launch, argument_values);
    const ArgumentsByUse by_use = group_by_use(launch, arguments);
    Cut cut = best_cut_with_merges(launch, by_use, argument_values);
    mark_tables(launch, by_use, cut);
    // The tables may have changed since, so only the launch's own analysis has their bounds.
    const auto is_tabulated = [](const SplitAnalysis::Use& use) {
        return use.footprint.table != nullptr;
    };
    if (launch.analysis && std::ranges::any_of(launch.analysis->uses, is_tabulated))
        cut = {*launch.analysis, {}};

    SplitExplanation text{std::string(why_kernel_stays_whole(launch)), {}, cut.split.units()};
    if (std::ranges::any_of(arguments, &ArgumentUse::surely_overruns))
        text.unsplittable_reason = "it goes outside an array";
    if (text.unsplittable_reason.empty() && !cut.blocked.empty())
        text.unsplittable_reason = explain_unsplittable(launch, argument_values, by_use, cut);
    for (const ArgumentUse& argument : arguments)
        text.arguments.push_back(explain_footprint(launch, argument, cut.split));
    return text;
}

}  // namespace yoke::detail
