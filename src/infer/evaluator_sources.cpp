// What the evaluator can tell of values that are loaded, or that a loop carries.

#include <algorithm>

#include "infer/evaluator.hpp"
#include "infer/index_tables.hpp"
#include "infer/shapes.hpp"

namespace yoke::detail {
namespace {

/// Each level multiplies the work, and adds to the stack.
constexpr int max_source_depth = 5;
/// Of what one iteration does to a value. Past them, it is evaluated once, more roughly.
constexpr int max_cases_of_a_change = 32;
constexpr int max_widenings = 6;
/// Values that depend on each other, as the ends of a binary search do, would take far more.
constexpr std::uint64_t max_steps_for_a_value = 60'000;
/// A guess is first widened to this, which a few operations cannot make overflow.
constexpr Wide first_widening = power_of_two(24);
constexpr Span moderate{-power_of_two(62), power_of_two(62)};

Span hull_of(Span a, Span b) {
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// Those multiples of the unit that are in the span, as their factors.
Span in_units(Span span, Wide unit) {
    return {-floor_divide(-span.low, unit), floor_divide(span.high, unit)};
}

}  // namespace

/// How far a carried value is from its first.
struct Evaluator::Change {
    Span total{};
    Wide unit = 0;                ///< The total is a multiple of it.
    std::optional<Span> steps{};  ///< What each iteration adds.
};

Linear Evaluator::unknown(NodeId id) {
    using enum ValueSource::Kind;
    const unsigned bits = kernel_->nodes[id].bits;
    const auto found = kernel_->sources.find(id);
    if (found == kernel_->sources.end() || source_depth_ == max_source_depth) return anything(bits);
    const ValueSource& source = found->second;
    if (source.kind == load && (tables_ == nullptr || !tables_->has(source.owner)))
        return anything(bits);
    if (source.is_carried() && (loop_proofs_ > 0 || budget_->has_abandoned(id)))
        return anything(bits);

    knows_more_than_bounds_ = true;
    ++source_depth_;
    Linear form;
    if (source.kind == load) {
        form = loaded(id, source);
    } else if (source.kind == ValueSource::Kind::rounded) {
        form = Evaluator::rounded(id, source);
    } else if (source.kind == range) {
        const Wide low = facts_.bound(number(source.a, true)).low;
        form = any_of({low, facts_.bound(number(source.b, true)).high});
    } else if (source.kind == given) {
        // With no choices, values that never ran are worked out too.
        if (choices_ != nullptr && !assume(source.b)) facts_.require(-1);
        form = value(source.a);
    } else {
        form = carried(id, source);
    }
    --source_depth_;
    return form;
}

Linear Evaluator::carried(NodeId id, const ValueSource& source) {
    const auto outer = followed_;
    if (!outer) followed_ = {id, budget_->spent() + max_steps_for_a_value};
    if (budget_->spent() > followed_->last_step) budget_->abandon(followed_->node);
    Linear form = source.kind == ValueSource::Kind::advanced || choices_ == nullptr
                      ? by_induction(id, source)
                      : last_assigned(id, source);
    followed_ = outer;
    return form;
}

Linear Evaluator::loaded(NodeId id, const ValueSource& source) {
    const unsigned bits = kernel_->nodes[id].bits;
    const Linear address = number(source.a, true);
    if (facts_.impossible()) return 0;

    // A table does not change, so two loads of one element give one value.
    for (const auto& [other, from] : kernel_->sources) {
        const Linear* const place = values_.find(key(from.a, as_signed));
        const Linear* const known = values_.find(key(other, modular));
        if (from.kind == source.kind && from.owner == source.owner && known != nullptr &&
            place != nullptr && *place == address && kernel_->nodes[other].bits == bits)
            return *known;
    }
    budget_->spend(kernel_->sources.size());

    const std::optional<Clusters> values = tables_->values(
        source.owner,
        places_of(facts_, address, bits / 8, tables_->cut(), argument_values_[source.owner].bytes));
    if (!values) return anything(bits);
    if (choices_ == nullptr || !values->are_far_apart()) return any_of(values->hull());
    return any_of(choices_->choose() ? values->lower : values->upper);
}

/// False if the loop surely has no iteration after this one.
bool Evaluator::assume_repeats(std::size_t loop) {
    return std::ranges::all_of(kernel_->loops[loop].conditions,
                               [&](NodeId condition) { return assume(condition); });
}

/// It still has its first value, or else the one that an earlier iteration gave it. That
/// iteration's conditions then hold, which is how a flag carries a guard.
Linear Evaluator::last_assigned(NodeId id, const ValueSource& source) {
    const bool may_be_kept = source.kind == ValueSource::Kind::kept;
    const Linear previous = counter(source.owner).iteration - 1;
    if (may_be_kept ? choices_->choose() : is_not_negative(previous, std::nullopt) == false)
        return value(source.a);

    Evaluator earlier = in_other_iteration(source.owner);
    earlier.choices_ = choices_;
    Linear then = previous;
    if (may_be_kept) {
        then = earlier.any_of({0, facts_.rough_bound(previous).high});
        earlier.facts_.require(previous - then);
    }
    earlier.counters_.insert(source.owner, {then});
    const Linear before =
        earlier.values_.insert(key(id, modular), earlier.anything(kernel_->nodes[id].bits));
    const bool repeats = earlier.assume_repeats(source.owner);
    Linear assigned = earlier.value(source.b);
    facts_ = std::move(earlier.facts_);
    // The last iteration that changed it is another case.
    if (!repeats || (may_be_kept && assigned == before)) facts_.require(-1);
    return assigned;
}

/// A total that so many iterations may have made. It rules out no count of them.
Linear Evaluator::changed(const Change& change, const Linear& iterations) {
    if (change.unit == 0) return 0;
    const Linear units = any_of(in_units(change.total, change.unit));
    if (change.steps) {
        const Span each = in_units(*change.steps, change.unit);
        facts_.require(units - iterations * each.low);
        facts_.require(iterations * each.high - units);
    }
    return units * change.unit;
}

/// What any iteration before this one leaves, if it starts with such a change. Nothing if the loop
/// then has no further iteration.
std::optional<Evaluator::Change> Evaluator::change_after(NodeId id, const Linear& first,
                                                         const Change& before) const {
    const ValueSource& source = kernel_->sources.at(id);
    const unsigned bits = kernel_->nodes[id].bits;
    Evaluator earlier = in_other_iteration(source.owner);
    const Wide last = facts_.rough_bound(counters_.find(source.owner)->iteration).high;
    const Linear then = earlier.any_of({0, last - 1});
    earlier.counters_.insert(source.owner, {then});
    const Linear old = earlier.changed(before, then);
    earlier.values_.insert(key(id, modular), (first + old).wrapped(bits));

    std::optional<Change> after;
    const auto add_case = [&] {
        if (!earlier.assume_repeats(source.owner)) return;
        const Linear total = (earlier.value(source.b) - first).wrapped(bits);
        if (earlier.facts_.impossible()) return;
        const Change own{earlier.facts_.bound(total),
                         greatest_divisor(total.common_factor(), total.constant),
                         earlier.facts_.bound(total - old)};
        after = !after ? own
                       : Change{hull_of(after->total, own.total),
                                greatest_divisor(after->unit, own.unit),
                                hull_of(*after->steps, *own.steps)};
    };
    const Mark start = earlier.mark();
    Choices choices;
    for (int cases = 0; cases < max_cases_of_a_change; ++cases) {
        earlier.choices_ = &choices;
        add_case();
        earlier.restore(start);
        if (!choices.advance()) return after;
    }
    earlier.choices_ = nullptr;
    add_case();
    return after;
}

/// Guesses a bound from what an iteration does to the first value, and proves that each keeps it.
Linear Evaluator::by_induction(NodeId id, const ValueSource& source) {
    const unsigned bits = kernel_->nodes[id].bits;
    Linear first = number(source.a, true);
    const Linear iteration = counter(source.owner).iteration;
    const Wide last = facts_.rough_bound(iteration).high;
    if (last <= 0 || facts_.impossible()) return first;
    const std::optional<Change> once = change_after(id, first, {});
    if (!once || once->unit == 0) return first;

    // It advances by a bounded step, as a counter under a condition does.
    const Span each = in_units(*once->steps, once->unit);
    if (once->steps->within(moderate) && each.low <= each.high) {
        const auto after = [&](Wide count) {
            const Span all{once->steps->low * count, once->steps->high * count};
            return Change{hull_of({0, 0}, all), once->unit, once->steps};
        };
        if (after(last).total.within(moderate)) {
            const auto again = change_after(id, first, after(last - 1));
            if (!again || (again->steps->within(*once->steps) && again->unit % once->unit == 0))
                return first + changed(after(last), iteration);
        }
    }

    // Or it stays near its first value, as one does that advances up to a limit; or in a range of
    // its own, as one does that is masked.
    if (auto near = within_a_range(id, first, {hull_of({0, 0}, once->total), once->unit}))
        return *std::move(near);
    const Span start = facts_.bound(first);
    if (start.is_point()) return anything(bits);
    return within_a_range(id, 0, {start, 1}).value_or(anything(bits));
}

/// The value, if its distance from the base stays in some range. `initial` has the first distance,
/// and is widened until iterations keep to it.
std::optional<Linear> Evaluator::within_a_range(NodeId id, const Linear& base, Change initial) {
    const Span start = facts_.bound(base);
    const Span type = range_of(std::min<unsigned>(kernel_->nodes[id].bits, 62), true);
    const Wide near_limit = std::min(first_widening, type.high);
    Change guess = initial;
    for (int round = 0; round < max_widenings && guess.total.within(moderate); ++round) {
        const Change again = change_after(id, base, guess).value_or(initial);
        if (again.total.within(guess.total) && again.unit % guess.unit == 0)
            return base + changed({hull_of(initial.total, again.total), guess.unit}, 0);
        Span wider = guess.total;
        if (again.total.high > wider.high) {
            const Wide limit = start.high + wider.high < near_limit ? near_limit : type.high;
            wider.high = std::max(wider.high, limit - start.high);
        }
        if (again.total.low < wider.low)
            wider.low = std::min(wider.low, (-start.low < wider.low ? 0 : type.low) - start.low);
        const Wide unit = greatest_divisor(guess.unit, again.unit);
        if (wider == guess.total && unit == guess.unit) break;
        guess = {wider, unit};
    }
    return std::nullopt;
}

}  // namespace yoke::detail
