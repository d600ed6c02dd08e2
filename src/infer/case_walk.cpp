#include "infer/case_walk.hpp"

#include <algorithm>
#include <utility>

namespace yoke::detail {
namespace {

/// Past this many cases, an access is evaluated once, more roughly.
constexpr std::size_t max_cases = 96;
/// In a long chain of conditions each may add a case, and the work would grow with its square.
constexpr std::size_t long_chain = 16;
constexpr std::size_t max_cases_in_long_chain = 16;

}  // namespace

CaseWalk::CaseWalk(const KernelSummary& kernel, std::span<const Access* const> accesses)
    : kernel_(kernel), leaves_(accesses.size()) {
    for (std::size_t a = 0; a < accesses.size(); ++a)
        leaves_[a] = {accesses[a], step_after(0, accesses[a]->guard, true)};
    // Backwards, so that the lists are in the order of the source.
    for (std::size_t a = leaves_.size(); a-- > 0;)
        leaves_[a].next = std::exchange(steps_[leaves_[a].step].first_leaf, a);
    for (std::size_t s = steps_.size(); s-- > 1;)
        steps_[s].next = std::exchange(steps_[steps_[s].parent].first_child, s);
}

std::size_t CaseWalk::step_after(std::size_t parent, NodeId condition, bool wanted) {
    condition = without_negations(kernel_, condition, wanted);
    // The factor is odd, so that one condition after many parents fills many buckets.
    const std::size_t key =
        (2 * kernel_.nodes.size() + 1) * parent + 2 * condition + (wanted ? 1 : 0);
    if (const std::size_t* known = known_steps_.find(key)) return *known;

    const Node& node = kernel_.nodes[condition];
    const std::size_t depth = steps_[parent].depth;
    // Conditions that share their parts could make a tree of any size.
    const bool has_room = depth < max_summary_depth && steps_.size() < max_summary_nodes;
    if (node.op == (wanted ? Op::bit_and : Op::bit_or) && has_room) {
        const std::size_t first = step_after(parent, node.operands[0], wanted);
        return known_steps_.insert(key, step_after(first, node.operands[1], wanted));
    }
    steps_.push_back({condition, wanted, parent, depth + 1});
    return known_steps_.insert(key, steps_.size() - 1);
}

void CaseWalk::by_cases(const Evaluation& evaluation, const Piece& items, const Visit& visit) {
    walk(evaluation, items, visit, true);
}

void CaseWalk::roughly(const Evaluation& evaluation, const Piece& items, const Visit& visit) {
    walk(evaluation, items, visit, false);
}

void CaseWalk::walk(const Evaluation& evaluation, const Piece& items, const Visit& visit,
                    bool by_cases) {
    while (true) {
        try {
            return walk_once(evaluation, items, visit, by_cases);
        } catch (const Budget::Abandoned&) {
            // The cases so far are true ones too.
        }
    }
}

void CaseWalk::walk_once(const Evaluation& evaluation, const Piece& items, const Visit& visit,
                         bool by_cases) {
    for (Step& step : steps_) {
        step.runs = 0;
        step.is_needed = false;
    }
    for (Leaf& leaf : leaves_) {
        leaf.runs = 0;
        if (leaf.is_done) continue;
        for (std::size_t s = leaf.step; s != no_index && !steps_[s].is_needed; s = steps_[s].parent)
            steps_[s].is_needed = true;
    }
    if (!steps_[0].is_needed) return;
    Evaluator evaluator(evaluation, items, nullptr);
    descend({evaluator, visit, by_cases}, 0, true);

    // A step that had too many cases is no longer needed, and nor is any below it.
    for (Step& step : std::span(steps_).subspan(1))
        step.is_needed = step.is_needed && steps_[step.parent].is_needed;
    for (Leaf& leaf : leaves_)
        leaf.is_done = leaf.is_done || (steps_[leaf.step].is_needed && leaf.runs <= max_cases);
}

/// Calls `run` for each path through the choices that it makes, with the evaluator as it is now.
/// False if that brings the runs past their limit.
template <class Run>
bool CaseWalk::each_path(const Walk& walk, std::size_t& runs, std::size_t max_runs, Run run) {
    const Evaluator::Mark mark = walk.evaluator.mark();
    Choices choices;
    while (++runs <= max_runs) {
        walk.evaluator.set_choices(walk.by_cases ? &choices : nullptr);
        run(choices);
        walk.evaluator.restore(mark);
        if (!choices.advance()) return true;
    }
    return false;
}

/// The evaluator has assumed one case of the step, which may be the last.
void CaseWalk::descend(const Walk& walk, std::size_t step, bool is_last) {
    Evaluator& evaluator = walk.evaluator;
    for (std::size_t a = steps_[step].first_leaf; a != no_index; a = leaves_[a].next) {
        Leaf& leaf = leaves_[a];
        if (leaf.is_done) continue;
        const bool is_whole = each_path(walk, leaf.runs, max_cases, [&](const Choices&) {
            const Linear address = evaluator.number(leaf.access->offset, true);
            if (!evaluator.facts().impossible()) walk.visit(a, evaluator, address);
        });
        // It stays done even if the budget runs out later.
        leaf.is_done = is_whole && is_last;
    }
    for (std::size_t s = steps_[step].first_child; s != no_index; s = steps_[s].next) {
        Step& child = steps_[s];
        if (!child.is_needed) continue;
        const std::size_t max_runs = child.depth > long_chain ? max_cases_in_long_chain : max_cases;
        child.is_needed = each_path(walk, child.runs, max_runs, [&](const Choices& choices) {
            if (evaluator.assume(child.condition, child.wanted))
                descend(walk, s, is_last && choices.is_last());
        });
    }
}

}  // namespace yoke::detail
