// The ranges of values in a scope.

#include "infer/bounds_compiler.hpp"

#include <algorithm>

namespace yoke::detail::bounds {
namespace {

/// What bounding one polynomial takes of the budget. It ends a compilation after some tens of
/// milliseconds.
constexpr std::uint64_t steps_in_a_range = 100;
/// Deeper than this, the arms of a select learn nothing from its condition, as each level triples
/// the work.
constexpr int max_nested_selects = 4;
constexpr std::size_t max_arms = 16;

/// A polynomial as `factor * sum + rest`.
struct Substitution {
    Polynomial factor;
    Polynomial rest;
};

/// The one that leaves the fewest variables, of those that remove one.
std::optional<Substitution> substitute(const Polynomial& polynomial, const Polynomial& sum) {
    std::optional<Substitution> best;
    for (const Symbol pivot : sum.variables()) {
        const Polynomial unit = sum.split(pivot).first;
        if (unit != 1 && unit != -1) continue;
        Polynomial factor = polynomial.split(pivot).first * unit;
        if (factor == 0 || varies(factor.top()) ||
            factor.degree() + sum.degree() > Polynomial::max_degree) {
            continue;
        }
        Polynomial rest = polynomial - factor * sum;
        if (!best || rest.variables().size() < best->rest.variables().size())
            best = {std::move(factor), std::move(rest)};
    }
    return best;
}

}  // namespace

BoundsCompiler::BoundsCompiler(const KernelSummary& kernel, Formulas& formulas, RangeGraph& graph,
                               bool thorough)
    : kernel_(kernel),
      formulas_(formulas),
      graph_(graph),
      thorough_(thorough),
      root_(scopes_.emplace_back(Scope{graph.constant(all)})),
      nowhere_(scopes_.emplace_back(Scope{graph.constant(none)})) {}

Slot BoundsCompiler::range(const Scope& scope, const Formula& formula) {
    return provided(scope, formula, best_range(scope, formula.value));
}

Slot BoundsCompiler::best_range(const Scope& scope, const Polynomial& polynomial) {
    const Slot direct = polynomial_range(scope, polynomial, max_substitutions());
    if (!thorough_ || polynomial.variables().size() < 2) return direct;
    const Formula other = without_remainders({polynomial});
    if (other.value == polynomial) return direct;
    const Slot expanded = polynomial_range(scope, other.value, max_substitutions());
    return graph_.emit(Code::intersect, direct, provided(scope, other, expanded));
}

Formula BoundsCompiler::without_remainders(Formula formula) {
    // A dividend's symbols are lower than its remainder.
    for (Symbol done = counter_symbols;;) {
        const std::vector<Symbol> variables = formula.value.variables();
        const auto next = std::ranges::find_if(variables, [&](Symbol s) { return s < done; });
        if (next == variables.end()) return formula;
        done = *next;
        const auto parts = formulas_.parts(done);
        if (!parts || parts->remainder != done) continue;
        const auto [factor, rest] = formula.value.split(done);
        const std::size_t degree =
            std::max(parts->dividend.value.degree(), parts->divisor.degree() + 1);
        if (factor.degree() + degree > Polynomial::max_degree) continue;
        budget_.spend(steps_in_a_range * formula.value.terms().size());
        const Polynomial remainder =
            parts->dividend.value - parts->divisor * Polynomial::of(parts->quotient);
        formula = formula.with(parts->dividend, rest + factor * remainder);
    }
}

std::vector<std::pair<const Scope*, Formula>> BoundsCompiler::arms(const Scope& scope,
                                                                   const Formula& formula) {
    std::vector<std::pair<const Scope*, Formula>> found{{&scope, formula}};
    const auto is_select = [&](Symbol symbol) {
        return formulas_.definition(symbol).kind == Definition::Kind::select;
    };
    for (std::size_t i = 0; i < found.size() && found.size() < max_arms;) {
        const auto [outer, whole] = found[i];
        const std::vector<Symbol> variables = whole.value.variables();
        const auto select = std::ranges::find_if(variables, is_select);
        if (select == variables.end()) {
            ++i;
            continue;
        }
        const Definition& definition = formulas_.definition(*select);
        const auto [factor, rest] = whole.value.split(*select);
        const std::size_t degree =
            std::max(definition.a.value.degree(), definition.b.value.degree());
        if (factor.degree() + degree > Polynomial::max_degree) break;
        found.erase(found.begin() + static_cast<std::ptrdiff_t>(i));
        for (const bool holds : {true, false}) {
            const Formula& value = holds ? definition.a : definition.b;
            const Formula arm = value.within(usable(definition.instruction.bits, true));
            const Scope* inner = & restrict(assume_arm(*outer, definition, holds), arm,
                                            range(*outer, *select));
            // In a clamp, the outer condition tests the inner select.
            for (const Formula* operand : {&definition.a, &definition.b}) {
                if (operand->value.is_symbol() && is_select(operand->value.top()))
                    inner = &narrow_arms(*inner, operand->value.top());
            }
            found.emplace_back(inner, whole.with(arm, rest + factor * arm.value));
        }
    }
    return found;
}

Slot BoundsCompiler::number(const Scope& scope, const Formula& formula, unsigned bits,
                            bool is_signed) {
    return graph_.emit(
        {Code::wrap, static_cast<std::uint8_t>(bits), is_signed, {range(scope, formula)}});
}

/// `value` if the formula's provisos hold, and else anything.
Slot BoundsCompiler::provided(const Scope& scope, const Formula& formula, Slot value) {
    for (const auto& [polynomial, limits] : formula.limits) {
        value = graph_.emit(Code::if_within, value, best_range(scope, polynomial),
                            graph_.constant(limits));
    }
    return value;
}

Slot BoundsCompiler::polynomial_range(const Scope& scope, const Polynomial& polynomial,
                                      int substitutions) {
    if (!varies(polynomial.top())) return box_range(scope, polynomial);
    const auto [varying, uniform] = polynomial.split_varying();
    const auto [factor, sum] = varying.primitive();
    const Slot of_sum = sum_range(scope, sum, substitutions);
    const Slot start = box_range(scope, uniform);
    return graph_.emit(Code::multiply_add, literal(factor), of_sum, start);
}

/// A known sum that is wholly a part of this one is always put in. Others only may help, and so
/// are tried beside the plain bound.
Slot BoundsCompiler::sum_range(const Scope& scope, const Polynomial& sum, int substitutions) {
    Slot result = box_range(scope, sum);
    const std::vector<Symbol> variables = sum.variables();
    const std::size_t count = variables.size();
    // Any other symbol might be defined by this very sum.
    const auto may_appear = [&](const Polynomial::Term& term) {
        return std::ranges::all_of(term.symbols, [&](Symbol symbol) {
            return !varies(symbol) || formulas_.definition(symbol).is_leaf() ||
                   std::ranges::count(variables, symbol) > 0;
        });
    };
    for (auto known = scope.sums.rbegin(); known != scope.sums.rend(); ++known) {
        const auto& [part, limits] = *known;
        budget_.spend(steps_in_a_range);
        if (!std::ranges::all_of(part.terms(), may_appear)) continue;
        const auto parts = substitute(sum, part);
        if (!parts) continue;
        const bool is_whole = parts->rest.variables().size() + part.variables().size() == count;
        const bool is_smaller = parts->rest.variables().size() < count;
        if (!is_whole && substitutions == 0 && !(thorough_ && is_smaller)) continue;
        const Slot own = graph_.emit(Code::intersect, box_range(scope, part), limits);
        const int left = is_whole ? substitutions : std::max(substitutions - 1, 0);
        const Slot rest = polynomial_range(scope, parts->rest, left);
        const Slot factor = box_range(scope, parts->factor);
        const Slot bound =
            graph_.emit(Code::multiply_add, factor, without_excluded(scope, part, own), rest);
        if (is_whole && !thorough_) return bound;
        result = graph_.emit(Code::intersect, result, bound);
    }
    if (sum.is_symbol()) return result;
    for (const auto& [part, limits] : scope.sums) {
        if (part == sum) result = graph_.emit(Code::intersect, result, limits);
    }
    return without_excluded(scope, sum, result);
}

/// By the ranges of the symbols alone.
Slot BoundsCompiler::box_range(const Scope& scope, const Polynomial& polynomial) {
    if (polynomial.top() == 0) return literal(polynomial.constant());
    budget_.spend(steps_in_a_range);
    if (polynomial.is_symbol()) return range(scope, polynomial.top());
    const auto [factor, rest] = polynomial.split(polynomial.top());
    const Slot symbol = range(scope, polynomial.top());
    const Slot times = box_range(scope, factor);
    return graph_.emit(Code::multiply_add, times, symbol, box_range(scope, rest));
}

Slot BoundsCompiler::without_excluded(const Scope& scope, const Polynomial& sum, Slot range) {
    for (const auto& [part, value] : scope.excluded) {
        if (part == sum) range = graph_.emit(Code::exclude, range, value);
    }
    return range;
}

Slot BoundsCompiler::range(const Scope& scope, Symbol symbol) {
    if (!varies(symbol) && &scope != &root_) return range(root_, symbol);
    const std::pair key(&scope, symbol);
    if (const auto known = ranges_.find(key); known != ranges_.end()) return known->second;
    const Definition& definition = formulas_.definition(symbol);
    const auto narrowed = scope.narrowed.find(symbol);
    Slot result = 0;
    if (narrowed == scope.narrowed.end()) {
        result = defined_range(scope, definition);
    } else if (definition.is_leaf() || !thorough_) {
        result = narrowed->second;
    } else {
        // Its operands may have been narrowed since.
        result = graph_.emit(Code::intersect, narrowed->second, defined_range(scope, definition));
    }
    return ranges_[key] = without_excluded(scope, Polynomial::of(symbol), result);
}

Slot BoundsCompiler::defined_range(const Scope& scope, const Definition& definition) {
    Instruction instruction = definition.instruction;
    if (definition.kind == Definition::Kind::input) return graph_.emit(instruction);
    if (definition.kind == Definition::Kind::counter) return graph_.constant(any_iteration);
    if (definition.kind == Definition::Kind::select) return select_range(scope, definition);

    const Slot a = number(scope, definition.a, instruction.bits, instruction.is_signed);
    if (instruction.code == Code::wrap) return a;
    if (instruction.code == Code::power) return graph_.emit(Code::power, a);
    // The factor of a signed shift may be past the type's values.
    const bool is_signed = instruction.is_signed && instruction.code != Code::divide_down;
    const Slot b = number(scope, definition.b, instruction.bits, is_signed);
    instruction.operands = {a, b, instruction.code == Code::multiply_add ? literal(0) : 0};
    return graph_.emit(instruction);
}

Slot BoundsCompiler::select_range(const Scope& scope, const Definition& definition) {
    const bool is_uniform = !formulas_.dependence(definition.node).items;
    const bool narrows = !is_uniform && nested_selects_ < max_nested_selects;
    nested_selects_ += narrows ? 1 : 0;
    Slot result = graph_.constant(none);
    for (const bool holds : {true, false}) {
        const Scope& arm =
            is_uniform || narrows ? assume_arm(narrows ? scope : root_, definition, holds) : root_;
        const Slot value = number(narrows ? arm : scope, holds ? definition.a : definition.b,
                                  definition.instruction.bits, true);
        result = graph_.emit(Code::hull, result, graph_.emit(Code::if_any, value, arm.reached));
    }
    nested_selects_ -= narrows ? 1 : 0;
    return result;
}

}  // namespace yoke::detail::bounds
