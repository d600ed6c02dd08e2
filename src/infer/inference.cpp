#include "infer/inference.hpp"

#include <algorithm>

#include "infer/case_walk.hpp"
#include "infer/cases.hpp"
#include "infer/image_reads.hpp"
#include "infer/shapes.hpp"

namespace yoke::detail {
namespace {

/// A parameter's patterns are compared in pairs. It may have one for each access of a kernel.
constexpr std::size_t max_patterns = 2048;

/// What is kept of one case of an access.
struct CaseShape {
    std::array<Pattern, 3> by_cut;
    std::optional<Lattice> lattice;  ///< If it surely happens, and writes or may be outside.
    Sizes first_item{};
    bool fits = false;    ///< It is always inside its argument.
    bool misses = false;  ///< It never is.
};

/// All the cases of one access.
struct AccessShape {
    std::vector<CaseShape> cases;
    const Evaluation* evaluation = nullptr;  ///< What found them. Null if the budgets ran out.
};

std::optional<Lattice> lattice_of(const Evaluator& evaluator, const Linear& address,
                                  const Access& access, std::uint64_t size) {
    if (!access.exact || !access.certain || !evaluator.is_exact()) return std::nullopt;
    return Lattice::of(evaluator.facts(), address, size);
}

/// One case of a read may take several patterns.
void add_read_shapes(const std::array<std::vector<Pattern>, 3>& by_cut,
                     std::vector<CaseShape>& cases) {
    const std::size_t first = cases.size();
    const Pattern none = Pattern::fixed({});
    for (std::size_t cut = 0; cut < 3; ++cut) {
        cases.resize(std::max(cases.size(), first + by_cut[cut].size()),
                     {.by_cut = {none, none, none}, .lattice = {}, .fits = true});
        for (std::size_t p = 0; p < by_cut[cut].size(); ++p)
            cases[first + p].by_cut[cut] = by_cut[cut][p];
    }
}

void add_shape(const Evaluation& evaluation, const Access& access, Evaluator& evaluator,
               const Linear& address, std::vector<CaseShape>& cases) {
    const ArgumentValue& argument = evaluation.argument_values[access.parameter];
    if (access.sampling && argument.image) {
        return add_read_shapes(patterns_of_read(evaluator, *access.sampling, *argument.image,
                                                evaluation.grid.dimensions),
                               cases);
    }
    const Facts& facts = evaluator.facts();
    const Interval bytes = argument.bytes;
    const std::uint64_t size = argument.size_of(access);
    CaseShape& shape = cases.emplace_back();
    for (std::size_t cut = 0; cut < evaluation.grid.dimensions; ++cut)
        shape.by_cut[cut] = covering_pattern(facts, address, size, cut, bytes);
    for (Atom id = 0; id < 3; ++id)
        shape.first_item[id] = static_cast<std::uint64_t>(facts.range(id).low);
    const Span valid{0, Wide{bytes.size()} - size};
    const Span span = facts.bound(address);
    shape.fits = span.within(valid) || access.is_to_image();
    // LaunchBounds must foresee every refusal.
    shape.misses = !shape.fits && (!evaluator.knows_more_than_bounds() || valid.high < 0) &&
                   std::max(span.low, valid.low) > std::min(span.high, valid.high);
    if (access.writes || !shape.fits) shape.lattice = lattice_of(evaluator, address, access, size);
}

/// By access. One is evaluated roughly if it has too many cases or the first evaluation has no
/// budget left, and not at all once the second has none.
std::vector<AccessShape> shapes_of(const Evaluation& by_cases, const Evaluation& rough) {
    const KernelSummary& kernel = by_cases.kernel;
    std::vector<const Access*> accesses;
    accesses.reserve(kernel.accesses.size());
    for (const Access& access : kernel.accesses) accesses.push_back(&access);
    CaseWalk walk(kernel, accesses);
    std::vector<AccessShape> shapes(accesses.size());
    const auto try_walk = [&](const Evaluation& evaluation, decltype(&CaseWalk::roughly) how) {
        try {
            (walk.*how)(evaluation, evaluation.grid.whole(),
                        [&](std::size_t a, Evaluator& evaluator, const Linear& address) {
                            add_shape(evaluation, *accesses[a], evaluator, address,
                                      shapes[a].cases);
                        });
        } catch (const Budget::Exhausted&) {
            // Those that are done stay so.
        }
        for (std::size_t a = 0; a < shapes.size(); ++a) {
            if (!walk.is_done(a)) {
                shapes[a].cases.clear();
            } else if (shapes[a].evaluation == nullptr) {
                shapes[a].evaluation = &evaluation;
            }
        }
    };
    try_walk(by_cases, &CaseWalk::by_cases);
    try_walk(rough, &CaseWalk::roughly);
    return shapes;
}

void add_ends(const std::optional<Lattice>& lattice, std::size_t access,
              std::vector<SureAccess>& sure) {
    const auto ends = lattice ? lattice->ends() : std::nullopt;
    if (!ends) return;
    sure.push_back({access, static_cast<std::int64_t>(ends->low)});
    sure.push_back({access, static_cast<std::int64_t>(ends->high + lattice->size - 1)});
}

void add_once(std::vector<Pattern>& patterns, const Pattern& pattern) {
    const auto is_same = [&](const Pattern& other) {
        if (other.offset != pattern.offset) return false;
        Pattern renamed = other;
        renamed.source = pattern.source;
        return renamed == pattern;
    };
    if (!pattern.bounds.empty() && std::ranges::none_of(patterns, is_same))
        patterns.push_back(pattern);
}

void limit_size(Footprint& footprint, Interval bytes) {
    if (std::max(footprint.reads.size(), footprint.writes.size()) <= 2 * max_patterns) return;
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
    ParameterEvaluation(const Evaluation& by_cases, std::size_t parameter)
        : by_cases_(by_cases),
          parameter_(parameter),
          bytes_(by_cases.argument_values[parameter].bytes) {}

    /// It takes the lattices of its own accesses.
    ParameterInference run(std::span<AccessShape> shapes) && {
        const std::vector<Access>& accesses = by_cases_.kernel.accesses;
        for (std::size_t a = 0; a < accesses.size(); ++a) {
            if (accesses[a].parameter != parameter_) continue;
            if (shapes[a].evaluation == nullptr) add_anywhere(a);
            if (shapes[a].cases.empty()) continue;
            result_.accesses.push_back(a);
            if (is_sure_to_miss(accesses[a], shapes[a])) result_.always_outside = a;
            for (CaseShape& which : shapes[a].cases) add_case(a, which);
        }
        add_overwrites();
        find_overrun();
        return std::move(result_);
    }

private:
    void add_case(std::size_t a, CaseShape& which) {
        const Access& access = by_cases_.kernel.accesses[a];
        for (std::size_t cut = 0; cut < by_cases_.grid.dimensions; ++cut)
            add_pattern(a, cut, which.by_cut[cut]);
        result_.may_overrun = result_.may_overrun || (!which.fits && access.exact);
        add_ends(which.lattice, a, sure_);
        if (which.lattice && access.writes) overwritten_.push_back(*std::move(which.lattice));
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

    static bool is_sure_to_miss(const Access& access, const AccessShape& shape) {
        const auto happens = [&](const CaseShape& which) {
            return surely_makes(*shape.evaluation, access, which.first_item);
        };
        try {
            return std::ranges::all_of(shape.cases, &CaseShape::misses) &&
                   std::ranges::any_of(shape.cases, happens);
        } catch (const Budget::Exhausted&) {
            return false;
        }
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
        // What is too complex to be sure of for all items is often plain for the first or the last.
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

Inference infer(const KernelSummary& kernel, const Grid& grid,
                std::span<const ArgumentValue> argument_values) {
    std::array<Budget, 2> budgets;
    const Evaluation by_cases{kernel, grid, argument_values, budgets[0]};
    const Evaluation rough{kernel, grid, argument_values, budgets[1]};
    std::vector<AccessShape> shapes = shapes_of(by_cases, rough);
    Inference inference;
    inference.parameters.reserve(argument_values.size());
    for (std::size_t parameter = 0; parameter < argument_values.size(); ++parameter)
        inference.parameters.push_back(ParameterEvaluation(by_cases, parameter).run(shapes));
    return inference;
}

std::vector<SureAccess> sure_accesses(const Evaluation& evaluation, std::size_t parameter,
                                      const Sizes& item) {
    const std::vector<Access>& all = evaluation.kernel.accesses;
    std::vector<const Access*> accesses;
    for (const Access& access : all) {
        if (access.parameter == parameter && access.exact) accesses.push_back(&access);
    }
    const ArgumentValue& argument = evaluation.argument_values[parameter];
    std::vector<SureAccess> sure;
    const CaseWalk::Visit add = [&](std::size_t a, const Evaluator& evaluator,
                                    const Linear& address) {
        const auto index = static_cast<std::size_t>(accesses[a] - all.data());
        add_ends(lattice_of(evaluator, address, *accesses[a], argument.size_of(*accesses[a])),
                 index, sure);
    };
    try {
        CaseWalk walk(evaluation.kernel, accesses);
        walk.by_cases(evaluation, only_item(item), add);
        walk.roughly(evaluation, only_item(item), add);
    } catch (const Budget::Exhausted&) {
        // Those that were found are still sure.
    }
    std::ranges::stable_sort(sure, {}, &SureAccess::access);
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

bool affects_writes_or_guards(const KernelSummary& kernel, std::size_t parameter) {
    std::vector<bool> follows;  // By node.
    const auto does_follow = [&](NodeId id) { return follows[id]; };
    for (const Node& node : kernel.nodes) {
        const auto operands = std::span(node.operands).first(operand_count(node.op));
        follows.push_back(is_parameter(node, parameter) ||
                          std::ranges::any_of(operands, does_follow));
    }
    const auto is_affected = [&](const Access& access) {
        return follows[access.guard] || (access.writes && follows[access.offset]);
    };
    return std::ranges::any_of(kernel.accesses, is_affected) ||
           std::ranges::any_of(kernel.loops, [&](const Loop& loop) {
               return std::ranges::any_of(loop.conditions, does_follow);
           });
}

}  // namespace yoke::detail
