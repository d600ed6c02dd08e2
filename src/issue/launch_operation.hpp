#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "issue/health.hpp"
#include "issue/kernel_speeds.hpp"
#include "issue/operation.hpp"
#include "issue/refinement.hpp"
#include "issue/work_stealing.hpp"
#include "memory/upload_predictor.hpp"

namespace yoke::detail {

/// What the launches of a runtime have in common. The scheduler's lock guards it.
struct LaunchContext {
    Scheduler& scheduler;
    PieceIssuer& pieces;
    const Health& health;
    UploadPredictor& predictor;
    const Log& log;
    const bool times_every_launch;

    std::uint64_t partitions = 0;        ///< That have been made.
    JobPtr latest{};                     ///< Null before the first launch.
    std::deque<Worker> issue_threads{};  ///< By device; see WorkStealing.
};

/// Takes one launch from its turn in the schedule to its tasks: chooses its device or plans a
/// split, and has the pieces issued.
class LaunchOperation final : public Operation {
public:
    /// `arrays` are by use.
    LaunchOperation(LaunchContext& context, PreparedLaunchPtr launch, ArrayList arrays);

    /// Throws ArgumentError if a view, or the end of an array, is in its way. It may first give an
    /// analysis to run.
    [[nodiscard]] Wait refuse_conflicts();

    /// The first half of issue(), for a caller that will then submit it without releasing the lock.
    /// Its waits only compute, so that caller can run them.
    [[nodiscard]] Wait choose();

    /// Before it is issued: has it run on that device alone, timed, for this reason.
    void place_on(std::size_t device, std::string_view reason);

    [[nodiscard]] std::vector<Use> uses() const override;
    [[nodiscard]] std::vector<Use> lost_uses() override;
    [[nodiscard]] Wait issue() override;

private:
    enum class Stage : std::uint8_t { choosing, planning, issuing };

    [[nodiscard]] LaunchJob& launch_job() const { return static_cast<LaunchJob&>(*job()); }
    [[nodiscard]] const PreparedLaunch& launch() const { return *launch_job().launch; }
    [[nodiscard]] const DeviceTable& table() const { return context_->pieces.table(); }
    [[nodiscard]] TransferManager& transfers() const { return context_->pieces.transfers(); }

    [[nodiscard]] Wait analysis();
    [[nodiscard]] Wait avoid_failing_devices();
    [[nodiscard]] Partition& join_partition();
    [[nodiscard]] bool costs_a_build_to_split() const;
    [[nodiscard]] Wait refine_analysis();
    [[nodiscard]] Wait plan();
    [[nodiscard]] Wait issue_whole();
    [[nodiscard]] Wait issue_pieces();
    void note_issued(std::optional<std::size_t> only_device);

    LaunchContext* context_;
    ArrayList arrays_;
    SplitAnalysisPtr split_;  ///< Null unless it has been worth finding.
    Stage stage_ = Stage::choosing;
    bool has_avoided_failures_ = false;
    bool must_be_timed_ = false;
    bool has_refined_ = false;
    bool met_writing_view_ = false;  ///< So it cannot tell what an array holds.
    std::shared_ptr<Refinement> refinement_;
    Workload* workload_ = nullptr;
    std::optional<LaunchCost> cost_;  ///< If it is planned.

    // It runs in one piece on this device, or else by a plan.
    std::size_t device_ = 0;
    std::exception_ptr failure_;
    std::shared_ptr<PlanIssuer> plan_;
    std::shared_ptr<WorkStealing> stealing_;
};

}  // namespace yoke::detail
