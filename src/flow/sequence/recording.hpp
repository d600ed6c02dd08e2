#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "flow/sequence/pending_swaps.hpp"
#include "flow/sequence/round_counter.hpp"
#include "prepare/bound_launch.hpp"

namespace yoke::detail {

/// One round of a sequence, with its swaps put off to the end: a step names the arrays that hold
/// its data in the first round. A method that throws ArgumentError has changed nothing.
class Recording {
public:
    void add(const Kernel& kernel, const Range& range, std::span<const Argument> arguments);
    void add_swap(const AnyArray& a, const AnyArray& b);

    /// Changes a by-value argument in one step, or in all that have it. Gives whether footprints
    /// or round counters may have changed.
    bool set(std::optional<std::size_t> step, std::string_view parameter, const Argument& value);

    /// Null while nothing is recorded.
    [[nodiscard]] const std::shared_ptr<Core>& core() const { return core_; }
    [[nodiscard]] const std::vector<BoundLaunch>& steps() const { return steps_; }

    [[nodiscard]] std::span<const RoundCounter> counters(std::size_t step) const {
        return counters_[step];
    }
    /// Throws ArgumentError if a counter would outgrow its parameter by that round.
    void require_room(std::uint64_t last_round) const;
    /// The steps of some whole rounds, with their counters set for `round` and those after it. If
    /// there are counters, they are copies in `scratch`.
    [[nodiscard]] std::span<const BoundLaunch> numbered(std::span<const BoundLaunch> steps,
                                                        std::uint64_t round,
                                                        std::vector<BoundLaunch>& scratch) const;

    /// Throws ArgumentError if the swaps cannot be made now. The scheduler's lock must be held.
    void require_possible_swaps() const;
    /// The swaps of a whole round.
    [[nodiscard]] const PendingSwaps& swaps() const { return swaps_; }
    [[nodiscard]] const PendingSwaps& swaps_before(std::size_t step) const {
        return swaps_before_[step];
    }

private:
    void require_runtime(const std::shared_ptr<Core>& core, std::string_view what) const;

    std::shared_ptr<Core> core_;
    std::vector<BoundLaunch> steps_;
    std::vector<std::vector<RoundCounter>> counters_;  ///< By step.
    std::vector<PendingSwaps> swaps_before_;           ///< By step.
    std::vector<ArrayExtent> given_;  ///< To launches and swaps, as the caller named them.
    PendingSwaps swaps_;
};

}  // namespace yoke::detail
