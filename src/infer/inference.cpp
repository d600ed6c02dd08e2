#include "infer/inference.hpp"

#include <algorithm>

#include "infer/cases.hpp"
#include "infer/shapes.hpp"

namespace yoke::detail {
namespace {

/// Past this many patterns, a parameter's are merged; they are compared in pairs.
constexpr std::size_t max_patterns = 128;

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
    if (footprint.reads.size() + footprint.writes.size() > max_patterns)
        footprint = footprint.merged();
    for (std::vector<Pattern>* list : {&footprint.reads, &footprint.writes}) {
        if (list->size() <= max_patterns) continue;
        Pattern all = Pattern::fixed(bytes);
        all.source = list->back().source;
        *list = {all};
    }
}

/// Works out what one launch does through one parameter.
class ParameterEvaluation {
public:
    /// An access is evaluated roughly once the first has no budget left, and is taken to go
    /// anywhere once the second has none.
    ParameterEvaluation(const Evaluation& by_cases, const Evaluation& rough, std::size_t parameter)
        : by_cases_(by_cases),
          rough_(rough),
          parameter_(parameter),
          bytes_(by_cases.actuals[parameter].bytes) {}

    ParameterInference run() && {
        const std::vector<Access>& accesses = by_cases_.kernel.accesses;
        for (std::size_t a = 0; a < accesses.size(); ++a) {
            if (accesses[a].parameter != parameter_) continue;
            if (!try_to_add(a, by_cases_, cases_of) && !try_to_add(a, rough_, rough_case_of))
                add_anywhere(a);
        }
        add_overwrites();
        find_overrun();
        return std::move(result_);
    }

private:
    /// What a failed try has added is still true.
    bool try_to_add(std::size_t a, const Evaluation& evaluation, decltype(&cases_of) evaluate) {
        const Access& access = evaluation.kernel.accesses[a];
        try {
            const std::vector<Case> cases = evaluate(evaluation, access, evaluation.grid.whole());
            for (const Case& which : cases) add_case(a, which);
            if (is_sure_to_miss(evaluation, access, cases)) result_.always_outside = a;
            if (!cases.empty()) result_.accesses.push_back(a);
            return true;
        } catch (const Budget::Exhausted&) {
            return false;
        }
    }

    void add_case(std::size_t a, const Case& which) {
        const Access& access = by_cases_.kernel.accesses[a];
        for (std::size_t cut = 0; cut < by_cases_.grid.dimensions; ++cut)
            add_pattern(a, cut,
                        covering_pattern(which.facts, which.address, access.size, cut, bytes_));
        const bool fits = which.facts.bound(which.address).within(valid_addresses(access));
        result_.may_overrun = result_.may_overrun || (!fits && access.exact);
        const auto lattice = access.writes || !fits ? lattice_of(which, access) : std::nullopt;
        add_ends(lattice, a, sure_);
        if (lattice && access.writes) overwritten_.push_back(*lattice);
    }

    void add_anywhere(std::size_t a) {
        for (std::size_t cut = 0; cut < by_cases_.grid.dimensions; ++cut)
            add_pattern(a, cut, Pattern::fixed(bytes_));
        result_.may_overrun = true;
        result_.accesses.push_back(a);
        result_.over_budget = true;
    }

    void add_pattern(std::size_t a, std::size_t cut, Pattern pattern) {
        const Access& access = by_cases_.kernel.accesses[a];
        pattern.source = static_cast<std::uint32_t>(a + 1);
        if (access.reads) add_once(result_.by_cut[cut].reads, pattern);
        if (access.writes) add_once(result_.by_cut[cut].writes, pattern);
        limit_size(result_.by_cut[cut], bytes_);
    }

    [[nodiscard]] Span valid_addresses(const Access& access) const {
        return {0, Wide{bytes_.size()} - access.size};
    }

    [[nodiscard]] bool is_sure_to_miss(const Evaluation& evaluation, const Access& access,
                                       const std::vector<Case>& cases) const {
        const auto misses = [&, valid = valid_addresses(access)](const Case& which) {
            const Span span = which.facts.bound(which.address);
            return std::max(span.low, valid.low) > std::min(span.high, valid.high);
        };
        const auto happens = [&](const Case& which) {
            Sizes first;
            for (Atom id = 0; id < 3; ++id)
                first[id] = static_cast<std::uint64_t>(which.facts.range(id).low);
            return surely_makes(evaluation, access, first);
        };
        return std::ranges::all_of(cases, misses) && std::ranges::any_of(cases, happens);
    }

    void add_overwrites() {
        for (const Lattice& lattice : join_neighbours(std::move(overwritten_))) {
            for (std::size_t cut = 0; cut < by_cases_.grid.dimensions; ++cut) {
                const auto pattern = lattice.exact_pattern(cut, bytes_);
                if (pattern) add_once(result_.by_cut[cut].overwrites, *pattern);
            }
        }
    }

    void find_overrun() {
        // What is too tangled to be sure of for all items is often plain for the first or the last.
        const Piece all = by_cases_.grid.whole();
        const Sizes last{all[0].end - 1, all[1].end - 1, all[2].end - 1};
        for (const Sizes& item : {by_cases_.grid.offset, last}) {
            if (!result_.may_overrun) break;
            std::ranges::copy(sure_accesses(by_cases_, parameter_, item),
                              std::back_inserter(sure_));
        }
        const auto outside = std::ranges::find_if(sure_, [&](const SureAccess& touch) {
            return touch.byte < 0 || static_cast<std::uint64_t>(touch.byte) >= bytes_.size();
        });
        if (outside != sure_.end()) result_.overrun = *outside;
    }

    const Evaluation& by_cases_;
    const Evaluation& rough_;
    std::size_t parameter_;
    Interval bytes_;
    ParameterInference result_;
    std::vector<Lattice> overwritten_;
    std::vector<SureAccess> sure_;
};

bool is_parameter(const Node& node, std::size_t parameter) {
    return node.op == Op::parameter && static_cast<std::size_t>(node.value) == parameter;
}

}  // namespace

Inference infer(const KernelSummary& kernel, const Grid& grid, std::span<const Actual> actuals) {
    std::array<Budget, 2> budgets;
    const Evaluation by_cases{kernel, grid, actuals, budgets[0]};
    const Evaluation rough{kernel, grid, actuals, budgets[1]};
    Inference inference;
    for (std::size_t parameter = 0; parameter < actuals.size(); ++parameter)
        inference.parameters.push_back(ParameterEvaluation(by_cases, rough, parameter).run());
    return inference;
}

std::vector<SureAccess> sure_accesses(const Evaluation& evaluation, std::size_t parameter,
                                      const Sizes& item) {
    std::vector<SureAccess> sure;
    try {
        for (std::size_t a = 0; a < evaluation.kernel.accesses.size(); ++a) {
            const Access& access = evaluation.kernel.accesses[a];
            if (access.parameter != parameter || !access.exact) continue;
            for (const Case& which : cases_of(evaluation, access, only_item(item)))
                add_ends(lattice_of(which, access), a, sure);
        }
    } catch (const Budget::Exhausted&) {
        // Those that were found are still sure.
    }
    return sure;
}

bool writes_through(const KernelSummary& kernel, std::size_t parameter) {
    return std::ranges::any_of(kernel.accesses, [&](const Access& access) {
        return access.parameter == parameter && access.writes;
    });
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
