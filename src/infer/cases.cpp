#include "infer/cases.hpp"

#include <utility>

namespace yoke::detail {
namespace {

/// Past this many cases, an access is evaluated once, more roughly.
constexpr int max_cases = 96;

void add_case(const Evaluation& evaluation, const Access& access, const Piece& items,
              Choices* choices, std::vector<Case>& cases) {
    Evaluator evaluator(evaluation, items, choices);
    if (!evaluator.assume(access.guard)) return;
    Linear address = evaluator.number(access.offset, true);
    if (evaluator.facts().impossible()) return;
    cases.push_back({evaluator.facts(), std::move(address), evaluator.loops(),
                     access.exact && access.certain && evaluator.faithful()});
}

}  // namespace

std::vector<Case> cases_of(const Evaluation& evaluation, const Access& access, const Piece& items) {
    std::vector<Case> cases;
    Choices choices;
    for (int count = 0; count < max_cases; ++count) {
        add_case(evaluation, access, items, &choices, cases);
        if (!choices.advance()) return cases;
    }
    return rough_case_of(evaluation, access, items);
}

std::vector<Case> rough_case_of(const Evaluation& evaluation, const Access& access,
                                const Piece& items) {
    std::vector<Case> cases;
    add_case(evaluation, access, items, nullptr, cases);
    return cases;
}

bool surely_makes(const Evaluation& evaluation, const Access& access, const Sizes& item) {
    Evaluator evaluator(evaluation, only_item(item), nullptr);
    return access.exact && access.certain && evaluator.assume(access.guard) &&
           evaluator.faithful() && evaluator.facts().unimplied().empty();
}

}  // namespace yoke::detail
