#include "infer/generator/closer_checks.hpp"

#include <array>
#include <cstring>
#include <set>

#include <fmt/core.h>

#include "infer/inference.hpp"
#include "infer/tabulation.hpp"
#include "memory/merge_bytes.hpp"
#include "prepare/merge_choice.hpp"

namespace yoke::test::generator {
namespace {

std::uint64_t unit_of(const Use& use, const Grid& grid, std::size_t cut) {
    return (use.item[cut] - grid.offset[cut]) / grid.thickness(cut);
}

bool reads_anothers_write(const std::vector<Use>& uses, const Grid& grid, std::size_t cut) {
    std::map<std::int64_t, std::set<std::uint64_t>> writers;
    for (const Use& use : uses) {
        if (use.writes) writers[use.element].insert(unit_of(use, grid, cut));
    }
    return std::ranges::any_of(uses, [&](const Use& use) {
        const auto found = writers.find(use.element);
        return !use.writes && found != writers.end() &&
               found->second.size() > found->second.count(unit_of(use, grid, cut));
    });
}

/// An array's bytes, by element.
struct Memory {
    std::vector<std::byte> bytes;
    std::uint64_t start;
    Type type;

    [[nodiscard]] Integer get(std::int64_t element) const {
        std::uint64_t value = 0;
        std::memcpy(&value, &bytes[start + element * type.size()], type.size());
        return type.wrap(value);
    }

    void write(const Use& use, Integer operand) {
        const Integer old = get(use.element);
        const std::array results{old + operand, std::min(old, operand), std::max(old, operand),
                                 old & operand, old | operand,          old ^ operand};
        const auto value = static_cast<std::uint64_t>(
            use.reduction ? results.at(static_cast<std::size_t>(*use.reduction)) : operand);
        std::memcpy(&bytes[start + use.element * type.size()], &value, type.size());
    }
};

/// Each byte is 0 or 1, so stores often leave some bytes, or all, as they were.
std::uint64_t few_bits(Dice& dice) {
    return static_cast<std::uint64_t>(dice.between(0, std::int64_t{1} << 60)) & 0x0101010101010101;
}

/// As the runtime does it: what one copy alone may have written is simply taken.
void merge_copies(const MergePolicy& policy, const std::vector<Memory>& copies,
                  const std::vector<Region>& written, Memory& array) {
    const Region overlap = in_several(written);
    std::vector<CopyBytes> shared;
    for (std::size_t c = 0; c < copies.size(); ++c) {
        const Region alone = written[c] - overlap;
        for (const Interval run : alone.runs())
            std::memcpy(&array.bytes[run.begin], &copies[c].bytes[run.begin], run.size());
        shared.push_back({copies[c].bytes.data(), written[c] & overlap});
    }
    merge_bytes(policy, shared, array.bytes.data());
}

}  // namespace

Fault check_merge(const Evaluation& evaluation, std::size_t parameter, Type type,
                  const Truth& truth, std::size_t cut, Dice& dice, CloserCounts& counts) {
    // A vector that is stored across the array's end has no defined part inside it.
    if (truth.overruns()) return std::nullopt;
    const Grid& grid = evaluation.grid;
    const std::vector<Use> uses = truth.uses();
    const bool is_dependent = reads_anothers_write(uses, grid, cut);
    counts.independent += is_dependent ? 0 : 1;
    MergePolicy policy;
    try {
        DependenceTest test({&evaluation.kernel, 1}, grid, evaluation.argument_values,
                            {&parameter, 1});
        auto choice = choose_merge(test, grid, cut);
        if (std::holds_alternative<MergeObstacle>(choice)) return std::nullopt;
        policy = std::get<MergeChanges>(std::move(choice));
    } catch (const Budget::Exhausted&) {
        return std::nullopt;
    }
    if (is_dependent) return fmt::format("cut {} is merged, but a unit reads another's write", cut);
    ++counts.merged;

    const auto units = static_cast<std::int64_t>(grid.units(cut));
    const auto second = static_cast<std::uint64_t>(dice.between(1, units - 1));
    const auto third =
        static_cast<std::uint64_t>(dice.between(static_cast<std::int64_t>(second), units));
    const Footprint footprint = infer(evaluation.kernel, grid, evaluation.argument_values)
                                    .parameters[parameter]
                                    .by_cut[cut];
    std::vector<Region> written;
    for (const Interval share : {Interval{0, second}, {second, third}, {third, grid.units(cut)}})
        written.push_back(footprint.touch(grid.piece(cut, share)).written);

    Memory merged{std::vector<std::byte>(truth.bytes().end), truth.bytes().begin, type};
    for (const Use& use : uses) merged.write({.element = use.element}, few_bits(dice));
    Memory on_one = merged;
    std::vector<Memory> copies(written.size(), merged);
    std::map<std::int64_t, std::set<std::size_t>> writers;
    std::map<std::int64_t, std::set<std::optional<Reduction>>> kinds;
    for (const Use& use : uses) {
        if (!use.writes) continue;
        const std::uint64_t unit = unit_of(use, grid, cut);
        const std::size_t device = unit < second ? 0 : unit < third ? 1 : 2;
        const Integer operand = type.wrap(Integer{few_bits(dice)} * dice.one_of({1, 1, -1}));
        on_one.write(use, operand);
        copies[device].write(use, operand);
        writers[use.element].insert(device);
        kinds[use.element].insert(use.reduction);
    }
    merge_copies(policy, copies, written, merged);

    bool is_contested = false;
    for (const auto& [element, devices] : writers) {
        is_contested = is_contested || devices.size() > 1;
        if (devices.size() > 1 && kinds[element].size() > 1)
            return fmt::format("cut {} merges unlike changes of element {}", cut, element);
        // Stores that race may end in any order, but never in a mixture.
        const Integer got = merged.get(element);
        const auto has_stored_it = [&, at = element](std::size_t d) {
            return copies[d].get(at) == got;
        };
        if (devices.size() == 1 || *kinds[element].begin()
                ? got != on_one.get(element)
                : std::ranges::none_of(devices, has_stored_it))
            return fmt::format("cut {} merges element {} wrongly", cut, element);
        on_one.write({.element = element}, got);
    }
    counts.contested += is_contested ? 1 : 0;
    if (merged.bytes != on_one.bytes) return fmt::format("cut {}'s merge changes other bytes", cut);
    return std::nullopt;
}

Fault check_tabulation(const Evaluation& evaluation, TableKind table, std::span<const Truth> arrays,
                       Dice& dice, CloserCounts& counts) {
    const std::size_t parameters = evaluation.argument_values.size();
    std::vector<bool> may_be_table(parameters);
    may_be_table[0] = true;
    const TableRoles roles = table_roles({&evaluation.kernel, 1}, may_be_table);
    // What is read from outside the table could be anything.
    if (!roles.is_table[0] || arrays[0].overruns() || arrays[0].bytes().empty())
        return std::nullopt;

    const Interval bytes = arrays[0].bytes();
    std::vector<std::int32_t> values(bytes.end / sizeof(std::int32_t));
    for (std::size_t first = bytes.begin / sizeof(std::int32_t), i = first; i < values.size(); ++i)
        values[i] = table_value(table, static_cast<std::int64_t>(i - first));
    std::vector<const std::byte*> contents(parameters);
    contents[0] = std::as_bytes(std::span(values)).data();

    const auto cut = static_cast<std::size_t>(
        dice.between(0, static_cast<std::int64_t>(evaluation.grid.dimensions) - 1));
    TabulationRequest request{{&evaluation.kernel, 1},
                              evaluation.grid,
                              evaluation.argument_values,
                              std::vector<std::optional<std::size_t>>(parameters),
                              static_cast<std::uint64_t>(dice.between(2, 8))};
    for (std::size_t i = 0; i < arrays.size(); ++i) request.array_of[i] = i;
    IndexTables tables(contents, cut);
    const std::optional<Tabulation> found = tabulate(request, tables);
    if (!found) return std::nullopt;

    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const RegionTable& regions = found->regions[i];
        for (std::uint64_t unit = 0; unit < found->grid.units(cut); ++unit) {
            const Piece piece = found->grid.piece(cut, {unit, unit + 1});
            const auto [read, written] = regions.touched(piece);
            const AccessRegions real = arrays[i].touch(piece);
            if (!read.contains(real.needed) || !written.contains(real.written) ||
                !Region(arrays[i].bytes()).contains(read | written))
                return fmt::format(
                    "the table's bounds are wrong for array {}, cut {}, unit {} of {}", i, cut,
                    unit, found->grid.units(cut));
        }
        if (regions.shared_bytes().empty() && arrays[i].conflict(found->grid, cut))
            return fmt::format("the table parts units of cut {} that share array {}", cut, i);
        if (!roles.is_indexed[i] || found->grid.units(cut) < 3) continue;
        ++counts.tabulated;
        const auto& [read, written] = regions.units[1];
        counts.narrowed += 2 * (read | written).size() < arrays[i].bytes().size() ? 1 : 0;
    }
    return std::nullopt;
}

}  // namespace yoke::test::generator
