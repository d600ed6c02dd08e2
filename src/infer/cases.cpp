#include "infer/cases.hpp"

#include <array>

#include "infer/case_walk.hpp"

namespace yoke::detail {

std::vector<Case> cases_of(const Evaluation& evaluation, const Access& access, const Piece& items) {
    std::vector<Case> cases;
    const CaseWalk::Visit keep = [&](std::size_t, const Evaluator& evaluator,
                                     const Linear& address) {
        cases.push_back({evaluator.facts(), address, evaluator.loops()});
    };
    CaseWalk walk(evaluation.kernel, std::array{&access});
    walk.by_cases(evaluation, items, keep);
    if (!walk.is_done(0)) cases.clear();
    walk.roughly(evaluation, items, keep);
    return cases;
}

bool surely_makes(const Evaluation& evaluation, const Access& access, const Sizes& item) {
    Evaluator evaluator(evaluation, only_item(item), nullptr);
    return access.exact && access.certain && evaluator.assume(access.guard) &&
           evaluator.is_exact() && evaluator.facts().unimplied().empty();
}

}  // namespace yoke::detail
