#include "flow/sequence/fold_shape.hpp"

#include <algorithm>

#include "program/signature.hpp"
#include "support/scalar.hpp"

namespace yoke::detail {
namespace {

using OptimiserBarrier = FoldShape::OptimiserBarrier;

Interval ids_that_write(Chain chain, const std::vector<WrittenArray>& written) {
    const Interval all = chain.front().facts->grid.whole()[0];
    std::optional<Interval> ids;
    for (const WrittenArray& array : written) {
        for (const Pattern& write : array.footprint(chain, 0).writes)
            ids = ids ? ids->hull(write.axes[0].ids) : write.axes[0].ids;
    }
    return all.overlap(ids.value_or(all));
}

/// Whether each of these items uses only `array[id]`, and may write all of it.
bool is_indexed_by_id(Chain chain, const WrittenArray& array, Interval ids) {
    const ElementType type = array.mentions.front().declared(chain).type;
    if (chain.front().facts->grid.dimensions > 1 || !is_number(type.scalar)) return false;

    const auto is_inside = [&](const Pattern& pattern) {
        const Axis& axis = pattern.axes[0];
        return axis.step == static_cast<std::int64_t>(type.size) && axis.grain == 1 &&
               axis.origin == 0 && pattern.rows == 1 && pattern.offset >= 0 &&
               Wide{pattern.offset} + pattern.width <= type.size &&
               static_cast<Scalar>(pattern.source) == alias_class(type.scalar);
    };
    const auto is_all = [&](const Pattern& pattern) {
        return pattern.width == type.size && pattern.axes[0].ids.contains(ids) &&
               pattern.bounds.begin <= Wide{ids.begin} * type.size &&
               pattern.bounds.end >= Wide{ids.end} * type.size;
    };
    const Footprint footprint = array.footprint(chain, 0);
    return std::ranges::all_of(footprint.reads, is_inside) &&
           std::ranges::all_of(footprint.writes, is_inside) &&
           std::ranges::any_of(footprint.writes, is_all);
}

OptimiserBarrier barrier_for_written(Chain chain, const WrittenArray& array,
                                     const ChainArgument& argument, bool indexed_by_id) {
    if (chain[argument.link].facts->hides_aliasing) return OptimiserBarrier::pointer;
    const FoldFacts::Parameter& use = argument.use(chain);
    if (!use.reads()) return OptimiserBarrier::none;
    // Alone, a kernel cannot tell that two of its inputs are one.
    const auto readers = std::ranges::count_if(array.mentions, [&](const ChainArgument& other) {
        return other.link == argument.link && other.use(chain).reads();
    });
    // Where nothing need be hidden, the store still lets a guarded step work in a register.
    if (indexed_by_id && readers == 1) return OptimiserBarrier::element;
    return use.hidden ? OptimiserBarrier::pointer : OptimiserBarrier::none;
}

bool reads_old(Chain chain, const WrittenArray& array, const ChainArgument& argument) {
    const Grid& grid = chain.front().facts->grid;
    const std::size_t cut = grid.dimensions - 1;
    Region old;
    for (const Pattern& read : argument.use(chain).by_cut[cut].reads)
        old |= read.region(grid.whole());
    for (const ChainArgument& earlier : array.mentions) {
        if (earlier.link >= argument.link) break;
        for (const Pattern& write : earlier.use(chain).by_cut[cut].overwrites)
            old -= write.region(grid.whole());
    }
    return !old.empty();
}

}  // namespace

FoldShape shape_of(Chain chain, std::optional<std::size_t> repeats) {
    FoldShape shape;
    shape.rounds = repeats.value_or(0);
    const std::vector<WrittenArray> written = written_arrays(chain);
    const Grid& grid = chain.front().facts->grid;
    const Interval ids = ids_that_write(chain, written);
    if (grid.dimensions == 1) {
        shape.small_ids = grid.whole()[0].end <= std::uint64_t{1} << 31;
        if (ids != grid.whole()[0]) shape.active = ids;
    }

    std::vector<std::vector<bool>> placed;
    for (const auto& [step, facts] : chain) {
        shape.calls.push_back(
            {step->kernel.get(), std::vector<FoldShape::Argument>(step->bindings.size())});
        placed.emplace_back(step->bindings.size());
        if (facts->hides_aliasing) shape.restricts = false;
    }
    for (const WrittenArray& array : written) {
        const bool indexed_by_id = is_indexed_by_id(chain, array, ids);
        for (const ChainArgument& argument : array.mentions) {
            shape.calls[argument.link].arguments[argument.parameter] = {
                shape.slots.size(), barrier_for_written(chain, array, argument, indexed_by_id),
                reads_old(chain, array, argument)};
            placed[argument.link][argument.parameter] = true;
        }
        shape.slots.push_back({array.mentions.front(), true});
    }
    for (std::size_t link = 0; link < chain.size(); ++link) {
        for (std::size_t i = 0; i < placed[link].size(); ++i) {
            if (placed[link][i]) continue;
            const ChainArgument argument{link, i};
            // In a single pass, a parameter that serves one call is hidden already.
            OptimiserBarrier barrier = takes_array(argument.declared(chain))
                                           ? OptimiserBarrier::pointer
                                           : OptimiserBarrier::value;
            if (!repeats || !argument.use(chain).hidden) barrier = OptimiserBarrier::none;
            shape.calls[link].arguments[i] = {shape.slots.size(), barrier};
            shape.slots.push_back({argument, false, argument.use(chain).counter});
        }
    }
    return shape;
}

}  // namespace yoke::detail
