#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "runtime/mover.hpp"
#include "runtime/salvage.hpp"

namespace yoke::detail {

/// Goes through the journal, and does failed deeds again on stand-ins of their arrays. An array
/// changes only in commit(), so a replay that fails in its turn can be dropped, and no update is
/// ever applied twice. The mutex must be held, and no other work may be queued or issued.
class Replay {
public:
    /// What earlier replays have found not to work.
    struct Lessons {
        std::vector<std::size_t> devices;  ///< That may run kernels, best first.
        std::set<std::size_t> culprits{};  ///< Those of them that have just failed.
        std::set<std::size_t> unreadable{};
        std::set<const Deed*> hopeless{};

        /// Whether it is to be redone.
        [[nodiscard]] bool is_due(const Deed& deed) const;
    };
    /// Thrown when it fails. It names the device to blame, or else the deed.
    struct Setback {
        std::optional<std::size_t> device{};
        const Deed* deed = nullptr;
    };

    /// Deeds that were redone whole, with the tasks of that.
    using Redone = std::map<const Deed*, Tasks>;

    /// All deeds that are due must have been rescued.
    Replay(Mover& mover, Executor& executor, const Salvage& salvage, const Lessons& lessons,
           Lock& lock)
        : mover_(&mover),
          executor_(&executor),
          salvage_(&salvage),
          lessons_(&lessons),
          lock_(&lock) {}

    /// The deeds are all that are alive, oldest first.
    void run(std::span<const DeedPtr> deeds);

    /// Gives the arrays what was redone, as far as nothing later has replaced it.
    void commit();

    [[nodiscard]] const Redone& redone() const { return redone_; }

private:
    struct StandIn {
        ArrayPtr real;
        ArrayPtr array;
        Region known{};   ///< It holds what the real one did, at this point of the journal.
        Region redone{};  ///< The part of that which the real one may lack.
    };

    StandIn& stand_in_for(const ArrayPtr& array);
    void load(const Deed::Use& use);
    [[nodiscard]] std::vector<std::size_t> devices_for(const Deed& deed) const;
    void redo(const Deed& deed);
    void finish(const Tasks& tasks, const Deed* deed);

    Mover* mover_;
    Executor* executor_;
    const Salvage* salvage_;
    const Lessons* lessons_;
    Lock* lock_;
    std::map<const ArrayState*, StandIn> stand_ins_;
    Redone redone_;
    std::set<std::uint64_t> redone_serials_;
};

}  // namespace yoke::detail
