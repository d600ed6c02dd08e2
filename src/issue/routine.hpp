#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "recovery/redo.hpp"

namespace yoke::detail {

/// Writes all that a launch's checks and plan depend on, but for where its arrays are. The launch
/// need have only its arrays resolved. The mutex must be held.
void write_routine_key(const Call& call, const Launch& launch, RoutineKey& key);

/// A short launch that ran whole on one device, kept so that launches with its key need no check
/// and no plan. They may have other arrays, and other values where those do not matter, and they
/// run as trains. The runtime's mutex must be held.
class Routine {
public:
    /// What a launch was planned as.
    struct Recipe {
        std::size_t device = 0;
        std::shared_ptr<const Build> build;  ///< Not rebased.
        std::vector<Tile> tiles;
        double seconds = 0;
        bool moved = false;  ///< Whether the plan had to bring it data.
        std::shared_ptr<const LaunchReason> account;
        std::shared_ptr<const KernelState::Latest> latest;
    };

    /// Beyond this, planning and timing a launch cost little beside running it.
    static constexpr double max_seconds = 250e-6;
    /// But NVIDIA overlaps no more than eight launches that have events.
    static constexpr double max_seconds_in_company = 50e-3;

    Routine(const Core& core, const Launch& launch, Recipe recipe);

    /// Whether it is time for a launch that is planned and timed.
    [[nodiscard]] bool has_lapsed(const Core& core) const;

    /// Whether the launch need wait for no other to be issued, and meets no view.
    [[nodiscard]] bool is_clear(const Launch& launch) const;

    /// Runs a launch that is clear in the train that all its arrays are in already, and as a rule
    /// allocates nothing. Null if there is none to join. The launch need not own its `kernel`.
    [[nodiscard]] JobPtr rejoin(Core& core, const Launch& launch,
                                const std::shared_ptr<KernelState>& kernel);

    /// As an operation lists them.
    [[nodiscard]] std::vector<Operation::Use> uses(const Launch& launch) const;

    /// Whether the launch's data lies about as the plan assumed.
    [[nodiscard]] bool suits(const Core& core, const Launch& launch) const;

    /// Issues a launch that it suits, in its turn.
    void issue(Core& core, const Launch& launch, const JobPtr& job);

private:
    /// Where a launch finds one of its arrays.
    struct Seat {
        AllocationPtr buffer;  ///< Null in place.
        bool has_moved = false;
    };
    using Seats = InlineVector<Seat, 8>;  ///< By use.

    [[nodiscard]] Tracking watch() const {
        return recipe_.seconds <= max_seconds ? Tracking::none_short : Tracking::none;
    }
    [[nodiscard]] bool in_place(const Core& core, const Launch& launch, std::size_t use) const;
    [[nodiscard]] std::size_t choose_queue(const Core& core, const Launch& launch) const;
    [[nodiscard]] bool may_join(const Core& core, const Launch& launch, const Task& train) const;
    [[nodiscard]] TaskPtr board(Core& core, const Launch& launch, const Seats& seats,
                                const Command& run, std::size_t queue, const TaskPtr& previous,
                                const RedoRecordPtr& deed);
    [[nodiscard]] Seats seat(Core& core, const Launch& launch, std::size_t queue,
                             Tasks& tasks) const;
    [[nodiscard]] LaunchPiece piecework(const Launch& launch) const;
    void set_arguments(const Launch& launch);
    void describe(Job& job, const Launch& launch) const;
    void note(Core& core, const Launch& launch);

    Recipe recipe_;
    std::shared_ptr<const Launch>
        pattern_;                         ///< The launch that was planned, less all that it owns.
    std::vector<AccessRegions> touches_;  ///< By use.
    std::vector<Command> runs_;           ///< By tile, with the latest launch's arguments.
    std::uint64_t items_;
    std::uint64_t surprises_;  ///< The executor's count when it was made.
    std::uint64_t health_;     ///< Its revision then.
    std::uint64_t launches_ = 0;
    JobPtr shared_job_;  ///< Of its launches in the train that it last rejoined.
};

/// The routine for a launch's key, unless it has none or that has lapsed.
[[nodiscard]] Routine* find_routine(const Core& core, const Launch& launch);

}  // namespace yoke::detail
