#include "infer/facts.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace yoke::detail {
namespace {

constexpr int max_substitutions = 6;
constexpr int max_narrowing_rounds = 4;

/// A product that is infinite where it would overflow.
Wide times(Wide a, Wide b) {
    Wide product = 0;
    const auto short_a = static_cast<std::int64_t>(a);
    const auto short_b = static_cast<std::int64_t>(b);
    if (short_a == a && short_b == b) {
        product = Wide{short_a} * short_b;
    } else if (__builtin_mul_overflow(a, b, &product)) {
        product = Facts::infinity;
    }
    if (absolute(product) < Facts::infinity) return product;
    return (a < 0) == (b < 0) ? Facts::infinity : -Facts::infinity;
}

bool can_scale(const Linear& form, Wide by) {
    const auto stays_finite = [&](Wide value) {
        return absolute(times(value, by)) < Facts::infinity;
    };
    return stays_finite(form.constant) &&
           std::ranges::all_of(form.terms, stays_finite, &Linear::Term::factor);
}

/// The form over a divisor of its factors, rounded down.
Linear divided(Linear form, Wide by) {
    if (by == 1) return form;
    form.constant = floor_divide(form.constant, by);
    for (Linear::Term& term : form.terms) term.factor /= by;
    return form;
}

}  // namespace

Atom Facts::add(Span range, bool free) {
    atoms_.push_back({range, range, free});
    return static_cast<Atom>(atoms_.size() - 1);
}

void Facts::set_free(Atom atom) {
    changes_.push_back({atom, atoms_[atom].free, atoms_[atom].range});
    atoms_[atom].free = true;
}

Facts::Mark Facts::mark() const {
    return {atoms_.size(),    changes_.size(), links_.size(),
            required_.size(), impossible_,     restricts_opaque_};
}

void Facts::restore(const Mark& mark) {
    for (; changes_.size() > mark.changes; changes_.pop_back()) {
        const Change& change = changes_.back();
        atoms_[change.atom].free = change.free;
        atoms_[change.atom].range = change.range;
    }
    atoms_.resize(mark.atoms);
    links_.resize(mark.links);
    required_.resize(mark.required);
    impossible_ = mark.impossible;
    restricts_opaque_ = mark.restricts_opaque;
}

Span Facts::rough_bound(const Linear& form) const {
    budget_->spend(1 + form.terms.size());
    Span sum{form.constant, form.constant};
    for (const auto& [atom, factor] : form.terms) {
        const Wide a = times(factor, atoms_[atom].range.low);
        const Wide b = times(factor, atoms_[atom].range.high);
        if (absolute(a) == infinity || absolute(b) == infinity) return {-infinity, infinity};
        sum = {sum.low + std::min(a, b), sum.high + std::max(a, b)};
    }
    return sum.within({-infinity, infinity}) ? sum : Span{-infinity, infinity};
}

/// Adding a multiple of what is never negative cannot lower a form, and may cancel an atom of it.
/// Each round takes the addition that lowers the rough bound most.
Wide Facts::upper_bound(Linear form) const {
    Wide best = rough_bound(form).high;
    Wide scale = 1;
    for (int round = 0; round < max_substitutions && form.terms.size() > 1; ++round) {
        std::optional<std::pair<Linear, Wide>> better;
        for (const Linear& link : links_) {
            budget_->spend(link.terms.size());
            for (const auto& [atom, factor] : link.terms) {
                const Wide own = form.factor(atom);
                if (own == 0 || (own < 0) == (factor < 0)) continue;
                const Wide common = greatest_divisor(own, factor);
                const Wide up = absolute(factor) / common;
                const Wide multiple = absolute(own) / common;
                if (!can_scale(form, up) || !can_scale(link, multiple) || !can_scale(scale, up))
                    continue;
                Linear next = (form * up).plus(link, multiple);
                const Wide high = rough_bound(next).high;
                if (high == infinity || floor_divide(high, scale * up) >= best) continue;
                best = floor_divide(high, scale * up);
                better = {std::move(next), scale * up};
            }
        }
        if (!better) break;
        std::tie(form, scale) = std::move(*better);
    }
    return best;
}

Span Facts::bound(const Linear& form) const {
    if (form.terms.size() < 2 || links_.empty()) return rough_bound(form);
    return {-upper_bound(form * -1), upper_bound(form)};
}

/// Narrows each atom of a form that is zero or more by the others. True if any changed.
bool Facts::narrow(const Linear& form) {
    const Wide high = rough_bound(form).high;
    if (high < 0) impossible_ = true;
    if (high < 0 || high == infinity) return false;
    bool changed = false;
    for (const auto& [atom, factor] : form.terms) {
        Span& range = atoms_[atom].range;
        const Wide slack = high / absolute(factor);
        if (slack >= range.high - range.low) continue;
        changes_.push_back({atom, atoms_[atom].free, range});
        range =
            factor > 0 ? Span{range.high - slack, range.high} : Span{range.low, range.low + slack};
        changed = true;
    }
    return changed;
}

void Facts::require(Linear form) {
    if (!form.terms.empty()) form = divided(form, form.common_factor());
    if (upper_bound(form) < 0) impossible_ = true;
    if (impossible_) return;
    const bool is_single = form.terms.size() == 1;
    if (!is_single || !is_free(form.terms[0].atom)) required_.push_back(form);
    if (form.terms.size() > 1) links_.push_back(form);
    bool changed = narrow(form);
    if (changed && is_single && is_opaque(form.terms[0].atom)) restricts_opaque_ = true;
    for (int round = 0; changed && round < max_narrowing_rounds; ++round) {
        changed = false;
        for (const Linear& link : links_) changed = narrow(link) || changed;
    }
}

void Facts::link(Atom atom) {
    const auto& [numerator, divisor] = *atoms_[atom].quotient;
    const Linear remainder = numerator - Linear::of(atom) * divisor;
    links_.push_back(remainder);
    links_.push_back(Linear(divisor - 1) - remainder);
}

Linear Facts::quotient(const Linear& numerator, Wide divisor) {
    // What the divisor divides comes out whole, and the rest is put in its lowest terms, so that
    // equal quotients are one atom.
    Linear whole(floor_divide(numerator.constant, divisor));
    Linear rest(numerator.constant - whole.constant * divisor);
    for (const auto& [atom, factor] : numerator.terms) {
        if (factor % divisor == 0) {
            whole.terms.push_back({atom, factor / divisor});
        } else {
            rest.terms.push_back({atom, factor});
        }
    }
    // But terms that cancel stay together, as those of a flat local id do.
    if (rest.terms.size() > 1 && !whole.terms.empty()) {
        const Span all = bound(numerator);
        if (const Span part = bound(rest); all.high - all.low < part.high - part.low) {
            rest.terms = numerator.terms;
            whole.terms.clear();
        }
    }
    const Wide common = greatest_divisor(rest.common_factor(), divisor);
    rest = divided(rest, common);
    divisor /= common;

    if (rest.terms.size() == 1 && rest.terms[0].factor == 1) {
        const std::optional<Quotient> inner = atoms_[rest.terms[0].atom].quotient;
        if (inner && times(inner->divisor, divisor) < power_of_two(64)) {
            return whole + quotient(inner->numerator + rest.constant * inner->divisor,
                                    inner->divisor * divisor);
        }
    }
    budget_->spend(atoms_.size());
    for (Atom atom = 0; atom < atoms_.size(); ++atom) {
        const auto& known = atoms_[atom].quotient;
        if (known && known->divisor == divisor && known->numerator == rest)
            return whole + Linear::of(atom);
    }
    const Span span = bound(rest);
    if (span.low == -infinity || span.high == infinity)
        return Linear::of(add({-infinity, infinity}));
    const Span range{floor_divide(span.low, divisor), floor_divide(span.high, divisor)};
    if (range.low >= range.high) return whole + range.low;
    const Atom atom = add(range);
    atoms_[atom].quotient = {rest, divisor};
    link(atom);
    return whole + Linear::of(atom);
}

std::vector<Linear> Facts::unimplied() const {
    if (required_.empty()) return {};
    // Only the free atoms keep their narrowed ranges.
    Facts box(*budget_);
    for (const Entry& entry : atoms_) {
        const Atom atom = box.add(entry.free ? entry.range : entry.initial);
        if (!entry.quotient) continue;
        const Span span = box.bound(entry.quotient->numerator);
        const Wide divisor = entry.quotient->divisor;
        box.atoms_[atom].range =
            absolute(span.low) == infinity || span.high == infinity
                ? Span{-infinity, infinity}
                : Span{floor_divide(span.low, divisor), floor_divide(span.high, divisor)};
        box.atoms_[atom].quotient = entry.quotient;
        box.link(atom);
    }
    std::vector<Linear> forms;
    for (const Linear& form : required_) {
        if (box.bound(form).low < 0) forms.push_back(form);
    }
    return forms;
}

}  // namespace yoke::detail
