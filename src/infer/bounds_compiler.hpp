#pragma once

// Turns a summary's guards and values into instructions that bound them for any launch.

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "infer/budget.hpp"
#include "infer/formulas.hpp"
#include "infer/range_program.hpp"

namespace yoke::detail::bounds {

/// What is known where some conditions hold. If they hold nowhere, its ranges mean nothing.
struct Scope {
    using Sums = std::vector<std::pair<Polynomial, Slot>>;

    Slot reached = 0;  ///< Empty if the conditions are known to hold nowhere.
    std::map<Symbol, Slot> narrowed{};
    Sums sums{};              ///< The ranges of some sums of several symbols.
    Sums excluded{};          ///< A value that a symbol or such a sum does not have.
    bool has_choice = false;  ///< The conditions hold in several ways, for different items.
};

/// How conditions that depend on data are taken.
struct DataRule {
    enum class Kind : std::uint8_t {
        some,   ///< They hold, as they may for some data.
        every,  ///< They hold at most where they do for all data.
        given,  ///< They hold where they do for `data`.
    };

    Kind kind = Kind::some;
    Data data = Data::zero;

    // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparison with 0 that this implies.
    friend auto operator<=>(const DataRule&, const DataRule&) = default;
};

/// Any call may throw Budget::Exhausted. A scope lives as long as its compiler.
class BoundsCompiler {
public:
    /// One that is `thorough` spends more instructions on relations between symbols.
    BoundsCompiler(const KernelSummary& kernel, Formulas& formulas, RangeGraph& graph,
                   bool thorough);

    /// Where a guard holds.
    const Scope& where(NodeId guard, DataRule rule) { return assume(root_, guard, true, rule); }
    [[nodiscard]] const Scope& everywhere() const { return root_; }

    /// As a signed number of 64 bits.
    Slot range(const Scope& scope, const Formula& formula);
    Slot range(const Scope& scope, Symbol symbol);

    /// With each remainder replaced by its dividend and its quotient.
    Formula without_remainders(Formula formula);

    /// Scopes that cover one, each with the formula as it is there once its first few selects are
    /// replaced by one of their arms.
    std::vector<std::pair<const Scope*, Formula>> arms(const Scope& scope, const Formula& formula);

private:
    /// Sums and excluded values past this many are forgotten, oldest first.
    static constexpr std::size_t max_sums = 8;

    struct Comparison {
        const Formula& small;
        const Formula& large;
        unsigned bits = 0;
        bool is_signed = true;
        bool is_strict = true;
    };

    // bounds_compiler.cpp: the ranges of values.
    Slot number(const Scope& scope, const Formula& formula, unsigned bits, bool is_signed);
    Slot provided(const Scope& scope, const Formula& formula, Slot value);
    Slot best_range(const Scope& scope, const Polynomial& polynomial);
    Slot polynomial_range(const Scope& scope, const Polynomial& polynomial, int substitutions);
    Slot sum_range(const Scope& scope, const Polynomial& sum, int substitutions);
    Slot box_range(const Scope& scope, const Polynomial& polynomial);
    Slot defined_range(const Scope& scope, const Definition& definition);
    Slot select_range(const Scope& scope, const Definition& definition);
    Slot without_excluded(const Scope& scope, const Polynomial& sum, Slot range);
    Slot literal(std::int64_t value) { return graph_.constant(point(value)); }
    [[nodiscard]] int max_substitutions() const { return thorough_ ? 2 : 0; }

    // bounds_conditions.cpp: the scopes of conditions.
    const Scope& assume(const Scope& scope, NodeId id, bool wanted, DataRule rule);
    const Scope& assume_anew(const Scope& scope, NodeId id, bool wanted, DataRule rule);
    const Scope& assume_for_all_data(const Scope& scope, NodeId id, bool wanted);
    const Scope& assume_test(const Scope& scope, const Node& node, bool wanted, Data data);
    const Scope& assume_less(const Scope& scope, const Comparison& comparison);
    const Scope& assume_equal(const Scope& scope, const Formula& a, const Formula& b, unsigned bits,
                              bool wanted);
    const Scope& enter_loop(const Scope& scope, std::size_t loop, DataRule rule);
    const Scope& limit_iterations(const Scope& scope, Symbol counter, const Comparison& condition);
    const Scope& either(const Scope& scope, const Scope& a, const Scope& b);
    const Scope& restrict(const Scope& scope, const Formula& formula, Slot target);
    const Scope& narrow_dividend(const Scope& scope, Symbol symbol);
    const Scope& assume_arm(const Scope& scope, const Definition& select, bool holds);
    const Scope& narrow_arms(const Scope& scope, Symbol symbol);
    const Scope& only_if(const Scope& scope, Slot truth);
    const Scope& keep(Scope scope);

    const KernelSummary& kernel_;
    Formulas& formulas_;
    RangeGraph& graph_;
    bool thorough_;
    Budget budget_;
    int nested_selects_ = 0;
    std::deque<Scope> scopes_;
    const Scope& root_;
    const Scope& nowhere_;
    std::map<std::pair<const Scope*, Symbol>, Slot> ranges_;
    std::map<std::tuple<const Scope*, NodeId, bool, DataRule>, const Scope*> assumed_;
};

}  // namespace yoke::detail::bounds
