#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "flow/sequence/cycle.hpp"
#include "flow/sequence/fold.hpp"

namespace yoke::detail {

/// That a recording's launches can run, and which of them fold. It holds while its arrays keep
/// their sizes, whatever the round and the scalars that move no footprint.
class Schedule {
public:
    /// Consecutive steps of a round.
    struct StepRange {
        std::size_t first = 0;
        std::size_t count = 1;
        std::unique_ptr<Fold> fold{};  ///< May be null.
    };

    /// Throws ArgumentError if a launch cannot run in the round of this number.
    Schedule(const Recording& recording, const Cycle& cycle, std::uint64_t round, bool may_fold);

    /// The scheduler's lock must be held for these two.
    [[nodiscard]] bool is_current() const;
    [[nodiscard]] bool has_views() const;

    [[nodiscard]] const std::vector<StepRange>& ranges() const { return ranges_; }
    /// Of whole cycles. Null if they do not fold.
    [[nodiscard]] Fold* repeat() const { return repeat_.get(); }
    /// Why they do not, or why there are several ranges.
    [[nodiscard]] const std::string& unfolded_reason() const { return unfolded_reason_; }
    /// For a run's report, less the reason.
    [[nodiscard]] const Report& account() const { return account_; }

private:
    struct Sized {
        AnyArray array;
        std::uint64_t bytes = 0;
    };

    void note_arrays(const Recording& recording);
    void find_folds(const Recording& recording, const Cycle& cycle,
                    const std::vector<FoldFacts>& all_facts);

    std::vector<Sized> arrays_;
    std::vector<StepRange> ranges_;
    std::unique_ptr<Fold> repeat_;
    std::string unfolded_reason_;
    Report account_;
};

}  // namespace yoke::detail
