#pragma once

#include <memory>
#include <vector>

#include "issue/scheduler.hpp"
#include "issue/workload.hpp"
#include "memory/transfer_manager.hpp"
#include "prepare/footprints.hpp"

namespace yoke::detail {

/// Gets a launch whose turn has come its closer analysis; see refine(). It brings the launch's
/// index tables to the host, and they cannot change until the launch has been issued. The
/// scheduler's lock must be held. Its waits refer to it, so it must stay where it is.
class Refinement {
public:
    /// The launch has its quick analysis. With a payer, it does only what that can afford.
    Refinement(TransferManager& transfers, PreparedLaunchPtr launch, ArrayList tables,
               Workload* payer);

    /// Adds the transfers that it makes to `tasks`.
    [[nodiscard]] Wait step(Tasks& tasks);

    /// Once there is no wait. Null if it was not worth making.
    [[nodiscard]] const SplitAnalysisPtr& result() const { return result_; }

private:
    [[nodiscard]] std::vector<TableContents> versions() const;
    [[nodiscard]] bool are_tables_worth_reading();

    TransferManager* transfers_;
    PreparedLaunchPtr launch_;
    ArrayList tables_;  ///< By use, with null for the others. Empty if none is to be read.
    Workload* payer_;
    int attempts_ = 0;
    double seconds_ = 0;  ///< That it has taken and not yet paid for.
    SplitAnalysisPtr result_;
};

/// By use, with null for the others. Empty if there are none.
[[nodiscard]] ArrayList tables_of(const SplitAnalysis& split, const ArrayList& arrays);

/// Empty unless all are on the host already, and no work that is yet to end may write them.
[[nodiscard]] std::vector<TableContents> tables_at_rest(const ArrayList& tables);

}  // namespace yoke::detail
