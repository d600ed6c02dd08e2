#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "infer/budget.hpp"
#include "infer/linear.hpp"

namespace yoke::detail {

/// What is known of some atoms: a range for each, and linear inequalities between them.
/// Every answer holds for all values that meet the facts, though it may not be the tightest.
/// Any call may throw Budget::Exhausted.
class Facts {
public:
    /// Bounds stop here. One that reaches it means nothing.
    static constexpr Wide infinity = power_of_two(100);

    /// An atom that is `numerator / divisor`, rounded down.
    struct Quotient {
        Linear numerator;
        Wide divisor;
    };

    /// A state to come back to.
    struct Mark {
        std::size_t atoms;
        std::size_t changes;
        std::size_t links;
        std::size_t required;
        bool impossible;
        bool restricts_opaque;
    };

    explicit Facts(Budget& budget) : budget_(&budget) { atoms_.reserve(6); }

    [[nodiscard]] Mark mark() const;
    /// Forgets all that was learnt since. Later marks are then void.
    void restore(const Mark& mark);

    /// An atom that takes some values of the range; or, if it is `free`, every one of them.
    Atom add(Span range, bool free = false);

    [[nodiscard]] Span range(Atom atom) const { return atoms_[atom].range; }
    [[nodiscard]] bool is_free(Atom atom) const { return atoms_[atom].free; }
    void set_free(Atom atom);
    /// Whether nothing says which of its values it takes, as with one that comes from data.
    [[nodiscard]] bool is_opaque(Atom atom) const { return !is_free(atom) && !definition(atom); }
    [[nodiscard]] const std::optional<Quotient>& definition(Atom atom) const {
        return atoms_[atom].quotient;
    }

    /// Rounded down; `divisor` is positive.
    Linear quotient(const Linear& numerator, Wide divisor);

    /// Adds that the form is zero or more.
    void require(Linear form);

    /// Whether the facts are known to contradict each other. Then no answer means anything.
    [[nodiscard]] bool impossible() const { return impossible_; }

    /// Whether a requirement rules out values of an opaque atom, and so may never be met.
    [[nodiscard]] bool restricts_opaque() const { return restricts_opaque_; }

    /// By the atoms' ranges alone, which is quick.
    [[nodiscard]] Span rough_bound(const Linear& form) const;
    [[nodiscard]] Span bound(const Linear& form) const;

    [[nodiscard]] Atom atom_count() const { return static_cast<Atom>(atoms_.size()); }
    /// Forms that are zero or more. With the atoms' ranges, they are all the facts.
    [[nodiscard]] const std::vector<Linear>& links() const { return links_; }

    /// What a copy costs, in steps.
    [[nodiscard]] std::size_t size() const {
        return atoms_.size() + changes_.size() + links_.size() + required_.size();
    }

    /// The requirements that the free atoms' ranges are not known to imply. If there are none,
    /// every combination of those atoms' values meets the facts.
    [[nodiscard]] std::vector<Linear> unimplied() const;

private:
    struct Entry {
        Span range;
        Span initial;
        bool free = false;
        std::optional<Quotient> quotient{};
    };

    /// What an atom was before.
    struct Change {
        Atom atom;
        bool free;
        Span range;
    };

    [[nodiscard]] Wide upper_bound(Linear form) const;
    void link(Atom atom);
    bool narrow(const Linear& form);

    Budget* budget_;
    std::vector<Entry> atoms_;
    std::vector<Linear> links_;     ///< Inequalities of several atoms, quotients' among them.
    std::vector<Linear> required_;  ///< All that require() was given, but for a free atom's limits.
    std::vector<Change> changes_;
    bool impossible_ = false;
    bool restricts_opaque_ = false;
};

}  // namespace yoke::detail
