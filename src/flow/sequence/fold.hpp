#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flow/sequence/fold_cache.hpp"
#include "flow/sequence/run_jobs.hpp"

namespace yoke::detail {

/// Runs a chain as one kernel. Any thread may use it, while the chain's program lives.
class Fold {
public:
    /// The chain has no obstacle_to_folding(). `repeats` says whether a launch is to make several
    /// passes through it, or one.
    Fold(std::shared_ptr<Core> core, Chain chain, bool repeats);

    /// Queues some passes, up to `most`, and gives how many. If it gives 0, it has told the ledger
    /// why. The steps are the chain's, with any scalars and arrays that leave its surveys true.
    std::uint64_t launch(std::span<const BoundLaunch> steps, std::uint64_t most, RunJobs& ledger);

private:
    struct Launching {
        FoldForm form;
        std::uint64_t passes = 1;
    };

    void learn();
    [[nodiscard]] double seconds_of(const Job& job) const;
    std::uint64_t compare(std::span<const BoundLaunch> steps, std::uint64_t most, RunJobs& ledger);
    [[nodiscard]] std::optional<Launching> choose(std::uint64_t most, RunJobs& ledger) const;
    [[nodiscard]] BoundLaunch bind(FoldedKernel& kernel, std::span<const BoundLaunch> steps,
                                   std::uint64_t times) const;

    const std::shared_ptr<Core> core_;
    const FoldShape shape_;
    const bool repeats_;
    const std::vector<bool> devices_;
    const bool cpus_only_;
    FoldCache& cache_;
    const std::shared_ptr<FoldTimings> pacer_;

    // The pacer's mutex guards these too.
    std::map<std::size_t, std::shared_ptr<FoldedKernel>> kernels_;  ///< By FoldForm::copies.
    std::string refusal_;                                           ///< Once it is set, it stays.
};

}  // namespace yoke::detail
