#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "flow/sequence/proof.hpp"

namespace yoke::detail {

/// A folded kernel in outline: its parameters, and the calls of one pass through its chain.
struct FoldShape {
    /// How an argument is hidden from the compiler, so that it compiles the call as it would the
    /// kernel alone. Each way takes a zero that is known only at run time.
    enum class OptimiserBarrier : std::uint8_t {
        none,
        value,    ///< The value is XORed with it.
        element,  ///< So is the item's element of the array, which can stay in a register.
        pointer,  ///< It is added to the pointer, so the data passes through the cache.
    };

    /// A parameter. An array that is written has one, and any other argument has its own.
    struct Slot {
        ChainArgument origin;  ///< Where its argument and its type come from.
        bool written = false;
        std::optional<RoundCounter> counter{};
    };

    struct Argument {
        std::size_t slot = 0;
        OptimiserBarrier barrier = OptimiserBarrier::none;
        /// Whether it may read what was there before the pass, and not just earlier steps' results.
        bool reads_old = true;
    };

    struct Call {
        const KernelState* kernel = nullptr;
        std::vector<Argument> arguments;
    };

    std::vector<Slot> slots;
    std::vector<Call> calls;
    std::size_t rounds = 0;  ///< What a pass adds to each round counter.
    bool restricts = true;   ///< Whether the compiler may know that the arrays differ.
    /// In one dimension: whether all ids fit an int, so that each type of index is one address.
    bool small_ids = false;
    /// In one dimension: the ids that write anything, unless all do.
    std::optional<Interval> active;

    [[nodiscard]] const Parameter& declared(std::size_t slot) const {
        return calls[slots[slot].origin.link].kernel->parameters[slots[slot].origin.parameter];
    }
};

/// The chain has no unfoldable_reason(). `repeats` is as for a Fold.
[[nodiscard]] FoldShape shape_of(Chain chain, std::optional<std::size_t> repeats);

}  // namespace yoke::detail
