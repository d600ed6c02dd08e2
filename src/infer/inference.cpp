#include "infer/inference.hpp"

#include <algorithm>

#include "infer/shapes.hpp"

namespace yoke::detail {
namespace {

/// Past this many cases, an access is evaluated once, more roughly.
constexpr int most_cases = 96;
/// Past this many patterns, a parameter's are merged; they are compared in pairs.
constexpr std::size_t most_patterns = 128;

/// One way in which an access can happen.
struct Case {
    Facts facts;
    Linear address;
    bool sure = false;  ///< It happens for all that meets the facts.
};

std::vector<Case> cases_of(const KernelSummary& kernel, const Grid& grid,
                           std::span<const Actual> actuals, const Access& access,
                           const Piece& items) {
    std::vector<Case> cases;
    const auto evaluate = [&](Choices* choices) {
        Evaluator evaluator(kernel, grid, actuals, items, choices);
        if (!evaluator.assume(access.guard)) return;
        Linear address = evaluator.number(access.offset, true);
        if (evaluator.facts().impossible()) return;
        cases.push_back({evaluator.facts(), std::move(address),
                         access.exact && access.certain && evaluator.faithful()});
    };
    Choices choices;
    for (int count = 0; count < most_cases; ++count) {
        evaluate(&choices);
        if (!choices.advance()) return cases;
    }
    cases.clear();
    evaluate(nullptr);
    return cases;
}

std::optional<Lattice> lattice_of(const Case& which, const Access& access) {
    return which.sure ? Lattice::of(which.facts, which.address, access.size) : std::nullopt;
}

void add_ends(const std::optional<Lattice>& lattice, std::size_t access,
              std::vector<SureAccess>& sure) {
    const auto ends = lattice ? lattice->ends() : std::nullopt;
    if (!ends) return;
    sure.push_back({access, static_cast<std::int64_t>(ends->low)});
    sure.push_back({access, static_cast<std::int64_t>(ends->high + lattice->size - 1)});
}

void add_once(std::vector<Pattern>& patterns, const Pattern& pattern) {
    const auto is_same = [&](Pattern other) {
        other.source = pattern.source;
        return other == pattern;
    };
    if (!pattern.bounds.empty() && std::ranges::none_of(patterns, is_same))
        patterns.push_back(pattern);
}

void limit_size(Footprint& footprint, Interval bytes) {
    if (footprint.reads.size() + footprint.writes.size() > most_patterns)
        footprint = footprint.merged();
    for (std::vector<Pattern>* list : {&footprint.reads, &footprint.writes}) {
        if (list->size() <= most_patterns) continue;
        Pattern all = Pattern::fixed(bytes);
        all.source = list->back().source;
        *list = {all};
    }
}

ParameterInference infer_parameter(const KernelSummary& kernel, const Grid& grid,
                                   std::span<const Actual> actuals, std::size_t parameter) {
    const Interval bytes = actuals[parameter].bytes;
    ParameterInference result;
    std::vector<Lattice> overwritten;
    std::vector<SureAccess> sure;
    for (std::size_t a = 0; a < kernel.accesses.size(); ++a) {
        const Access& access = kernel.accesses[a];
        if (access.parameter != parameter) continue;
        const std::vector<Case> cases = cases_of(kernel, grid, actuals, access, grid.whole());
        if (!cases.empty()) result.accesses.push_back(a);
        for (const Case& which : cases) {
            for (std::size_t cut = 0; cut < grid.dimensions; ++cut) {
                Pattern pattern =
                    covering_pattern(which.facts, which.address, access.size, cut, bytes);
                pattern.source = static_cast<std::uint32_t>(a + 1);
                if (access.reads) add_once(result.by_cut[cut].reads, pattern);
                if (access.writes) add_once(result.by_cut[cut].writes, pattern);
                limit_size(result.by_cut[cut], bytes);
            }
            const bool fits =
                which.facts.bound(which.address).within({0, Wide{bytes.size()} - access.size});
            result.may_overrun = result.may_overrun || (!fits && access.exact);
            const auto lattice = access.writes || !fits ? lattice_of(which, access) : std::nullopt;
            add_ends(lattice, a, sure);
            if (lattice && access.writes) overwritten.push_back(*lattice);
        }
    }
    for (const Lattice& lattice : join_neighbours(std::move(overwritten))) {
        for (std::size_t cut = 0; cut < grid.dimensions; ++cut) {
            const auto pattern = lattice.exact_pattern(cut, bytes);
            if (pattern) add_once(result.by_cut[cut].overwrites, *pattern);
        }
    }

    // What is too tangled to be sure of for all items is often plain for the first or the last.
    const Piece all = grid.whole();
    for (const Sizes& item : {grid.offset, Sizes{all[0].end - 1, all[1].end - 1, all[2].end - 1}}) {
        if (!result.may_overrun) break;
        std::ranges::copy(sure_accesses(kernel, grid, actuals, parameter, item),
                          std::back_inserter(sure));
    }
    const auto outside = std::ranges::find_if(sure, [&](const SureAccess& touch) {
        return touch.byte < 0 || static_cast<std::uint64_t>(touch.byte) >= bytes.size();
    });
    if (outside != sure.end()) result.overrun = *outside;
    return result;
}

bool is_parameter(const Node& node, std::size_t parameter) {
    return node.op == Op::parameter && static_cast<std::size_t>(node.value) == parameter;
}

}  // namespace

Inference infer(const KernelSummary& kernel, const Grid& grid, std::span<const Actual> actuals) {
    Inference inference;
    for (std::size_t parameter = 0; parameter < actuals.size(); ++parameter) {
        inference.parameters.push_back(infer_parameter(kernel, grid, actuals, parameter));
    }
    return inference;
}

std::vector<SureAccess> sure_accesses(const KernelSummary& kernel, const Grid& grid,
                                      std::span<const Actual> actuals, std::size_t parameter,
                                      const Sizes& item) {
    const Piece alone{{{item[0], item[0] + 1}, {item[1], item[1] + 1}, {item[2], item[2] + 1}}};
    std::vector<SureAccess> sure;
    for (std::size_t a = 0; a < kernel.accesses.size(); ++a) {
        const Access& access = kernel.accesses[a];
        if (access.parameter != parameter || !access.exact) continue;
        for (const Case& which : cases_of(kernel, grid, actuals, access, alone)) {
            add_ends(lattice_of(which, access), a, sure);
        }
    }
    return sure;
}

bool depends_on(const KernelSummary& kernel, std::size_t parameter) {
    return std::ranges::any_of(kernel.nodes,
                               [&](const Node& node) { return is_parameter(node, parameter); });
}

bool steers(const KernelSummary& kernel, std::size_t parameter) {
    std::vector<bool> follows;  // By node.
    const auto does_follow = [&](NodeId id) { return follows[id]; };
    for (const Node& node : kernel.nodes) {
        const auto operands = std::span(node.operands).first(operand_count(node.op));
        follows.push_back(is_parameter(node, parameter) ||
                          std::ranges::any_of(operands, does_follow));
    }
    const auto is_steered = [&](const Access& access) {
        return follows[access.guard] || (access.writes && follows[access.offset]);
    };
    return std::ranges::any_of(kernel.accesses, is_steered) ||
           std::ranges::any_of(kernel.loops, [&](const Loop& loop) {
               return std::ranges::any_of(loop.stays, does_follow);
           });
}

}  // namespace yoke::detail
