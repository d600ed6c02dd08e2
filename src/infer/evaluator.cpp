// The evaluator's cases and conditions.

#include "infer/evaluator.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

using Truth = Evaluator::Truth;

/// A value that may wrap into more periods than this is as good as unknown.
constexpr Wide max_periods = 3;

Truth negated(Truth truth) {
    return truth ? Truth(!*truth) : std::nullopt;
}

}  // namespace

ArgumentValue ArgumentValue::of(const ImageShape& image) {
    const auto [x, y, z] = image.extent;
    const std::array<std::uint32_t, 4> words{x, y, z, image.pixel_bytes};
    const auto bytes = std::as_bytes(std::span(words));
    return {{bytes.begin(), bytes.end()}, {0, image.bytes()}, image};
}

bool Choices::choose() {
    if (asked_ == path_.size()) path_.push_back(true);
    return path_[asked_++];
}

bool Choices::advance() {
    asked_ = 0;
    while (!path_.empty() && !path_.back()) path_.pop_back();
    if (!path_.empty()) path_.back() = false;
    return !path_.empty();
}

bool Choices::is_last() const {
    return std::ranges::count(path_, true) == 0;
}

Evaluator::Evaluator(const Evaluation& evaluation, const Piece& items, Choices* choices)
    : kernel_(&evaluation.kernel),
      grid_(&evaluation.grid),
      argument_values_(evaluation.argument_values),
      budget_(&evaluation.budget),
      held_iteration_(evaluation.iteration),
      tables_(evaluation.tables),
      choices_(choices),
      facts_(evaluation.budget) {
    for (const Interval ids : items) facts_.add({ids.begin, ids.end - 1}, true);
}

Evaluator::Mark Evaluator::mark() const {
    return {facts_.mark(),    values_.size(), truths_.size(),
            counters_.size(), exact_,         knows_more_than_bounds_};
}

void Evaluator::restore(const Mark& mark) {
    facts_.restore(mark.facts);
    values_.truncate(mark.values);
    truths_.truncate(mark.truths);
    counters_.truncate(mark.counters);
    exact_ = mark.exact;
    knows_more_than_bounds_ = mark.knows_more_than_bounds;
}

bool Evaluator::assume(NodeId condition, bool wanted) {
    const Truth holds = decide(condition, wanted);
    if (!holds) exact_ = false;
    return holds != !wanted && !facts_.impossible();
}

Truth Evaluator::is_not_negative(const Linear& form, Truth wanted) {
    if (facts_.impossible()) return false;
    Span span = facts_.rough_bound(form);
    if (span.low < 0 && span.high >= 0) span = facts_.bound(form);
    if (span.low >= 0 || span.high < 0) return span.low >= 0;
    if (!wanted && choices_ != nullptr) wanted = choices_->choose();
    if (wanted) facts_.require(*wanted ? form : Linear(-1) - form);
    return wanted;
}

template <class First, class Second>
Truth Evaluator::both(First first, Second second, Truth wanted) {
    const Truth needed = wanted == true ? wanted : std::nullopt;
    const Truth a = first(needed);
    if (a == false) return false;
    const Truth b = second(a ? wanted : needed);
    return a || b == false ? b : std::nullopt;
}

Truth Evaluator::is_zero(const Linear& form, Truth wanted) {
    // Two cases, for data above a value and below it, would say no more than one does.
    const auto is_opaque = [&](const Linear::Term& term) { return facts_.is_opaque(term.atom); };
    if (wanted == false && !form.terms.empty() && std::ranges::all_of(form.terms, is_opaque)) {
        const Span span = facts_.bound(form);
        if (span.low < 0 && span.high > 0) return std::nullopt;
    }
    return both([&](Truth want) { return is_not_negative(form, want); },
                [&](Truth want) { return is_not_negative(form * -1, want); }, wanted);
}

Truth Evaluator::decide(NodeId id, Truth wanted) {
    if (const bool* known = truths_.find(key(id, decided))) return *known;
    const Answer open = !wanted ? undecided : *wanted ? undecided_for_true : undecided_for_false;
    if (truths_.find(key(id, open)) != nullptr) return std::nullopt;
    budget_->spend(steps_in_a_node);
    const Truth truth = decide_anew(kernel_->nodes[id], wanted);
    truths_.insert(key(id, truth ? decided : open), truth == true);
    return truth;
}

Truth Evaluator::decide_anew(const Node& node, Truth wanted) {
    const NodeId a = node.operands[0];
    const NodeId b = node.operands[1];
    const auto holds = [this](NodeId id) {
        return [this, id](Truth want) { return decide(id, want); };
    };
    const auto fails = [this](NodeId id) {
        return [this, id](Truth want) { return negated(decide(id, negated(want))); };
    };
    switch (node.op) {
        case Op::constant:
            return (node.value & 1) != 0;
        case Op::in_loop: {
            const Counter entered = counter(static_cast<std::size_t>(node.value));
            // Only a guard's own loops run through all their iterations at its access.
            if (!entered.monotonic || wanted != true) {
                exact_ = false;
            } else if (!entered.iteration.terms.empty()) {
                facts_.set_free(entered.iteration.terms[0].atom);
            }
            return true;
        }
        case Op::bit_and:
            return both(holds(a), holds(b), wanted);
        case Op::bit_or:
            return negated(both(fails(a), fails(b), negated(wanted)));
        case Op::bit_xor: {
            const bool swap = kernel_->nodes[b].op == Op::constant;
            const Truth flip = decide(swap ? b : a, std::nullopt);
            if (!flip) return std::nullopt;
            return *flip ? fails(swap ? a : b)(wanted) : decide(swap ? a : b, wanted);
        }
        case Op::select: {
            const Truth which = decide(a, std::nullopt);
            return which ? decide(*which ? b : node.operands[2], wanted) : std::nullopt;
        }
        case Op::less_signed:
        case Op::less_unsigned: {
            const Linear left = number(a, node.op == Op::less_signed);
            return is_not_negative(number(b, node.op == Op::less_signed) - left - 1, wanted);
        }
        case Op::equal: {
            const Linear left = number(a, true);
            return is_zero(left - number(b, true), wanted);
        }
        case Op::truncate: {
            const Linear whole = number(a, false);
            return is_not_negative(whole - facts_.quotient(whole, 2) * 2 - 1, wanted);
        }
        default:
            exact_ = false;
            return wanted || choices_ == nullptr ? wanted : choices_->choose();
    }
}

Linear Evaluator::number(NodeId id, bool is_signed) {
    const std::size_t own = key(id, is_signed ? as_signed : as_unsigned);
    if (const Linear* known = values_.find(own)) return *known;

    const unsigned bits = kernel_->nodes[id].bits;
    const Span type = range_of(bits, is_signed);
    const Wide period = power_of_two(bits);
    Linear form = value(id);
    if (!facts_.rough_bound(form).within(type)) {
        const Span span = facts_.bound(form);
        const Wide first = floor_divide(span.low - type.low, period);
        const Wide last = floor_divide(span.high - type.low, period);
        const bool can_split = choices_ != nullptr && last - first < max_periods;
        if (span.high == Facts::infinity || span.low == -Facts::infinity ||
            (first < last && !can_split)) {
            // Wrapping keeps the low bits, which say how an address is aligned.
            const Wide unit = greatest_divisor(form.common_factor(), period / 2);
            form =
                any_of({type.low / unit, type.high / unit}) * unit + (form.constant & (unit - 1));
        } else {
            form = form - first * period;
            for (Wide k = first; k < last && is_not_negative(form - type.high - 1, {}) == true;
                 ++k) {
                form = form - period;
            }
        }
    }
    return values_.insert(own, std::move(form));
}

}  // namespace yoke::detail
