#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "exec/job.hpp"
#include "flow/sequence/fold_policy.hpp"
#include "flow/sequence/folded_kernel.hpp"

namespace yoke::detail {

/// A FoldPolicy, and the work that it is yet to learn from.
struct FoldTimings {
    explicit FoldTimings(const FoldPolicy::Prior& prior) : policy(prior) {}

    std::mutex mutex;  ///< Guards the rest.
    FoldPolicy policy;
    JobPtr timed_launch;  ///< A folded launch, or null.
    std::uint64_t timed_passes = 0;
};

/// The builds and timings of the folds that start with one kernel. It lives as long as the program,
/// so that a new sequence starts warm. Any thread may use it.
class FoldCache {
public:
    /// The scheduler's lock must not be held.
    [[nodiscard]] static FoldCache& of(Core& core, KernelState& first);

    /// Null if it does not build, which is logged.
    [[nodiscard]] std::shared_ptr<FoldedKernel> kernel(const Core& core, const FoldShape& shape,
                                                       FoldForm form);

    /// Chains with one key take about the same time.
    [[nodiscard]] std::shared_ptr<FoldTimings> timings(const std::string& key,
                                                       const FoldPolicy::Prior& prior);

private:
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<FoldedKernel>> kernels_;
    std::map<std::string, std::shared_ptr<FoldTimings>> timings_;
};

}  // namespace yoke::detail
