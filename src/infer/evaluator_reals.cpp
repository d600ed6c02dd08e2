// The evaluator's floats, and the integers that come from them.

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "infer/evaluator.hpp"

namespace yoke::detail {
namespace {

/// A float holds every integer up to this.
constexpr double max_exact_float = 0x1p24;
/// Slopes are kept as multiples of the inverse of this.
constexpr double slope_unit = 0x1p24;
/// What OpenCL allows sin() and cos() with -cl-fast-relaxed-math, and then some.
constexpr double max_sine_error = 0x1p-10;

RealSpan real_span(Span span) {
    return {static_cast<double>(span.low), static_cast<double>(span.high)};
}

std::array<RealSpan, 3> ids_in(const Facts& facts) {
    return {real_span(facts.range(0)), real_span(facts.range(1)), real_span(facts.range(2))};
}

/// Each quotient is taken as its numerator less a remainder, and any other atom by its range.
Affine affine_of(const Facts& facts, const Linear& form) {
    const auto constant = static_cast<double>(form.constant);
    Affine value{{}, {constant, constant}, real_span(facts.bound(form))};
    std::map<Atom, double> factors;
    for (const auto& [atom, factor] : form.terms) factors[atom] = static_cast<double>(factor);
    while (!factors.empty()) {
        const auto [atom, factor] = *factors.rbegin();
        factors.erase(atom);
        if (atom < 3) {
            value.slopes[atom] = factor;
        } else if (const auto& quotient = facts.definition(atom)) {
            const auto divisor = static_cast<double>(quotient->divisor);
            const auto start = static_cast<double>(quotient->numerator.constant);
            value.offset = value.offset + RealSpan{start - divisor + 1, start} * (factor / divisor);
            for (const Linear::Term& term : quotient->numerator.terms)
                factors[term.atom] += factor * static_cast<double>(term.factor) / divisor;
        } else {
            value.offset = value.offset + real_span(facts.range(atom)) * factor;
        }
        // Terms that cancel must not take the precision of the others with them.
        if (!(value.offset.magnitude() <= Affine::max_magnitude))
            return Affine::within(value.range);
    }

    // The facts may know how the atoms bound each other, as a loop's ends do.
    Linear rest = form;
    for (Atom id = 0; id < 3; ++id) {
        const double slope = value.slopes[id];
        if (slope != std::rint(slope) || std::abs(slope) > Affine::max_magnitude) return value;
        rest = rest.plus(Linear::of(id), -static_cast<Wide>(slope));
    }
    if (!rest.terms.empty()) value.offset = value.offset.overlap(real_span(facts.bound(rest)));
    return value;
}

Affine rounded_affine(const AffineArithmetic& arithmetic, const Affine& a, Real::Op how) {
    const bool may_fall = how != Real::Op::ceil && (how != Real::Op::trunc || a.range.high > 0);
    const bool may_rise = how != Real::Op::floor && (how != Real::Op::trunc || a.range.low < 0);
    const double most = how == Real::Op::nearest ? 0.5 : 1;
    const RealSpan change{may_fall ? -most : 0, may_rise ? most : 0};
    const RealSpan range = a.range + change;
    return arithmetic.narrowed(
        {a.slopes, a.offset + change, {std::ceil(range.low), std::floor(range.high)}});
}

Affine sine_of(RealSpan angle) {
    const double middle = std::sin(angle.middle());
    const RealSpan near = RealSpan{middle, middle}.widened(angle.width() / 2);
    return Affine::within(near.overlap({-1, 1}).widened(max_sine_error));
}

}  // namespace

Affine Evaluator::real_leaf(const Real& leaf) {
    if (leaf.op == Real::Op::constant) return Affine::within({leaf.value, leaf.value});
    if (leaf.op == Real::Op::unknown) return {};
    if (leaf.op == Real::Op::from_bits) {
        const std::optional<Wide> bits = constant(leaf.node, false);
        if (!bits) return {};
        const double value = kernel_->nodes[leaf.node].bits == 32
                                 ? std::bit_cast<float>(static_cast<std::uint32_t>(*bits))
                                 : std::bit_cast<double>(static_cast<std::uint64_t>(*bits));
        return std::isfinite(value) ? Affine::within({value, value}) : Affine{};
    }
    const Linear form = number(leaf.node, leaf.op == Real::Op::from_signed);
    if (facts_.impossible()) return {};
    const AffineArithmetic arithmetic(ids_in(facts_));
    const Affine value = arithmetic.narrowed(affine_of(facts_, form));
    return value.range.magnitude() <= max_exact_float ? value : arithmetic.as_computed(value);
}

Affine Evaluator::real(RealId id) {
    using enum Real::Op;
    budget_->spend(steps_in_a_node);
    const Real& own = kernel_->reals[id];
    if (own.operand_count() == 0) return real_leaf(own);

    // With no choices, nothing is assumed of a value that never ran.
    Choices* const choices = std::exchange(choices_, own.op == either ? nullptr : choices_);
    const Affine a = real(own.operands[0]);
    const Affine b = own.operand_count() == 2 && a.is_known() ? real(own.operands[1]) : a;
    choices_ = choices;
    if (!a.is_known() || !b.is_known()) return {};

    const AffineArithmetic arithmetic(ids_in(facts_));
    const auto negated = [&](const Affine& value) { return arithmetic.scale(value, -1); };
    constexpr double right_angle = std::numbers::pi / 2;
    switch (own.op) {
        case abs:
            return arithmetic.max(a, negated(a));
        case sin:
            return sine_of(a.range);
        case cos:
            return sine_of(a.range + RealSpan{right_angle, right_angle});
        case add:
            return arithmetic.as_computed(arithmetic.add(a, b));
        case sub:
            return arithmetic.as_computed(arithmetic.add(a, negated(b)));
        case mul:
            return arithmetic.as_computed(arithmetic.multiply(a, b));
        case div:
            return arithmetic.as_computed(arithmetic.divide(a, b));
        case min:
            return negated(arithmetic.max(negated(a), negated(b)));
        case max:
            return arithmetic.max(a, b);
        case either:
            return arithmetic.either(a, b);
        default:
            return rounded_affine(arithmetic, a, own.op);
    }
}

/// It is a quotient of the ids, give or take a little.
Linear Evaluator::rounded(NodeId id, const ValueSource& source) {
    const unsigned bits = kernel_->nodes[id].bits;
    const Affine value = real(source.owner);
    if (!value.is_known() || value.range.magnitude() >= std::ldexp(1, static_cast<int>(bits) - 1))
        return anything(bits);
    const auto whole_numbers_in = [&](RealSpan span) {
        return any_of({static_cast<Wide>(std::ceil(span.low - pixel_tolerance)),
                       static_cast<Wide>(std::floor(span.high + pixel_tolerance))});
    };
    Linear numerator;
    RealSpan rest = value.offset;
    for (Atom d = 0; d < 3; ++d) {
        const double factor = std::rint(value.slopes[d] * slope_unit);
        numerator = numerator.plus(Linear::of(d), static_cast<Wide>(factor));
        rest = rest + real_span(facts_.range(d)) * (value.slopes[d] - factor / slope_unit);
    }
    if (numerator.terms.empty()) return whole_numbers_in(value.range);
    const auto unit = static_cast<Wide>(slope_unit);
    rest.high +=
        1 - static_cast<double>(greatest_divisor(numerator.common_factor(), unit)) / slope_unit;
    Linear quotient = facts_.quotient(numerator, unit);
    return quotient + whole_numbers_in(rest);
}

}  // namespace yoke::detail
