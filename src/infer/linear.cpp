#include "infer/linear.hpp"

#include <algorithm>

namespace yoke::detail {

Linear Linear::of(Atom atom) {
    Linear form;
    form.terms.push_back({atom, 1});
    return form;
}

Wide Linear::factor(Atom atom) const {
    const Term* found = std::ranges::find(terms, atom, &Term::atom);
    return found != terms.end() ? found->factor : 0;
}

Wide Linear::common_factor() const {
    Wide divisor = 0;
    for (const Term& term : terms) divisor = greatest_divisor(divisor, term.factor);
    return divisor;
}

Linear Linear::wrapped(unsigned bits) const {
    const Wide half = power_of_two(bits - 1);
    const auto wrap = [&](Wide value) { return ((value + half) & (2 * half - 1)) - half; };
    Linear form(wrap(constant));
    for (const Term& term : terms) {
        if (wrap(term.factor) != 0) form.terms.push_back({term.atom, wrap(term.factor)});
    }
    return form;
}

Linear Linear::plus(const Linear& other, Wide times) const {
    Linear sum(constant + other.constant * times);
    const Term* own = terms.begin();
    for (const auto& [atom, factor] : other.terms) {
        for (; own != terms.end() && own->atom < atom; ++own) sum.terms.push_back(*own);
        Wide total = factor * times;
        if (own != terms.end() && own->atom == atom) total += (own++)->factor;
        if (total != 0) sum.terms.push_back({atom, total});
    }
    for (; own != terms.end(); ++own) sum.terms.push_back(*own);
    return sum;
}

Linear operator*(Linear a, Wide by) {
    if (by == 0) return 0;
    a.constant *= by;
    for (Linear::Term& term : a.terms) term.factor *= by;
    return a;
}

}  // namespace yoke::detail
