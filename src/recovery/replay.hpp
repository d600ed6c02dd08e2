#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "memory/transfer_manager.hpp"
#include "recovery/input_snapshot.hpp"

namespace yoke::detail {

/// Goes through the journal, and does failed deeds again on stand-ins of their arrays. An array
/// changes only in commit(), so a replay that fails in its turn can be dropped, and no update is
/// ever applied twice. The mutex must be held, and no other work may be queued or issued.
class Replay {
public:
    /// What earlier replays have found not to work.
    struct ReplayExclusions {
        std::vector<std::size_t> devices;  ///< That may run kernels, best first.
        std::set<std::size_t> culprits{};  ///< Those of them that have just failed.
        std::set<std::size_t> unreadable{};
        std::set<const RedoRecord*> hopeless{};

        /// Whether it is to be redone.
        [[nodiscard]] bool is_due(const RedoRecord& deed) const;
    };
    /// Thrown when it fails. It names the device to blame, or else the deed.
    struct ReplayFailure {
        std::optional<std::size_t> device{};
        const RedoRecord* deed = nullptr;
    };

    /// Deeds that were redone whole, with the tasks of that.
    using Redone = std::map<const RedoRecord*, Tasks>;

    /// All deeds that are due must have been rescued.
    Replay(TransferManager& transfers, Executor& executor, const InputSnapshot& salvage,
           const ReplayExclusions& lessons, Lock& lock)
        : transfers_(&transfers),
          executor_(&executor),
          salvage_(&salvage),
          lessons_(&lessons),
          lock_(&lock) {}

    /// The deeds are all that are alive, oldest first.
    void run(std::span<const RedoRecordPtr> deeds);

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
    void load(const RedoRecord::Use& use);
    [[nodiscard]] std::vector<std::size_t> devices_for(const RedoRecord& deed) const;
    void redo(const RedoRecord& deed);
    void finish(const Tasks& tasks, const RedoRecord* deed);

    TransferManager* transfers_;
    Executor* executor_;
    const InputSnapshot* salvage_;
    const ReplayExclusions* lessons_;
    Lock* lock_;
    std::map<const ArrayState*, StandIn> stand_ins_;
    Redone redone_;
    std::set<std::uint64_t> redone_serials_;
};

}  // namespace yoke::detail
