// Fourier-Motzkin elimination with rounding, in the manner of Pugh's Omega test. Every step keeps
// all integer solutions, so a contradiction is a proof.

#include "infer/integer_system.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace yoke::detail {
namespace {

constexpr std::size_t max_inequalities = 256;
constexpr int max_rounds_of_cuts = 8;
/// An inequality with a larger number is dropped, so that no sum of products overflows.
constexpr Wide max_factor = power_of_two(44);
constexpr Wide max_constant = power_of_two(72);

bool has_lesser_terms(const Linear& a, const Linear& b) {
    return std::ranges::lexicographical_compare(
        a.terms, b.terms, [](const Linear::Term& x, const Linear::Term& y) {
            return std::pair(x.atom, x.factor) < std::pair(y.atom, y.factor);
        });
}

bool is_in_limits(const Linear& form) {
    return absolute(form.constant) < max_constant &&
           std::ranges::all_of(form.terms, [](const Linear::Term& term) {
               return absolute(term.factor) < max_factor;
           });
}

/// To the nearest multiple.
Wide rounded_quotient(Wide value, Wide by) {
    return floor_divide(value + by / 2, by);
}

class IntegerSystem {
public:
    IntegerSystem(std::vector<Linear> forms, Budget& budget)
        : forms_(std::move(forms)), budget_(&budget) {}

    bool is_contradictory() {
        for (int rounds_of_cuts = 0; normalise();) {
            if (forms_.empty() || forms_.size() > max_inequalities) return false;
            if (equality_) {
                solve(*equality_);
                continue;
            }
            const auto [atom, is_exact] = best_to_eliminate();
            if (is_exact || rounds_of_cuts++ >= max_rounds_of_cuts || !add_cuts()) eliminate(atom);
        }
        return true;
    }

private:
    /// The least and the greatest value of an atom, as far as single inequalities give them.
    struct Limits {
        std::optional<Wide> low;
        std::optional<Wide> high;
    };

    /// Null if there is no inequality with those terms. The forms must be normal.
    [[nodiscard]] const Linear* find(const Linear& like) const {
        const auto found = std::ranges::lower_bound(forms_, like, has_lesser_terms);
        return found != forms_.end() && found->terms == like.terms ? &*found : nullptr;
    }

    [[nodiscard]] std::optional<Wide> greatest(const Linear& form) const {
        Wide sum = form.constant;
        for (const auto& [atom, factor] : form.terms) {
            const auto limits = limits_.find(atom);
            if (limits == limits_.end()) return std::nullopt;
            const std::optional<Wide>& end = factor > 0 ? limits->second.high : limits->second.low;
            if (!end) return std::nullopt;
            sum += factor * *end;
        }
        return sum;
    }

    /// Puts the forms in lowest terms and in order, and drops those that others plainly imply.
    /// False if they plainly contradict each other.
    bool normalise() {
        for (Linear& form : forms_) {
            budget_->spend(8 + 4 * form.terms.size());
            const Wide common = form.common_factor();
            if (common == 0 && form.constant < 0) return false;
            if (common <= 1) continue;
            form.constant = floor_divide(form.constant, common);
            for (Linear::Term& term : form.terms) term.factor /= common;
        }
        std::erase_if(forms_,
                      [](const Linear& form) { return form.terms.empty() || !is_in_limits(form); });
        std::ranges::sort(forms_, [](const Linear& a, const Linear& b) {
            return a.terms == b.terms ? a.constant < b.constant : has_lesser_terms(a, b);
        });
        forms_.erase(std::ranges::unique(forms_, {}, &Linear::terms).begin(), forms_.end());

        limits_.clear();
        equality_.reset();
        for (const Linear& form : forms_) {
            if (const Linear* opposite = find(form * -1)) {
                if (form.constant + opposite->constant < 0) return false;
                if (form.constant + opposite->constant == 0 &&
                    (!equality_ || form.terms.size() < equality_->terms.size()))
                    equality_ = form;
            }
            if (form.terms.size() > 1) continue;
            Limits& limits = limits_[form.terms[0].atom];
            (form.terms[0].factor > 0 ? limits.low : limits.high) =
                -form.terms[0].factor * form.constant;
        }
        const auto is_below = [&](const Linear& form, Wide limit) {
            return greatest(form).value_or(limit) < limit;
        };
        if (std::ranges::any_of(forms_, [&](const Linear& form) { return is_below(form, 0); }))
            return false;
        std::erase_if(forms_, [&](const Linear& form) {
            return form.terms.size() > 1 && is_below(form * -1, 1);
        });
        return true;
    }

    /// Adds a multiple of `change` to each form for each time that it has the atom.
    void substitute(Atom atom, const Linear& change) {
        budget_->spend(forms_.size() * change.terms.size());
        for (Linear& form : forms_) form = form.plus(change, form.factor(atom));
        std::erase_if(forms_, [](const Linear& form) { return !is_in_limits(form); });
    }

    /// Rids the system of one atom of a form that is zero. Until that has a factor of one, it
    /// changes variables as Euclid's algorithm would.
    void solve(Linear zero) {
        const auto size = [](const Linear::Term& term) { return absolute(term.factor); };
        while (true) {
            const auto [atom, factor] = std::ranges::min(zero.terms, {}, size);
            if (factor < 0) zero = zero * -1;
            if (absolute(factor) == 1) return substitute(atom, zero * -1);
            Linear change;
            for (const Linear::Term& term : zero.terms) {
                const Wide times = rounded_quotient(term.factor, absolute(factor));
                if (term.atom != atom && times != 0) change.terms.push_back({term.atom, -times});
            }
            substitute(atom, change);
            zero = zero.plus(change, absolute(factor));
        }
    }

    /// Eliminating an atom adds no solution if all of its lower bounds, or all of its upper ones,
    /// have a factor of one.
    [[nodiscard]] std::pair<Atom, bool> best_to_eliminate() const {
        struct Side {
            std::int64_t count = 0;
            bool is_unit = true;
        };
        std::map<Atom, std::pair<Side, Side>> sides;
        for (const Linear& form : forms_) {
            for (const auto& [atom, factor] : form.terms) {
                Side& side = factor > 0 ? sides[atom].first : sides[atom].second;
                side = {side.count + 1, side.is_unit && absolute(factor) == 1};
            }
        }
        const auto badness = [](const auto& entry) {
            const auto& [lower, upper] = entry.second;
            return std::pair(!lower.is_unit && !upper.is_unit,
                             lower.count * upper.count - lower.count - upper.count);
        };
        const auto best = std::ranges::min_element(sides, {}, badness);
        return {best->first, !badness(*best).first};
    }

    void eliminate(Atom atom) {
        std::vector<Linear> lower;
        std::vector<Linear> upper;
        for (Linear& form : std::exchange(forms_, {})) {
            const Wide factor = form.factor(atom);
            (factor == 0 ? forms_ : factor > 0 ? lower : upper).push_back(std::move(form));
        }
        budget_->spend(8 * lower.size() * upper.size());
        for (const Linear& a : lower) {
            for (const Linear& b : upper)
                forms_.push_back((a * -b.factor(atom)).plus(b, a.factor(atom)));
        }
    }

    /// Takes each inequality as `pitch * row + rest`, for each of its factors as the pitch. The
    /// bounds of the rest then bound the row, which is a whole number. False if nothing is new.
    bool add_cuts() {
        std::vector<Linear> cuts;
        for (const Linear& form : forms_) {
            std::set<Wide> pitches;
            for (const Linear::Term& term : form.terms) pitches.insert(absolute(term.factor));
            pitches.erase(1);
            for (const Wide pitch : pitches) {
                budget_->spend(8 * form.terms.size());
                Linear row;
                for (const auto& [atom, factor] : form.terms) {
                    if (const Wide times = rounded_quotient(factor, pitch))
                        row.terms.push_back({atom, times});
                }
                const std::optional<Wide> rest = greatest(form.plus(row, -pitch));
                if (!rest) continue;
                row.constant = floor_divide(*rest, pitch);
                const Linear* const known = find(row);
                if ((known == nullptr || row.constant < known->constant) &&
                    greatest(row * -1).value_or(1) > 0)
                    cuts.push_back(std::move(row));
            }
        }
        if (cuts.empty() || forms_.size() + cuts.size() > max_inequalities) return false;
        forms_.insert(forms_.end(), cuts.begin(), cuts.end());
        return true;
    }

    std::vector<Linear> forms_;
    Budget* budget_;
    // As of the latest normalise().
    std::map<Atom, Limits> limits_;
    std::optional<Linear> equality_;
};

}  // namespace

bool has_no_solution(std::vector<Linear> forms, Budget& budget) {
    return IntegerSystem(std::move(forms), budget).is_contradictory();
}

}  // namespace yoke::detail
