#include "prepare/cut_choice.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>

#include "prepare/image_fit.hpp"

namespace yoke::detail {
namespace {

/// What a row of a strided region costs, beyond its bytes.
constexpr double row_bytes = 4096;
/// With fewer units than this, devices cannot share evenly.
constexpr std::uint64_t enough_units = 8;
/// Pieces that are cut across rows make poorer use of caches.
constexpr double cost_of_inner_cut = 1.25;
/// A private copy is filled and emptied row by row, so one with more takes the gaps too.
constexpr std::uint64_t max_rows_in_private_copy = 64;
/// A byte that is merged costs as much as so many that are only moved.
constexpr double cost_of_merging = 4;

using MergeChoice = std::variant<MergeChanges, MergeObstacle>;
/// Is given a use, and a grid with its cut.
using MergeChooser = std::function<MergeChoice(std::size_t, const Grid&, std::size_t)>;

auto badness_of(const Cut& cut) {
    const std::uint64_t units = cut.split.units();
    return std::tuple(!cut.blocked.empty(), cut.needs_too_large_image, units < 2,
                      units < enough_units, cut.cost);
}

/// A unit must be a whole number of the ids that share an address, such as those of one row.
std::uint64_t layers_for(const ArgumentsByUse& by_use, const Grid& grid, std::size_t cut) {
    std::uint64_t thickness = grid.group[cut];
    for (const auto& arguments : by_use) {
        for (const ArgumentUse* argument : arguments) {
            for (const Pattern& write : argument->by_cut[cut].writes) {
                const std::uint64_t grain = write.axes[cut].grain;
                const Wide common = Wide{thickness} / std::gcd(thickness, grain) * grain;
                if (common < grid.size[cut]) thickness = static_cast<std::uint64_t>(common);
            }
        }
    }
    return thickness / grid.group[cut];
}

/// A copy that starts at the identity can stand in for an array only if the kernel has no other
/// way to it.
std::optional<MergeByReduction> reduction_of(std::span<const ArgumentUse* const> arguments) {
    return arguments.size() == 1 ? arguments[0]->reduce : std::nullopt;
}

double half_cost(const SplitAnalysis::Use& use, const Grid& grid, std::size_t cut) {
    const Piece half = grid.piece(cut, {0, divide_up(grid.units(cut), 2)});
    double cost = row_bytes * static_cast<double>(use.footprint.rows());
    for (const std::vector<Pattern>* list : {&use.footprint.reads, &use.footprint.writes}) {
        for (const Pattern& pattern : *list) cost += static_cast<double>(pattern.size(half));
    }
    return use.merge && !use.is_reduced() ? cost_of_merging * cost : cost;
}

/// With no chooser, only a reduction is merged.
Cut cut_along(const PreparedLaunch& launch, const ArgumentsByUse& by_use, std::size_t cut,
              const MergeChooser& choose) {
    Cut result{{.uses = {}, .grid = launch.grid, .cut = cut, .inferred = {}}, {}};
    result.split.grid.layers[cut] = layers_for(by_use, launch.grid, cut);
    const Grid& grid = result.split.grid;
    for (std::size_t u = 0; u < by_use.size(); ++u) {
        const LaunchArguments::Use& array = launch.uses[u];
        SplitAnalysis::Use& use = result.split.uses.emplace_back();
        Footprint& footprint = use.footprint;
        for (const ArgumentUse* argument : by_use[u]) footprint.add(argument->by_cut[cut]);

        const Footprint merged = footprint.merged();
        const bool is_declared_reduction =
            by_use[u][0]->declaration.kind == Declaration::Kind::reduce;
        if (merged.allows_cut(grid, cut) && !is_declared_reduction) {
            footprint = merged;
        } else if (!is_declared_reduction && footprint.allows_cut(grid, cut)) {
            // Its patterns keep apart only as they are.
        } else if (const auto reduction = reduction_of(by_use[u])) {
            use.merge = *reduction;
            const Pattern all = Pattern::fixed(by_use[u][0]->pointer.bytes);
            footprint = {{all}, {all}, {}};
        } else if (!choose || !are_all_inferred(by_use[u])) {
            result.blocked[u] = std::nullopt;
        } else if (MergeChoice choice = choose(u, grid, cut); choice.index() == 0) {
            use.merge = std::get<MergeChanges>(std::move(choice));
            footprint =
                merged.rows() > max_rows_in_private_copy ? merged.without_rows(grid) : merged;
        } else {
            result.blocked[u] = std::get<MergeObstacle>(choice);
        }
        // Rows of a table that is only read are seldom worth leaving out.
        if (footprint.writes.empty() && !launch.may_not_fit &&
            static_cast<double>(footprint.rows()) * row_bytes > static_cast<double>(array.size)) {
            footprint = footprint.without_rows(grid);
        }
        if (array.max_extent) {
            const std::uint64_t middle = grid.units(cut) / 2;
            const PixelBox box =
                window_box(*array.image, footprint.touch(grid.piece(cut, {middle, middle + 1})));
            result.needs_too_large_image |= !array.image->cropped(box).is_within(*array.max_extent);
        }
        result.cost += half_cost(use, grid, cut);
    }
    return result;
}

/// The last dimension wins a tie.
Cut best_of_all(const PreparedLaunch& launch, const ArgumentsByUse& by_use,
                const MergeChooser& choose) {
    Cut best = cut_along(launch, by_use, launch.grid.dimensions - 1, choose);
    for (std::size_t cut = launch.grid.dimensions - 1; cut-- > 0;) {
        if (launch.grid.groups(cut) < 2) continue;
        Cut other = cut_along(launch, by_use, cut, choose);
        other.cost *= cost_of_inner_cut;
        // Where the last dimension is one group deep, it is another that has the reason to tell.
        const bool is_clear = other.blocked.empty() && other.split.units() > 1;
        if (is_clear ? badness_of(other) < badness_of(best) : best.split.units() < 2)
            best = std::move(other);
    }
    return best;
}

}  // namespace

ArgumentsByUse group_by_use(const PreparedLaunch& launch,
                            const std::vector<ArgumentUse>& arguments) {
    ArgumentsByUse by_use(launch.uses.size());
    for (const ArgumentUse& argument : arguments) by_use[argument.pointer.use].push_back(&argument);
    return by_use;
}

bool are_all_inferred(std::span<const ArgumentUse* const> arguments) {
    return std::ranges::all_of(arguments, &ArgumentUse::inferred);
}

Cut best_cut(const PreparedLaunch& launch, const ArgumentsByUse& by_use) {
    return best_of_all(launch, by_use, {});
}

Cut best_cut_with_merges(const PreparedLaunch& launch, const ArgumentsByUse& by_use,
                         std::span<const ArgumentValue> argument_values) {
    if (Cut plain = best_cut(launch, by_use); plain.blocked.empty()) return plain;
    std::map<std::size_t, DependenceTest> tests;
    return best_of_all(
        launch, by_use, [&](std::size_t use, const Grid& grid, std::size_t cut) -> MergeChoice {
            std::vector<std::size_t> parameters;
            for (const ArgumentUse* argument : by_use[use]) {
                if (argument->over_budget) return MergeObstacle{};
                parameters.push_back(argument->parameter);
            }
            try {
                const auto test = tests.try_emplace(use, launch.kernel->analysis.variants,
                                                    launch.grid, argument_values, parameters);
                return choose_merge(test.first->second, grid, cut);
            } catch (const Budget::Exhausted&) {
                return MergeObstacle{};
            }
        });
}

}  // namespace yoke::detail
