#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "infer/summary.hpp"
#include "prepare/bound_launch.hpp"

namespace yoke::detail {

/// A parameter of a step that is given the number of the round.
struct RoundCounter {
    std::size_t parameter = 0;
    std::uint64_t period = 0;  ///< 0 if it has none.

    /// Gives the parameter its value in a round that require_room() has allowed.
    void set(BoundLaunch& step, std::uint64_t round) const;

    /// Throws ArgumentError unless the parameter holds each value up to this round's exactly.
    void require_room(const KernelState& kernel, std::uint64_t last_round) const;

    friend bool operator==(const RoundCounter&, const RoundCounter&) = default;
};

/// Replaces each round_counter() among the bindings by a zero, and gives them. Throws ArgumentError
/// if a period does not fit.
[[nodiscard]] std::vector<RoundCounter> take_round_counters(const KernelState& kernel,
                                                            std::vector<Binding>& bindings);

/// Makes a summary hold for every value of a by-value parameter at once.
void forget_value(KernelSummary& summary, std::size_t parameter);

}  // namespace yoke::detail
