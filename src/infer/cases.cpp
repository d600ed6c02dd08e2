#include "infer/cases.hpp"

#include <array>

#include "infer/case_walk.hpp"

namespace yoke::detail {

std::vector<std::vector<Case>> cases_of(const Evaluation& evaluation,
                                        std::span<const Access* const> accesses,
                                        const Piece& items) {
    std::vector<std::vector<Case>> cases(accesses.size());
    const CaseWalk::Visit keep = [&](std::size_t a, const Evaluator& evaluator,
                                     const Linear& address) {
        evaluation.budget.spend(evaluator.facts().size());
        cases[a].push_back({evaluator.facts(), address, evaluator.loops()});
    };
    CaseWalk walk(evaluation.kernel, accesses);
    walk.by_cases(evaluation, items, keep);
    for (std::size_t a = 0; a < accesses.size(); ++a) {
        if (!walk.is_done(a)) cases[a].clear();
    }
    walk.roughly(evaluation, items, keep);
    return cases;
}

std::vector<Case> cases_of(const Evaluation& evaluation, const Access& access, const Piece& items) {
    return std::move(cases_of(evaluation, std::array{&access}, items).front());
}

bool surely_makes(const Evaluation& evaluation, const Access& access, const Sizes& item) {
    Evaluator evaluator(evaluation, only_item(item), nullptr);
    return access.exact && access.certain && evaluator.assume(access.guard) &&
           evaluator.is_exact() && evaluator.facts().unimplied().empty();
}

}  // namespace yoke::detail
