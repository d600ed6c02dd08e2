#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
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
    /// Gives the steps of a pass, counted from 0. They last until its next call.
    using StepsOfPass = std::function<std::span<const BoundLaunch>(std::uint64_t)>;

    /// The chain has no unfoldable_reason(). If a launch is to make several passes through it,
    /// `repeats` has the number of rounds in each.
    Fold(std::shared_ptr<Core> core, Chain chain, std::optional<std::size_t> repeats);

    /// Queues some passes, up to `max_passes`, and gives how many. If it gives 0, it has told `run`
    /// why. The steps are the chain's, with any scalars and arrays that leave its facts true.
    std::uint64_t launch(const StepsOfPass& steps_of, std::uint64_t max_passes, RunJobs& run);

private:
    struct Launching {
        FoldForm form;
        std::uint64_t passes = 1;
    };

    void learn();
    [[nodiscard]] double seconds_of(const Job& job) const;
    std::uint64_t compare(const StepsOfPass& steps_of, std::uint64_t max_passes, RunJobs& run);
    [[nodiscard]] std::optional<Launching> choose(std::uint64_t max_passes, RunJobs& run) const;
    [[nodiscard]] BoundLaunch bind(FoldedKernel& kernel, std::span<const BoundLaunch> steps,
                                   std::uint64_t times) const;

    const std::shared_ptr<Core> core_;
    const FoldShape shape_;
    const bool repeats_;
    const std::vector<bool> devices_;
    const bool cpus_only_;
    FoldCache& cache_;
    const std::shared_ptr<FoldTimings> timings_;

    // The timings' mutex guards these too.
    std::map<std::size_t, std::shared_ptr<FoldedKernel>> kernels_;  ///< By FoldForm::copies.
    std::string refusal_;                                           ///< Once it is set, it stays.
};

}  // namespace yoke::detail
