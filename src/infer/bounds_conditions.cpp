// The scopes in which conditions hold.

#include <algorithm>
#include <set>

#include "infer/bounds_compiler.hpp"

namespace yoke::detail::bounds {
namespace {

constexpr std::uint64_t steps_in_a_scope = 100;
constexpr DataRule::Kind every = DataRule::Kind::every;

bool is_less(const Node& node) {
    return node.op == Op::less_signed || node.op == Op::less_unsigned;
}

bool is_varying(const Formula& formula) {
    return varies(formula.value.top());
}

/// Whether it follows a counter only as `k * k` or `1 << k` do.
bool is_nonlinear_in(const Formulas& formulas, const Polynomial& polynomial, Symbol counter) {
    const auto counts = [&](const Formula& part) {
        return formulas.dependence(part.value).counters;
    };
    const auto is_nonlinear = [&](Symbol symbol) {
        const Definition& definition = formulas.definition(symbol);
        const Code code = definition.instruction.code;
        return counts(definition.a) &&
               (code == Code::power || (code == Code::multiply_add && counts(definition.b)));
    };
    return polynomial.split(counter).first == 0 &&
           std::ranges::any_of(polynomial.variables(), is_nonlinear);
}

void remember(Scope::Sums& sums, Polynomial sum, Slot slot, std::size_t max_count) {
    if (sums.size() == max_count) sums.erase(sums.begin());
    sums.emplace_back(std::move(sum), slot);
}

}  // namespace

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): every scope is one that keep() stored.

const Scope& BoundsCompiler::keep(Scope scope) {
    if (scope.reached == nowhere_.reached) return nowhere_;
    budget_.spend(steps_in_a_scope * (1 + scope.narrowed.size()));
    return scopes_.emplace_back(std::move(scope));
}

const Scope& BoundsCompiler::only_if(const Scope& scope, Slot truth) {
    if (const IntRange* known = graph_.known(truth)) return known->empty() ? nowhere_ : scope;
    Scope next = scope;
    next.reached = graph_.emit(Code::if_any, truth, scope.reached);
    return keep(std::move(next));
}

const Scope& BoundsCompiler::assume(const Scope& scope, NodeId id, bool wanted, DataRule rule) {
    if (&scope == &nowhere_) return scope;
    // A loop's conditions may depend on data even where its guards do not.
    const Dependence dependence = formulas_.dependence(id);
    if (!dependence.data && !dependence.counters) rule = {};
    const std::tuple key(&scope, id, wanted, rule);
    if (const auto known = assumed_.find(key); known != assumed_.end()) return *known->second;
    budget_.spend(steps_in_a_scope);
    const Scope& result = assume_anew(scope, id, wanted, rule);
    assumed_.emplace(key, &result);
    return result;
}

const Scope& BoundsCompiler::assume_anew(const Scope& scope, NodeId id, bool wanted,
                                         DataRule rule) {
    const Node& node = kernel_.nodes[id];
    const auto [a, b, c] = node.operands;
    const auto both = [&](NodeId first, bool first_wanted, NodeId second,
                          bool second_wanted) -> const Scope& {
        return assume(assume(scope, first, first_wanted, rule), second, second_wanted, rule);
    };
    const auto one_of = [&](const Scope& first, const Scope& second) -> const Scope& {
        return either(scope, first, second);
    };
    switch (node.op) {
        case Op::constant:
            return ((node.value & 1) != 0) == wanted ? scope : nowhere_;
        case Op::in_loop:
            return wanted ? enter_loop(scope, static_cast<std::size_t>(node.value), rule) : scope;
        case Op::bit_and:
        case Op::bit_or: {
            if ((node.op == Op::bit_and) == wanted) return both(a, wanted, b, wanted);
            const Scope& first = assume(scope, a, wanted, rule);
            return one_of(first, assume(scope, b, wanted, rule));
        }
        case Op::bit_xor: {
            if (kernel_.nodes[b].op == Op::constant)
                return assume(scope, a, wanted != ((kernel_.nodes[b].value & 1) != 0), rule);
            const Scope& first = both(a, true, b, !wanted);
            return one_of(first, both(a, false, b, wanted));
        }
        case Op::select: {
            const Scope& first = both(a, true, b, wanted);
            return one_of(first, both(a, false, c, wanted));
        }
        default:
            break;
    }
    if (!formulas_.dependence(id).data || rule.kind == DataRule::Kind::given)
        return assume_test(scope, node, wanted, rule.data);
    return rule.kind == every ? assume_for_all_data(scope, id, wanted) : scope;
}

/// What holds for all data holds for any that is chosen, so data is chosen to make it fail.
const Scope& BoundsCompiler::assume_for_all_data(const Scope& scope, NodeId id, bool wanted) {
    const Node& node = kernel_.nodes[id];
    if (formulas_.is_arbitrary(id)) return nowhere_;
    const NodeId a = node.operands[0];
    const NodeId b = node.operands[1];
    const auto is_free = [&](NodeId side, NodeId other) {
        return formulas_.is_arbitrary(side) && (other < side || !formulas_.dependence(other).data);
    };
    if ((is_less(node) || node.op == Op::equal) && (is_free(a, b) || is_free(b, a))) {
        if (node.op == Op::equal || wanted) return nowhere_;
        // Here b <= a.
        const unsigned bits = kernel_.nodes[a].bits;
        const bool is_signed = node.op == Op::less_signed;
        const IntRange type = is_signed ? type_range(bits, true) : IntRange{0, -1};
        const Formula extreme{is_free(a, b) ? type.low : type.high};
        const Formula& other = formulas_.of(is_free(a, b) ? b : a, Data::zero);
        return assume_equal(scope, other, extreme, bits, true);
    }
    const Scope* result = &scope;
    for (const Data data : {Data::zero, Data::one, Data::all_ones}) {
        if (result != &nowhere_) result = &assume_test(*result, node, wanted, data);
    }
    return *result;
}

const Scope& BoundsCompiler::assume_test(const Scope& scope, const Node& node, bool wanted,
                                         Data data) {
    if (node.op == Op::unknown) return (data != Data::zero) == wanted ? scope : nowhere_;
    const unsigned bits = kernel_.nodes[node.operands[0]].bits;
    if (node.op == Op::truncate) {
        return assume_equal(scope, formulas_.lowest_bit(node.operands[0], data), {wanted ? 1 : 0},
                            bits, true);
    }
    if (!is_less(node) && node.op != Op::equal) return scope;
    const Formula& a = formulas_.of(node.operands[0], data);
    const Formula& b = formulas_.of(node.operands[1], data);
    const Scope* start = &scope;
    if (formulas_.dependence(a.value - b.value).choice && !scope.has_choice) {
        Scope marked = scope;
        marked.has_choice = true;
        start = &keep(std::move(marked));
    }
    if (node.op == Op::equal) return assume_equal(*start, a, b, bits, wanted);
    return assume_less(*start,
                       {wanted ? a : b, wanted ? b : a, bits, node.op == Op::less_signed, wanted});
}

const Scope& BoundsCompiler::assume_less(const Scope& scope, const Comparison& comparison) {
    const Formula& small = comparison.small;
    const Formula& large = comparison.large;
    const unsigned bits = comparison.bits;
    const bool is_signed = comparison.is_signed;
    const std::int64_t gap = comparison.is_strict ? 1 : 0;
    const IntRange type = usable(bits, is_signed);
    const Slot low = number(scope, small, bits, is_signed);
    const Slot high = number(scope, large, bits, is_signed);
    const auto below_large = [&](std::int64_t lowest, std::int64_t max_unsigned) {
        const Slot target = graph_.emit(Code::up_to, high, literal(lowest), literal(-gap));
        if (is_signed) return target;
        return graph_.emit(Code::if_within, target, high, graph_.constant({0, max_unsigned}));
    };
    if (!is_varying(small) && !is_varying(large)) {
        const Slot target = below_large(is_signed ? all.low : 0, all.high);
        return only_if(scope, graph_.emit(Code::intersect, low, target));
    }

    const Scope* result = &scope;
    if (is_varying(small)) {
        // As an unsigned number, one that is negative is above any that is positive as a signed
        // one.
        const IntRange signed_type = usable(bits, true);
        result = & restrict(*result, small.within(hull(type, signed_type)),
                            below_large(type.low, signed_type.high));
    }
    if (is_varying(large)) {
        result = & restrict(*result, large.within(type),
                            graph_.emit(Code::from, low, literal(type.high), literal(gap)));
    }
    if (!is_varying(small) || !is_varying(large)) return *result;
    return restrict(*result, large.within(type).with(small.within(type), large.value - small.value),
                    graph_.constant({gap, type.high - type.low}));
}

const Scope& BoundsCompiler::assume_equal(const Scope& scope, const Formula& a, const Formula& b,
                                          unsigned bits, bool wanted) {
    const IntRange type = usable(bits, true);
    const Slot left = number(scope, a, bits, true);
    const Slot right = number(scope, b, bits, true);
    if (!is_varying(a) && !is_varying(b))
        return only_if(scope, graph_.emit(wanted ? Code::intersect : Code::exclude, left, right));

    const Formula difference = a.within(type).with(b.within(type), a.value - b.value);
    if (wanted) {
        const Scope* result = &scope;
        if (is_varying(a)) result = & restrict(*result, a.within(type), right);
        if (is_varying(b)) result = & restrict(*result, b.within(type), left);
        return is_varying(a) && is_varying(b) ? restrict(*result, difference, literal(0)) : *result;
    }
    // Values that differ modulo 2^bits also differ as they stand.
    const Formula plain = a.with(b, a.value - b.value);
    const auto [varying, uniform] = plain.value.split_varying();
    const auto [factor, sum] = varying.primitive();
    const Scope& reached =
        only_if(scope, graph_.emit(Code::exclude, range(scope, plain), literal(0)));
    if (factor != 1 && factor != -1) return reached;
    Scope next = reached;
    const Slot value = provided(scope, plain, box_range(scope, uniform * -factor));
    remember(next.excluded, sum, value, max_sums);
    const Scope& result = keep(std::move(next));
    return sum.is_symbol() ? narrow_dividend(result, sum.top()) : result;
}

const Scope& BoundsCompiler::restrict(const Scope& scope, const Formula& formula, Slot target) {
    if (&scope == &nowhere_) return scope;
    const auto [varying, uniform] = formula.value.split_varying();
    target = graph_.emit(Code::add, target, box_range(scope, uniform * -1));
    target = provided(scope, formula, target);
    if (varying == 0) return only_if(scope, graph_.emit(Code::intersect, target, literal(0)));

    const auto [factor, sum] = varying.primitive();
    const Slot kept = graph_.emit(Code::solve, sum_range(scope, sum, 0), literal(factor), target);
    Scope next = scope;
    // What was narrowed before is a part of `kept`.
    const bool follows = sum.is_symbol() && range(scope, sum.top()) == scope.reached;
    next.reached = follows ? kept : graph_.emit(Code::if_any, kept, scope.reached);
    const std::vector<Symbol> variables = sum.variables();
    for (const Symbol symbol : variables) {
        const auto [times, rest] = sum.split(symbol);
        const Slot product =
            graph_.emit(Code::multiply_add, literal(-1), box_range(scope, rest), kept);
        const Slot before = range(scope, symbol);
        next.narrowed[symbol] =
            sum.is_symbol() ? kept
                            : graph_.emit(Code::solve, before, box_range(scope, times), product);
    }
    if (variables.size() > 1) {
        std::erase_if(next.sums, [&, &sum = sum](const auto& known) { return known.first == sum; });
        remember(next.sums, sum, kept, max_sums);
    }
    const Scope* result = &keep(std::move(next));
    for (const Symbol symbol : variables) result = &narrow_dividend(*result, symbol);
    return *result;
}

/// Passes what is known of a quotient or a remainder, such as a group id, on to its dividend.
const Scope& BoundsCompiler::narrow_dividend(const Scope& scope, Symbol symbol) {
    const auto parts = &scope != &nowhere_ ? formulas_.parts(symbol) : std::nullopt;
    if (!parts || (!thorough_ && parts->quotient != symbol)) return scope;
    const Slot divisor = box_range(scope, parts->divisor);
    const Slot quotient = range(scope, parts->quotient);
    Slot remainder = range(scope, parts->remainder);
    const Definition& masked = formulas_.definition(parts->remainder);
    if (masked.instruction.code == Code::bit_and) {
        const Slot mask = number(scope, masked.b, masked.instruction.bits, true);
        remainder = graph_.emit(Code::align, remainder, mask);
    }
    const Scope& result = restrict(scope, parts->dividend,
                                   graph_.emit(Code::multiply_add, divisor, quotient, remainder));
    if (parts->quotient == symbol || &result == &nowhere_) return result;
    // A remainder also rules out a first or last quotient whose dividends do not have it.
    const Slot multiple =
        graph_.emit(Code::multiply_add, literal(-1), remainder, range(result, parts->dividend));
    Scope next = result;
    next.narrowed[parts->quotient] = graph_.emit(Code::solve, quotient, divisor, multiple);
    return keep(std::move(next));
}

const Scope& BoundsCompiler::assume_arm(const Scope& scope, const Definition& select, bool holds) {
    return assume(scope, select.node, holds, {DataRule::Kind::given, select.data});
}

/// Passes what is known of a select on to its arms.
const Scope& BoundsCompiler::narrow_arms(const Scope& scope, Symbol symbol) {
    const Definition& select = formulas_.definition(symbol);
    const IntRange type = usable(select.instruction.bits, true);
    const Slot values = range(scope, symbol);
    const Scope& a = restrict(assume_arm(scope, select, true), select.a.within(type), values);
    const Scope& b = restrict(assume_arm(scope, select, false), select.b.within(type), values);
    return either(scope, a, b);
}

const Scope& BoundsCompiler::either(const Scope& scope, const Scope& a, const Scope& b) {
    if (&a == &nowhere_ || &a == &b) return b;
    if (&b == &nowhere_) return a;
    Scope next = scope;
    next.has_choice = true;
    if (&a == &scope || &b == &scope) return scope.has_choice ? scope : keep(std::move(next));
    next.reached = graph_.emit(Code::hull, a.reached, b.reached);
    std::set<Symbol> changed;
    for (const Scope* way : {&a, &b}) {
        for (const auto& [symbol, slot] : way->narrowed) {
            const auto before = scope.narrowed.find(symbol);
            if (before == scope.narrowed.end() || before->second != slot) changed.insert(symbol);
        }
    }
    for (const Symbol symbol : changed) {
        const Slot first = graph_.emit(Code::if_any, range(a, symbol), a.reached);
        const Slot second = graph_.emit(Code::if_any, range(b, symbol), b.reached);
        next.narrowed[symbol] = graph_.emit(Code::hull, first, second);
    }
    return keep(std::move(next));
}

const Scope& BoundsCompiler::enter_loop(const Scope& scope, std::size_t loop, DataRule rule) {
    const Scope* result = &scope;
    for (NodeId condition : kernel_.loops[loop].conditions) {
        bool wanted = true;
        condition = without_negations(kernel_, condition, wanted);
        const Node& node = kernel_.nodes[condition];
        // infer() is sure of a loop's iterations only if a linear inequality ends it.
        if (!is_less(node) && rule.kind == every) return nowhere_;
        if (!is_less(node) || formulas_.dependence(condition).data) continue;
        const Formula& a = formulas_.of(node.operands[0], Data::zero);
        const Formula& b = formulas_.of(node.operands[1], Data::zero);
        const Symbol counter = formulas_.counter(loop);
        if (rule.kind == every && is_nonlinear_in(formulas_, a.value - b.value, counter))
            return nowhere_;
        result =
            &limit_iterations(*result, counter,
                              {wanted ? a : b, wanted ? b : a, kernel_.nodes[node.operands[0]].bits,
                               node.op == Op::less_signed, wanted});
    }
    return *result;
}

/// Finds the iteration by which the condition fails if nothing wraps, and then checks that nothing
/// does.
const Scope& BoundsCompiler::limit_iterations(const Scope& scope, Symbol counter,
                                              const Comparison& condition) {
    const IntRange type = usable(condition.bits, condition.is_signed);
    const Formula gap = condition.large.within(type).with(
        condition.small.within(type),
        condition.large.value - condition.small.value - (condition.is_strict ? 1 : 0));
    const auto [step, start] = gap.value.split(counter);
    if (step == 0 || &scope == &nowhere_) return scope;
    const Slot first = polynomial_range(scope, start, max_substitutions());
    const Slot change = box_range(scope, step);
    const Slot iterations = graph_.emit(Code::iterations, first, change);
    const auto until = [&](Slot last) -> const Scope& {
        Scope next = scope;
        next.narrowed[counter] = graph_.emit(Code::intersect, range(scope, counter), last);
        return keep(std::move(next));
    };
    // The gap is only known modulo 2^64, so its parts must not be near that.
    const auto checked = [&](const Scope& trial, Slot value) {
        const Slot moderate = graph_.constant({all.low / 4, all.high / 4});
        return graph_.emit(Code::if_within, provided(trial, gap, value),
                           box_range(trial, gap.value), moderate);
    };
    const auto is_steady = [&](Symbol symbol) {
        return symbol >= counter_symbols || !formulas_.dependence(Polynomial::of(symbol)).counters;
    };
    if (!thorough_ || !varies(start.top()) || !std::ranges::all_of(start.variables(), is_steady) ||
        varies(step.top())) {
        return until(checked(until(iterations), iterations));
    }
    // Each item stops within one step of its own end.
    const Slot reach = graph_.emit(Code::from, graph_.emit(Code::hull, first, change),
                                   literal(all.high / 4), literal(0));
    const Scope& trial = restrict(until(iterations), {gap.value}, reach);
    return restrict(until(checked(trial, iterations)), {gap.value}, checked(trial, reach));
}

// NOLINTEND(bugprone-return-const-ref-from-parameter)

}  // namespace yoke::detail::bounds
