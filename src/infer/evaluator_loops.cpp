// How many iterations the evaluator's loops can have.

#include <algorithm>

#include "infer/evaluator.hpp"

namespace yoke::detail {
namespace {

/// No launch could run so many.
constexpr Wide max_iterations = power_of_two(62);
/// A proof about one loop may need one about another, but each level multiplies the work.
constexpr int max_nested_proofs = 2;

bool is_comparison(const Node& node) {
    return node.op == Op::less_signed || node.op == Op::less_unsigned || node.op == Op::equal;
}

}  // namespace

/// An evaluator for any other iteration of the loop, in this one's iteration of the loops around
/// it. It remembers only what those loops carry, since any other value might be one that changes.
/// It has no choices, and is yet to be given the loop's counter.
Evaluator Evaluator::in_other_iteration(std::size_t loop) const {
    budget_->spend(steps_in_a_node * (facts_.size() + kernel_->sources.size()));
    Evaluator other({*kernel_, *grid_, argument_values_, *budget_, {}, tables_}, grid_->whole(),
                    nullptr);
    other.facts_ = facts_;
    other.loop_proofs_ = loop_proofs_;
    other.source_depth_ = source_depth_;
    other.followed_ = followed_;
    for (auto outer = kernel_->loops[loop].parent; outer; outer = kernel_->loops[*outer].parent) {
        if (const Counter* known = counters_.find(*outer)) other.counters_.insert(*outer, *known);
        for (const auto& [id, source] : kernel_->sources) {
            const Linear* known = values_.find(key(id, modular));
            if (known != nullptr && source.is_carried() && source.owner == *outer)
                other.values_.insert(key(id, modular), *known);
        }
    }
    return other;
}

/// The same, for a proof about the loop's own conditions.
Evaluator Evaluator::at_iteration(std::size_t loop, Span iterations) const {
    Evaluator other = in_other_iteration(loop);
    ++other.loop_proofs_;
    other.counters_.insert(
        loop, {iterations.is_point() ? Linear(iterations.low)
                                     : Linear::of(other.facts_.add(iterations, true))});
    return other;
}

/// An iteration in which the condition is not as wanted for any item, so that none has a later one.
/// It is guessed from the first two iterations, and then proved.
std::optional<Wide> Evaluator::last_iteration(std::size_t loop, NodeId condition,
                                              bool wanted) const {
    budget_->spend(steps_in_a_node);
    condition = without_negations(*kernel_, condition, wanted);
    const Node& node = kernel_->nodes[condition];
    if (node.op == (wanted ? Op::bit_and : Op::bit_or)) {
        const auto first = last_iteration(loop, node.operands[0], wanted);
        return first ? first : last_iteration(loop, node.operands[1], wanted);
    }
    if (!is_comparison(node)) return std::nullopt;

    const auto gap_at = [&](Wide iteration) {
        Evaluator then = at_iteration(loop, {iteration, iteration});
        const bool is_signed = node.op != Op::less_unsigned;
        const Linear left = then.number(node.operands[0], is_signed);
        return then.facts_.bound(then.number(node.operands[1], is_signed) - left);
    };
    const Span start = gap_at(0);
    const Wide slope = gap_at(1).high - start.high;
    const Wide distance = std::max<Wide>(0, slope < 0 ? start.high : -start.low);
    const Wide guess = slope == 0 ? 0 : distance / absolute(slope);
    for (const Wide last : {guess, guess + 1, Wide{0}}) {
        if (last < max_iterations &&
            at_iteration(loop, {last, last}).decide(condition, std::nullopt) == !wanted)
            return last;
    }
    return std::nullopt;
}

/// A loop's condition held in the iteration before this one. That bounds a counter that data may
/// stop early, and needs no case for the first iteration if it would hold before that too.
void Evaluator::assume_held_before(std::size_t loop, const Linear& iteration, NodeId condition,
                                   bool wanted) {
    budget_->spend(steps_in_a_node);
    condition = without_negations(*kernel_, condition, wanted);
    const Node& node = kernel_->nodes[condition];
    if (node.op == (wanted ? Op::bit_and : Op::bit_or)) {
        assume_held_before(loop, iteration, node.operands[0], wanted);
        return assume_held_before(loop, iteration, node.operands[1], wanted);
    }
    if (!is_comparison(node) ||
        at_iteration(loop, {-1, -1}).decide(condition, std::nullopt) != wanted)
        return;
    Evaluator earlier = in_other_iteration(loop);
    ++earlier.loop_proofs_;
    earlier.counters_.insert(loop, {iteration - 1});
    if (earlier.decide(condition, std::nullopt).has_value()) return;
    earlier.assume(condition, wanted);
    facts_ = std::move(earlier.facts_);
    knows_more_than_bounds_ = true;
}

/// True of a loop whose one condition is an inequality that moves steadily towards failing.
bool Evaluator::is_monotonic(std::size_t loop, Wide last) const {
    const Loop& shape = kernel_->loops[loop];
    if (!shape.simple || shape.conditions.size() != 1) return false;
    bool wanted = true;
    const Node& node = kernel_->nodes[without_negations(*kernel_, shape.conditions[0], wanted)];
    if (node.op != Op::less_signed && node.op != Op::less_unsigned) return false;
    if (last == 0) return true;

    Evaluator any = at_iteration(loop, {0, last});
    const Atom iteration = any.counters_.find(loop)->iteration.terms[0].atom;
    const Linear left = any.number(node.operands[0], node.op == Op::less_signed);
    const Linear gap = any.number(node.operands[1], node.op == Op::less_signed) - left;
    const auto is_steady = [&](const Linear::Term& term) {
        // A quotient of ids alone, such as a group id, is the same in every iteration.
        const auto& quotient = any.facts_.definition(term.atom);
        return any.facts_.is_free(term.atom) ||
               (quotient && std::ranges::all_of(quotient->numerator.terms,
                                                [](const auto& inner) { return inner.atom < 3; }));
    };
    return std::ranges::all_of(gap.terms, is_steady) &&
           (wanted ? gap.factor(iteration) < 0 : gap.factor(iteration) > 0);
}

std::vector<std::size_t> Evaluator::loops() const {
    std::vector<std::size_t> met;
    met.reserve(counters_.size());
    for (const auto& entry : counters_.entries()) met.push_back(entry.key);
    return met;
}

Evaluator::Counter Evaluator::counter(std::size_t loop) {
    if (const Counter* known = counters_.find(loop)) return *known;
    Wide last = max_iterations;
    for (const NodeId condition : kernel_->loops[loop].conditions) {
        if (loop_proofs_ == max_nested_proofs) break;
        last = std::min(last, last_iteration(loop, condition, true).value_or(max_iterations));
    }
    if (held_iteration_) return counters_.insert(loop, {held_iteration_(loop, last)});
    const bool monotonic = last < max_iterations && is_monotonic(loop, last);
    const Counter counter = counters_.insert(loop, {any_of({0, last}), monotonic});
    if (!monotonic && choices_ != nullptr && last > 0 && last < max_iterations) {
        for (const NodeId condition : kernel_->loops[loop].conditions)
            assume_held_before(loop, counter.iteration, condition, true);
    }
    return counter;
}

}  // namespace yoke::detail
