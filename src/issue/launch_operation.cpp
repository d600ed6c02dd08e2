#include "issue/launch_operation.hpp"

#include <algorithm>
#include <bit>

#include "issue/launch_cost.hpp"
#include "issue/routine.hpp"
#include "issue/work_stealing.hpp"
#include "recovery/redo.hpp"
#include "support/text.hpp"

namespace yoke::detail {

namespace {

constexpr std::uint64_t head_start = 6;  ///< In chunks.

}  // namespace

Workload& LaunchOperation::workload() const {
    KernelState::WorkloadKey key{static_cast<int>(std::bit_width(product(launch_->grid.size))),
                                 launch_->divisible(), launch_->eligible};
    auto& workloads = launch_->kernel->workloads;
    if (const auto known = workloads.find(key); known != workloads.end()) return known->second;
    return workloads.emplace(std::move(key), core_->traits()).first->second;
}

/// A loop that queues launches far ahead would otherwise have them all planned on the first guess.
bool LaunchOperation::await_measurements(Workload& work, Lock* lock) const {
    for (work.learn(); const auto earlier = work.blocker(); work.learn()) {
        if (lock == nullptr) return false;
        const Unlocked unlocked(*lock);
        core_->executor.wait(earlier->tasks);
    }
    return true;
}

bool LaunchOperation::issue_fixed(Lock* lock) const {
    const std::vector<Part>& parts = issuer_->plan().parts;
    for (std::size_t d = 0; d < parts.size(); ++d) {
        if (!parts[d].units.empty() && !issuer_->prepare(d, parts[d].units, lock)) return false;
    }
    for (std::size_t d = 0; d < parts.size() && !issuer_->sole_device(); ++d) {
        if (!parts[d].units.empty()) issuer_->gather(d, parts[d].units);
    }
    // Chunks go out in turn, so that no device waits while another's are all queued. A busy CPU
    // holds this thread up, so the others get a head start.
    for (std::uint64_t turn = 0, left = launch_->grid.units(launch_->cut); left > 0; ++turn) {
        for (std::size_t d = 0; d < parts.size(); ++d) {
            const std::uint64_t lag =
                core_->devices[d].info().kind == DeviceKind::cpu ? head_start : 0;
            if (turn < lag) continue;
            const std::uint64_t begin = parts[d].units.begin + (turn - lag) * parts[d].max_piece;
            const Interval units = parts[d].units.overlap({begin, begin + parts[d].max_piece});
            if (units.empty()) continue;
            issuer_->issue(d, units, lock);
            left -= units.size();
        }
    }
    return true;
}

std::string LaunchOperation::reason() const {
    std::string reason(issuer_->plan().reason);
    if (!launch_->placement.empty()) {
        reason = launch_->placement;
    } else if (std::count(launch_->eligible.begin(), launch_->eligible.end(), true) == 1) {
        reason = "there is no other device that it may use";
        if (!launch_->obstacle.empty())
            reason += ", nor could it be divided, because " + launch_->obstacle;
    } else if (!launch_->obstacle.empty()) {
        reason = "on one device, because " + launch_->obstacle;
    } else if (!launch_->divisible()) {
        reason = "on one device, because the range is only one work-group deep";
    }
    for (std::size_t d = 0; d < demand_.loads.size(); ++d) {
        if (!issuer_->plan().parts[d].streamed) continue;
        reason += "; streamed through " + core_->devices[d].name() + ", which cannot hold it all";
    }
    if (!launch_->misfits.empty()) reason += "; it cannot run " + join(launch_->misfits, "; nor ");
    if (const std::string& failure = launch_->kernel->analysis.failure; !failure.empty())
        reason += "; nothing is inferred, as " + failure;
    return reason;
}

bool LaunchOperation::fills(std::size_t device) const {
    return issuer_->items()[device] >=
           demand_.saturation(core_->backends[device]->behaviour().traits);
}

void LaunchOperation::keep_as_routine(const Workload& work) const {
    const Launch& launch = *launch_;
    KernelState& kernel = *launch.kernel;
    kernel.routines.erase(launch.key);
    const auto device = issuer_->sole_device();
    if (!device || launch.key.empty() || work.balancer.lookahead() != 0 || launch.uses.empty() ||
        launch.has_offset_argument() || kernel.features.program_state ||
        core_->backends[*device]->behaviour().synchronous) {
        return;
    }
    const auto seconds = work.forecast(*device, issuer_->items()[*device]);
    auto build = issuer_->plain_build(*device);
    const bool overlaps = issuer_->had_company() && !fills(*device);
    if (!seconds || !build ||
        *seconds > (overlaps ? Routine::max_seconds_in_company : Routine::max_seconds))
        return;
    kernel.routines.put(
        launch.key,
        std::make_shared<Routine>(
            *core_, launch,
            Routine::Recipe{*device, std::move(build), issuer_->tiles(*device, launch.grid.whole()),
                            *seconds, issuer_->moved_data(), job_->account, kernel.latest}));
}

/// Launches that each fill a device slow each other down when they overlap.
bool LaunchOperation::is_fair_sample(const Workload& work) const {
    const auto device = issuer_->sole_device();
    if (!device || !issuer_->had_company() || work.balancer.lookahead() != 0) return true;
    return !fills(*device) ||
           work.forecast(*device, issuer_->items()[*device]).value_or(0) <= Routine::max_seconds;
}

bool LaunchOperation::operator()(Lock* lock) {
    if (product(launch_->grid.size) == 0) {
        job_->account = core_->latest = std::make_shared<LaunchReason>(
            LaunchReason{launch_->kernel->name, "the range is empty"});
        return true;
    }
    if (Routine* routine = find_routine(*core_, *launch_);
        !issuer_ && routine != nullptr && routine->suits(*core_, *launch_)) {
        routine->issue(*core_, *launch_, job_);
        return true;
    }
    if (!issuer_) {
        auto launch = rerouted(*core_, launch_, lock);
        if (!launch) return false;
        launch_ = std::move(launch);
    }
    Workload& work = workload();
    if (!issuer_) {
        if (!await_measurements(work, lock)) return false;
        demand_ = cost_of_launch(*core_, *launch_);
        Plan plan = core_->shares.empty() ? work.balancer.plan(demand_)
                                          : work.balancer.plan(demand_, core_->shares);
        issuer_ = std::make_shared<Issuer>(*core_, launch_, std::move(plan), job_);
        job_->account = std::make_shared<LaunchReason>(
            LaunchReason{launch_->kernel->name, reason(), launch_->arguments});
    }
    std::vector<double> stretches;
    if (issuer_->plan().dealt) {
        if (lock == nullptr) return false;
        stretches = deal(*core_, issuer_, *lock);
    } else if (!issue_fixed(lock)) {
        return false;
    }
    issuer_->finish();

    core_->latest = job_->account;
    core_->log(LogLevel::debug, "kernel '{}': {}", job_->account->kernel, job_->account->reason);
    launch_->kernel->latest = std::make_shared<KernelState::Latest>(
        KernelState::Latest{&work, demand_, issuer_->items()});
    keep_as_routine(work);
    if (is_fair_sample(work)) work.expect(job_, std::move(demand_), std::move(stretches));
    return true;
}

}  // namespace yoke::detail
