#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "infer/affine.hpp"
#include "infer/facts.hpp"
#include "infer/summary.hpp"
#include "infer/undo_map.hpp"
#include "plan/grid.hpp"
#include "plan/image_shape.hpp"

namespace yoke::detail {

class IndexTables;

/// What a launch gives a parameter.
struct ArgumentValue {
    std::vector<std::byte> value;  ///< If it is passed by value.
    Interval bytes;                ///< If it points into an array: the part that it may use.
    std::optional<ImageShape> image{};

    [[nodiscard]] static ArgumentValue of(const ImageShape& image);

    /// The bytes that an access through it touches.
    [[nodiscard]] std::uint64_t size_of(const Access& access) const {
        if (!access.is_to_image()) return access.size;
        return image ? image->pixel_bytes : 1;
    }

    friend bool operator==(const ArgumentValue&, const ArgumentValue&) = default;
};

/// A summary, with the launch that it is evaluated for and the work that this may take.
struct Evaluation {
    const KernelSummary& kernel;
    const Grid& grid;
    std::span<const ArgumentValue> argument_values;
    Budget& budget;
    /// If set, each loop is held in the one iteration that this picks, given a bound on its last.
    std::function<Wide(std::size_t loop, Wide last)> iteration{};
    /// If set, what is loaded from these is bounded by their contents.
    IndexTables* tables = nullptr;
};

/// Walks a tree of yes-or-no choices depth first, one path for each run of the code that asks.
class Choices {
public:
    bool choose();
    /// Moves on to the next path. False if there is none.
    bool advance();
    [[nodiscard]] bool is_last() const;

private:
    std::vector<bool> path_;
    std::size_t asked_ = 0;
};

/// Works out a summary's nodes as linear forms, for some items of one launch.
///
/// Where a value depends on a condition, or may wrap, it takes one case and adds that case's
/// conditions to its facts; the cases of all the choices' paths are all that can happen. With no
/// choices, such a value is a new atom instead. Any call may throw Budget::Exhausted.
class Evaluator {
public:
    /// Not known to be either.
    using Truth = std::optional<bool>;

    /// A state to come back to.
    struct Mark {
        Facts::Mark facts;
        std::size_t values;
        std::size_t truths;
        std::size_t counters;
        bool exact;
        bool knows_more_than_bounds;
    };

    Evaluator(const Evaluation& evaluation, const Piece& items, Choices* choices);

    void set_choices(Choices* choices) { choices_ = choices; }
    [[nodiscard]] Mark mark() const;
    /// Forgets all that was assumed and worked out since. Later marks are then void.
    void restore(const Mark& mark);

    /// Narrows the facts to where the condition is as wanted. False if that is nowhere.
    bool assume(NodeId condition, bool wanted = true);

    /// The node's value as a signed or an unsigned number.
    Linear number(NodeId id, bool is_signed);

    /// Its value, if it has only one.
    std::optional<Wide> constant(NodeId id, bool is_signed);
    Affine real(RealId id);

    [[nodiscard]] const Facts& facts() const { return facts_; }

    /// Those that have been met.
    [[nodiscard]] std::vector<std::size_t> loops() const;

    /// Whether the facts say all that was assumed, so that what meets them really happens.
    [[nodiscard]] bool is_exact() const {
        return exact_ && !knows_more_than_bounds_ && !facts_.restricts_opaque();
    }
    /// Whether it has used what LaunchBounds lacks, such as a ValueSource.
    [[nodiscard]] bool knows_more_than_bounds() const { return knows_more_than_bounds_; }

private:
    static constexpr std::uint64_t steps_in_a_node = 8;
    static constexpr std::size_t key(NodeId id, std::size_t kind) {
        return 5 * std::size_t{id} + kind;
    }

    struct Counter {
        Linear iteration;
        /// Its condition holds in an iteration only if it held in all before.
        bool monotonic = false;
    };

    /// The outermost carried value that is being followed.
    struct Followed {
        NodeId node = 0;
        std::uint64_t last_step = 0;  ///< Of the budget, after which it is abandoned.
    };

    /// What is remembered of a node. These are a part of the keys.
    enum Form : std::uint8_t { modular, as_unsigned, as_signed };
    enum Answer : std::uint8_t { decided, undecided, undecided_for_false, undecided_for_true };

    // Conditions. With a `wanted` answer, cases that give the other may be dropped.
    Truth decide(NodeId id, Truth wanted);
    Truth decide_anew(const Node& node, Truth wanted);
    Truth is_zero(const Linear& form, Truth wanted);
    Truth is_not_negative(const Linear& form, Truth wanted);
    template <class First, class Second>
    static Truth both(First first, Second second, Truth wanted);

    // Values, modulo 2^bits.
    Linear value(NodeId id);
    Linear value_anew(NodeId id);
    Linear built_in(const Node& node);
    Linear parameter(const Node& node);
    Linear arithmetic(const Node& node);
    Linear multiply(const Linear& a, const Linear& b, unsigned bits);
    Linear remainder_within(Linear form, Span range);
    Linear wraps_in(const Linear& form, Wide divisor);
    Linear divide(const Node& node, bool is_signed, bool remainder);
    Linear shift(const Node& node);
    Linear bitwise(const Node& node);
    Linear select(const Node& node);
    Linear recurrence(const Node& node);

    Linear any_of(Span range);
    Linear anything(unsigned bits);
    Affine real_leaf(const Real& leaf);

    // Unknown values that have a source.
    struct Change;
    Linear unknown(NodeId id);
    Linear carried(NodeId id, const ValueSource& source);
    Linear loaded(NodeId id, const ValueSource& source);
    Linear rounded(NodeId id, const ValueSource& source);
    Linear last_assigned(NodeId id, const ValueSource& source);
    Linear by_induction(NodeId id, const ValueSource& source);
    std::optional<Linear> within_a_range(NodeId id, const Linear& base, Change initial);
    Linear changed(const Change& change, const Linear& iterations);
    [[nodiscard]] std::optional<Change> change_after(NodeId id, const Linear& first,
                                                     const Change& before) const;
    bool assume_repeats(std::size_t loop);

    // Loops.
    Counter counter(std::size_t loop);
    [[nodiscard]] Evaluator in_other_iteration(std::size_t loop) const;
    [[nodiscard]] Evaluator at_iteration(std::size_t loop, Span iterations) const;
    [[nodiscard]] std::optional<Wide> last_iteration(std::size_t loop, NodeId condition,
                                                     bool wanted) const;
    void assume_held_before(std::size_t loop, const Linear& iteration, NodeId condition,
                            bool wanted);
    [[nodiscard]] bool is_monotonic(std::size_t loop, Wide last) const;

    const KernelSummary* kernel_;
    const Grid* grid_;
    std::span<const ArgumentValue> argument_values_;
    Budget* budget_;
    decltype(Evaluation::iteration) held_iteration_;
    IndexTables* tables_;
    Choices* choices_;
    Facts facts_;
    bool exact_ = true;
    bool knows_more_than_bounds_ = false;
    int loop_proofs_ = 0;   ///< That this evaluator is nested in.
    int source_depth_ = 0;  ///< The sources that are being followed, one for another.
    std::optional<Followed> followed_;
    UndoMap<Linear> values_;
    UndoMap<bool> truths_;
    UndoMap<Counter> counters_;
};

/// The values of a type.
[[nodiscard]] constexpr Span range_of(unsigned bits, bool is_signed) {
    const Wide low = is_signed ? -power_of_two(bits - 1) : 0;
    return {low, low + power_of_two(bits) - 1};
}

}  // namespace yoke::detail
