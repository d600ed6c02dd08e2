#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "issue/launcher.hpp"
#include "recovery/input_snapshot.hpp"

namespace yoke::detail {

/// What earlier replays have found not to work.
struct ReplayExclusions {
    std::vector<std::size_t> devices;  ///< That may run kernels, best first.
    std::set<std::size_t> origins{};   ///< Those of them that have just failed.
    std::set<std::size_t> unreadable{};
    std::set<const RedoRecord*> abandoned{};
    /// No work is run again. Only unchanged bytes are restored, and given to those who asked.
    bool restores_only = false;

    /// Whether it is to be redone.
    [[nodiscard]] bool is_due(const RedoRecord& record) const;
};

/// Thrown when a replay fails. It names the device to blame, or else the record.
struct ReplayFailure {
    std::optional<std::size_t> device{};
    const RedoRecord* record = nullptr;
};

/// Goes through the history, and does failed work again on scratch arrays. A real array changes
/// only in commit(), so a replay that fails in its turn can be dropped, and no update is ever
/// applied twice. It is for a failure handler; see Scheduler::set_failure_handler().
class Replay {
public:
    /// The records whose results are all in place, each with the jobs that redid its pieces.
    using Redone = std::map<const RedoRecord*, std::vector<JobPtr>>;

    /// All records that are due must have been captured.
    Replay(Scheduler& scheduler, TransferManager& transfers, Launcher& launcher,
           const InputSnapshot& inputs, const ReplayExclusions& exclusions)
        : scheduler_(&scheduler),
          transfers_(&transfers),
          launcher_(&launcher),
          inputs_(&inputs),
          exclusions_(&exclusions) {}

    void run(const RedoHistory& history);
    /// Gives the arrays what was redone, as far as nothing later has replaced it.
    void commit();

    [[nodiscard]] const Redone& redone() const { return redone_; }

private:
    struct Scratch {
        ArrayPtr real;
        ArrayPtr array;
        Region known{};    ///< It holds what the real one did, at this point of the history.
        Region redone{};   ///< The part of that which the real one may lack.
        Region changed{};  ///< The part of that which its host memory lacks.
    };

    Scratch& scratch_for(const ArrayPtr& array);
    void load(const RedoRecord::Use& use);
    [[nodiscard]] std::vector<std::size_t> devices_for(const RedoRecord& record) const;
    [[nodiscard]] JobPtr redo_piece(const RedoRecord& record, const RedoRecord::LaunchPiece& piece);
    [[nodiscard]] bool redo_other_work(const RedoRecord& record);
    void redo(const RedoRecord& record);
    void finish(const Tasks& tasks, const RedoRecord* record);

    Scheduler* scheduler_;
    TransferManager* transfers_;
    Launcher* launcher_;
    const InputSnapshot* inputs_;
    const ReplayExclusions* exclusions_;
    std::map<const ArrayState*, Scratch> scratches_;
    Redone redone_;
    std::set<std::uint64_t> replayed_serials_;
};

}  // namespace yoke::detail
