#include "infer/polynomial.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "infer/int_range.hpp"

namespace yoke::detail::bounds {

Polynomial::Polynomial(std::int64_t value) {
    if (value != 0) terms_.push_back({{}, value});
}

Polynomial Polynomial::of(Symbol symbol) {
    Polynomial result;
    result.terms_.push_back({{symbol}, 1});
    return result;
}

std::vector<Symbol> Polynomial::variables() const {
    std::vector<Symbol> found;
    for (const Term& term : terms_) {
        const Symbol symbol = term.symbols[0];
        if (varies(symbol) && (found.empty() || found.back() != symbol)) found.push_back(symbol);
    }
    return found;
}

bool Polynomial::is_symbol() const {
    return terms_.size() == 1 && terms_[0].factor == 1 && degree() == 1;
}

std::size_t Polynomial::degree() const {
    std::size_t highest = 0;
    for (const Term& term : terms_) {
        while (highest < max_degree && term.symbols[highest] != 0) ++highest;
    }
    return highest;
}

std::int64_t Polynomial::constant() const {
    return !terms_.empty() && terms_.back().symbols[0] == 0 ? terms_.back().factor : 0;
}

std::pair<Polynomial, Polynomial> Polynomial::split(Symbol symbol) const {
    std::pair<Polynomial, Polynomial> parts;
    for (const Term& term : terms_) {
        if (term.symbols[0] != symbol) {
            parts.second.terms_.push_back(term);
            continue;
        }
        Term& rest = parts.first.terms_.emplace_back();
        std::copy(term.symbols.begin() + 1, term.symbols.end(), rest.symbols.begin());
        rest.factor = term.factor;
    }
    return parts;
}

std::pair<Polynomial, Polynomial> Polynomial::split_varying() const {
    std::pair<Polynomial, Polynomial> parts;
    for (const Term& term : terms_)
        (varies(term.symbols[0]) ? parts.first : parts.second).terms_.push_back(term);
    return parts;
}

std::pair<std::int64_t, Polynomial> Polynomial::primitive() const {
    std::int64_t divisor = 0;
    for (const Term& term : terms_) {
        if (term.factor == all.low) return {1, *this};
        divisor = std::gcd(divisor, term.factor);
    }
    if (!terms_.empty() && terms_[0].factor < 0) divisor = -divisor;
    Polynomial rest = *this;
    for (Term& term : rest.terms_) term.factor /= divisor;
    return {divisor, std::move(rest)};
}

Polynomial Polynomial::wrapped(unsigned bits) const {
    Polynomial result = *this;
    for (Term& term : result.terms_) term.factor = wrap(term.factor, bits, true);
    std::erase_if(result.terms_, [](const Term& term) { return term.factor == 0; });
    return result;
}

void Polynomial::normalise() {
    std::ranges::sort(terms_, std::greater{}, &Term::symbols);
    for (std::size_t i = 1; i < terms_.size(); ++i) {
        if (terms_[i].symbols != terms_[i - 1].symbols) continue;
        (void)__builtin_add_overflow(terms_[i].factor, terms_[i - 1].factor, &terms_[i].factor);
        terms_[i - 1].factor = 0;
    }
    std::erase_if(terms_, [](const Term& term) { return term.factor == 0; });
}

Polynomial operator+(const Polynomial& a, const Polynomial& b) {
    Polynomial sum;
    sum.terms_.reserve(a.terms_.size() + b.terms_.size());
    for (const Polynomial* part : {&a, &b})
        sum.terms_.insert(sum.terms_.end(), part->terms_.begin(), part->terms_.end());
    sum.normalise();
    return sum;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
    Polynomial product;
    product.terms_.reserve(a.terms_.size() * b.terms_.size());
    for (const Polynomial::Term& x : a.terms_) {
        for (const Polynomial::Term& y : b.terms_) {
            std::array<Symbol, 2 * Polynomial::max_degree> symbols{};
            std::ranges::merge(x.symbols, y.symbols, symbols.begin(), std::greater{});
            Polynomial::Term& term = product.terms_.emplace_back();
            std::copy_n(symbols.begin(), Polynomial::max_degree, term.symbols.begin());
            (void)__builtin_mul_overflow(x.factor, y.factor, &term.factor);
        }
    }
    product.normalise();
    return product;
}

}  // namespace yoke::detail::bounds
