#include "prepare/table_bounds.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "infer/tabulation.hpp"

namespace yoke::detail {
namespace {

/// Tables are not read to save a part of less than this, or of far less than they hold themselves.
constexpr std::uint64_t min_indexed_bytes = 4096;
constexpr std::uint64_t max_table_bytes_per_indexed = 8;

/// Each unit takes an evaluation, and a cut can fall only between units.
constexpr std::uint64_t bytes_per_tabulated_unit = std::uint64_t{32} << 10;
constexpr std::uint64_t min_tabulated_units = 128;
constexpr std::uint64_t max_tabulated_units = 2048;

}  // namespace

void mark_tables(const PreparedLaunch& launch, const ArgumentsByUse& by_use, Cut& cut) {
    const std::vector<KernelSummary>& variants = launch.kernel->analysis.variants;
    const auto has_no_sources = [](const KernelSummary& kernel) { return kernel.sources.empty(); };
    if (cut.split.units() < 2 || std::ranges::all_of(variants, has_no_sources)) return;

    std::vector<bool> is_only_read(launch.slots.size());
    for (std::size_t i = 0; i < is_only_read.size(); ++i) {
        const auto* pointer = launch.pointer(i);
        is_only_read[i] =
            pointer != nullptr && !pointer->bytes.empty() && !launch.uses[pointer->use].may_write;
    }
    const TableRoles roles = table_roles(variants, is_only_read);

    std::vector<SplitAnalysis::Use>& uses = cut.split.uses;
    std::uint64_t table_bytes = 0;
    std::uint64_t indexed_bytes = 0;
    bool is_of_use = true;
    for (std::size_t u = 0; u < uses.size(); ++u) {
        for (const ArgumentUse* argument : by_use[u]) {
            uses[u].is_table |= roles.is_table[argument->parameter];
            uses[u].is_indexed |= roles.is_indexed[argument->parameter];
        }
        uses[u].is_indexed &= are_all_inferred(by_use[u]) && !uses[u].is_reduced();
        table_bytes += uses[u].is_table ? launch.uses[u].size : 0;
        indexed_bytes += uses[u].is_indexed ? launch.uses[u].size : 0;
        // One whose dependences are yet to be tested may still be merged.
        const auto blocked = cut.blocked.find(u);
        if (blocked != cut.blocked.end() && !uses[u].is_indexed)
            is_of_use = is_of_use && !blocked->second && are_all_inferred(by_use[u]);
    }
    const bool may_unblock = std::ranges::any_of(
        cut.blocked, [&](const auto& blocked) { return uses[blocked.first].is_indexed; });
    const bool may_save = indexed_bytes >= min_indexed_bytes &&
                          indexed_bytes >= table_bytes / max_table_bytes_per_indexed;
    if (is_of_use && (may_unblock || may_save)) return;
    for (SplitAnalysis::Use& use : uses) use.is_table = use.is_indexed = false;
}

void bound_by_tables(const PreparedLaunch& launch, std::span<const ArgumentValue> argument_values,
                     std::span<const TableContents> tables, Cut& cut) {
    SplitAnalysis& split = cut.split;
    if (!split.has_tables()) return;

    std::vector<const std::byte*> contents(launch.slots.size());
    TabulationRequest request{launch.kernel->analysis.variants, split.grid, argument_values, {}};
    request.array_of.resize(launch.slots.size());
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        const auto* pointer = launch.pointer(i);
        if (pointer == nullptr) continue;
        contents[i] = tables[pointer->use].data;
        if (split.uses[pointer->use].is_indexed) request.array_of[i] = pointer->use;
    }
    std::uint64_t bytes = 0;
    for (const LaunchArguments::Use& use : launch.uses) bytes += use.size;
    request.max_units =
        std::clamp(bytes / bytes_per_tabulated_unit, min_tabulated_units, max_tabulated_units);

    IndexTables values(std::move(contents), split.cut);
    std::optional<Tabulation> found = tabulate(request, values);
    if (!found) return;
    const auto keeps_apart = [&](std::size_t u) {
        return split.uses[u].is_indexed && found->regions[u].shared_bytes().empty();
    };
    if (!std::ranges::all_of(cut.blocked,
                             [&](const auto& each) { return keeps_apart(each.first); }))
        return;

    cut.blocked.clear();
    split.grid = found->grid;
    for (std::size_t u = 0; u < split.uses.size(); ++u) {
        SplitAnalysis::Use& use = split.uses[u];
        if (!use.is_indexed) continue;
        // Patterns that keep apart must not give way to regions that do not.
        const bool is_apart = keeps_apart(u);
        if (!is_apart && !use.merge) continue;
        if (is_apart) use.merge.reset();
        use.footprint.table = std::make_shared<const RegionTable>(std::move(found->regions[u]));
    }
}

}  // namespace yoke::detail
