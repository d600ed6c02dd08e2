#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "flow/sequence/recording.hpp"

namespace yoke::detail {

/// The rounds of a recording until its swaps come full circle, each on the arrays that then hold
/// its data. So a run launches what is bound already.
class Cycle {
public:
    explicit Cycle(const Recording& recording);

    [[nodiscard]] std::size_t rounds() const { return swaps_.size() - 1; }
    /// False if the circle was too long to keep. The swaps must then be made after the last round.
    [[nodiscard]] bool closes() const { return closes_; }

    [[nodiscard]] std::span<const BoundLaunch> steps() const { return steps_; }
    [[nodiscard]] std::span<const BoundLaunch> round(std::size_t index) const {
        return steps().subspan(index * steps_per_round_, steps_per_round_);
    }
    [[nodiscard]] const PendingSwaps& swaps_after(std::size_t rounds) const {
        return swaps_[rounds];
    }

private:
    std::size_t steps_per_round_;
    std::vector<BoundLaunch> steps_;
    std::vector<PendingSwaps> swaps_;
    bool closes_ = false;
};

}  // namespace yoke::detail
