#pragma once

#include <memory>

#include "issue/issuer.hpp"

namespace yoke::detail {

/// Takes one launch from its turn in the schedule to its tasks: plans it, and issues the plan.
class LaunchOperation {
public:
    LaunchOperation(Core& core, std::shared_ptr<const Launch> launch, std::shared_ptr<Job> job)
        : core_(&core), launch_(std::move(launch)), job_(std::move(job)) {}

    /// See Operation::issue.
    bool operator()(Lock* lock);

private:
    [[nodiscard]] Workload& workload() const;
    bool await_measurements(Workload& work, Lock* lock) const;
    bool issue_fixed(Lock* lock) const;
    [[nodiscard]] std::string reason() const;
    [[nodiscard]] bool fills(std::size_t device) const;
    void keep_as_routine(const Workload& work) const;
    [[nodiscard]] bool is_fair_sample(const Workload& work) const;

    Core* core_;
    std::shared_ptr<const Launch> launch_;
    std::shared_ptr<Job> job_;
    LaunchCost demand_;
    std::shared_ptr<Issuer> issuer_;  ///< Once there is a plan.
};

}  // namespace yoke::detail
