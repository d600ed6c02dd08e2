#include "infer/linear.hpp"

#include <algorithm>

namespace yoke::detail {

Linear Linear::of(Atom atom) {
    Linear form;
    form.terms = {{atom, 1}};
    return form;
}

Wide Linear::factor(Atom atom) const {
    const auto found = std::ranges::find(terms, atom, &Term::atom);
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

Linear operator+(const Linear& a, const Linear& b) {
    Linear sum(a.constant + b.constant);
    sum.terms.reserve(a.terms.size() + b.terms.size());
    auto i = a.terms.begin();
    auto j = b.terms.begin();
    while (i != a.terms.end() || j != b.terms.end()) {
        if (j == b.terms.end() || (i != a.terms.end() && i->atom < j->atom)) {
            sum.terms.push_back(*i++);
        } else if (i == a.terms.end() || j->atom < i->atom) {
            sum.terms.push_back(*j++);
        } else {
            if (i->factor != -j->factor) sum.terms.push_back({i->atom, i->factor + j->factor});
            ++i;
            ++j;
        }
    }
    return sum;
}

Linear operator*(Linear a, Wide by) {
    if (by == 0) return 0;
    a.constant *= by;
    for (Linear::Term& term : a.terms) term.factor *= by;
    return a;
}

}  // namespace yoke::detail
