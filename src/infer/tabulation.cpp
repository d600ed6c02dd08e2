#include "infer/tabulation.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "infer/cases.hpp"

namespace yoke::detail {
namespace {

/// A region with more runs takes longer to keep track of than its gaps do to move.
constexpr std::size_t max_runs_in_a_unit = 64;
/// If units overlap in more than this part of what they write, finer bounds would not part them.
constexpr std::uint64_t max_overlap_divisor = 4;

/// Some ids of one unit, and what they touch of each array.
struct Leaf {
    std::size_t unit = 0;
    Interval ids;
    std::vector<RegionTable::Entry> regions;
};

Region with_few_runs(std::vector<Interval> runs) {
    const Region region(std::move(runs));
    return region.runs().size() <= max_runs_in_a_unit ? region : region.hull();
}

class Tabulator {
public:
    Tabulator(const TabulationRequest& request, IndexTables& tables)
        : request_(request), tables_(tables), cut_(tables.cut()), grid_(request.grid) {
        for (const auto& array : request.array_of)
            arrays_ = std::max(arrays_, array ? *array + 1 : 0);
    }

    std::optional<Tabulation> run() {
        try {
            // One evaluation tells how many the budget allows.
            (void)evaluate(0, grid_.piece(cut_, {0, 1})[cut_]);
            const std::uint64_t affordable = Budget::max_steps / 4 / (budget_.spent() + 1);
            const std::uint64_t units = std::min(request_.max_units, affordable);
            if (units < 2) return std::nullopt;
            grid_.layers[cut_] *= divide_up(grid_.units(cut_), units);
            for (std::uint64_t unit = 0; unit < grid_.units(cut_); ++unit)
                leaves_.push_back(evaluate(unit, grid_.piece(cut_, {unit, unit + 1})[cut_]));
        } catch (const Budget::Exhausted&) {
            return std::nullopt;
        }
        Tabulation found = joined();
        try {
            while (bisect_overlaps(found)) found = joined();
        } catch (const Budget::Exhausted&) {
            // The bounds so far still hold.
        }
        return found;
    }

private:
    Leaf evaluate(std::size_t unit, Interval ids) {
        Piece items = grid_.whole();
        items[cut_] = ids;
        std::vector<std::vector<Interval>> read(arrays_);
        std::vector<std::vector<Interval>> written(arrays_);
        for (const KernelSummary& kernel : request_.variants) {
            std::vector<const Access*> accesses;
            for (const Access& access : kernel.accesses) {
                if (request_.array_of[access.parameter]) accesses.push_back(&access);
            }
            const auto cases = cases_of(
                {kernel, grid_, request_.argument_values, budget_, {}, &tables_}, accesses, items);
            for (std::size_t a = 0; a < accesses.size(); ++a) {
                const Access& access = *accesses[a];
                const std::size_t array = *request_.array_of[access.parameter];
                const ArgumentValue& argument = request_.argument_values[access.parameter];
                for (const Case& which : cases[a]) {
                    const Region region = places_of(which.facts, which.address,
                                                    argument.size_of(access), cut_, argument.bytes)
                                              .region;
                    budget_.spend(region.runs().size());
                    if (access.reads) std::ranges::copy(region.runs(), back_inserter(read[array]));
                    if (access.writes)
                        std::ranges::copy(region.runs(), back_inserter(written[array]));
                }
            }
        }
        Leaf leaf{unit, ids, {}};
        for (std::size_t array = 0; array < arrays_; ++array) {
            leaf.regions.push_back(
                {with_few_runs(std::move(read[array])), with_few_runs(std::move(written[array]))});
        }
        return leaf;
    }

    [[nodiscard]] Tabulation joined() const {
        const RegionTable empty{cut_, grid_.offset[cut_], grid_.thickness(cut_),
                                std::vector<RegionTable::Entry>(grid_.units(cut_))};
        Tabulation all{grid_, std::vector(arrays_, empty)};
        for (const Leaf& leaf : leaves_) {
            for (std::size_t array = 0; array < arrays_; ++array) {
                RegionTable::Entry& entry = all.regions[array].units[leaf.unit];
                entry.read |= leaf.regions[array].read;
                entry.written |= leaf.regions[array].written;
            }
        }
        return all;
    }

    /// The greatest start plus the greatest length may lie past the end of every row, and so in the
    /// next unit's. Fewer ids have tighter bounds. False if that cannot part the units.
    bool bisect_overlaps(const Tabulation& found) {
        std::vector<Region> overlaps;
        for (const RegionTable& table : found.regions) {
            overlaps.push_back(table.shared_bytes());
            const Region written = table.touched(grid_.whole()).written;
            if (overlaps.back().size() > written.size() / max_overlap_divisor) return false;
        }
        const auto is_involved = [&](const Leaf& leaf) {
            for (std::size_t array = 0; array < arrays_; ++array) {
                const auto& [read, written] = leaf.regions[array];
                budget_.spend(overlaps[array].runs().size() / 16);
                if (!((read | written) & overlaps[array]).empty()) return true;
            }
            return false;
        };
        const std::size_t count = leaves_.size();
        for (std::size_t i = 0; i < count; ++i) {
            const auto [unit, ids] = std::pair(leaves_[i].unit, leaves_[i].ids);
            if (ids.size() == 1 || !is_involved(leaves_[i])) continue;
            const std::uint64_t middle = ids.begin + ids.size() / 2;
            leaves_.push_back(evaluate(unit, {middle, ids.end}));
            leaves_[i] = evaluate(unit, {ids.begin, middle});
        }
        return leaves_.size() > count;
    }

    const TabulationRequest& request_;
    IndexTables& tables_;
    std::size_t cut_;
    Grid grid_;
    std::size_t arrays_ = 0;
    Budget budget_;
    std::vector<Leaf> leaves_;
};

}  // namespace

std::optional<Tabulation> tabulate(const TabulationRequest& request, IndexTables& tables) {
    return Tabulator(request, tables).run();
}

}  // namespace yoke::detail
