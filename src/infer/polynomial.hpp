#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace yoke::detail::bounds {

/// An integer that a polynomial does not look into. It is never 0. Its top bits tell its kind, so
/// that loop counters sort above all else that varies, and that above what is uniform in a launch.
using Symbol = std::uint32_t;

inline constexpr Symbol varying_symbols = 1U << 30;
inline constexpr Symbol counter_symbols = 2U << 30;

constexpr bool varies(Symbol symbol) {
    return symbol >= varying_symbols;
}

/// A sum of products of symbols, modulo 2^64.
class Polynomial {
public:
    static constexpr std::size_t max_degree = 6;

    struct Term {
        std::array<Symbol, max_degree> symbols{};  ///< Highest first, and then zeros.
        std::int64_t factor = 0;

        // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparison that this implies.
        friend auto operator<=>(const Term&, const Term&) = default;
    };

    Polynomial(std::int64_t value = 0);
    static Polynomial of(Symbol symbol);

    /// Highest first, with no zero factor.
    [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
    /// The highest, or 0 for a plain number.
    [[nodiscard]] Symbol top() const { return terms_.empty() ? 0 : terms_[0].symbols[0]; }
    /// Each symbol that varies and is the highest of some term.
    [[nodiscard]] std::vector<Symbol> variables() const;
    [[nodiscard]] bool is_symbol() const;
    [[nodiscard]] std::size_t degree() const;
    /// The term with no symbol.
    [[nodiscard]] std::int64_t constant() const;

    /// The a and b of `a * symbol + b`, where a has the terms whose highest symbol it is.
    [[nodiscard]] std::pair<Polynomial, Polynomial> split(Symbol symbol) const;
    /// The terms that vary, and the others.
    [[nodiscard]] std::pair<Polynomial, Polynomial> split_varying() const;
    /// The k and p of `k * p`, where p's factors have no common divisor and its first is positive.
    [[nodiscard]] std::pair<std::int64_t, Polynomial> primitive() const;
    /// The same modulo 2^bits, with its factors as small as that allows.
    [[nodiscard]] Polynomial wrapped(unsigned bits) const;

    friend Polynomial operator+(const Polynomial& a, const Polynomial& b);
    friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + b * -1; }
    /// The degrees must not add up to more than max_degree.
    friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
    // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparison with 0 that this implies.
    friend auto operator<=>(const Polynomial&, const Polynomial&) = default;

private:
    /// Sorts the terms, and joins those with the same symbols.
    void normalise();

    std::vector<Term> terms_;
};

}  // namespace yoke::detail::bounds
