#pragma once

#include <map>
#include <memory>

#include "issue/launch_operation.hpp"
#include "memory/wraps.hpp"
#include "prepare/bound_launch.hpp"
#include "prepare/preparation.hpp"

namespace yoke::detail {

/// A prepared launch, and its arrays by use.
struct LaunchOnArrays {
    std::shared_ptr<PreparedLaunch> launch;
    ArrayList arrays;
};

/// The way in for every launch.
class Launcher {
public:
    Launcher(LaunchContext context, const Wraps& wraps, std::shared_ptr<HostPool> pool);

    // The scheduler's lock must not be held for these. They throw ArgumentError, with nothing run.

    /// Makes the checks that do not depend on other work, and queues nothing.
    [[nodiscard]] LaunchOnArrays prepare(const BoundLaunch& bound, Scrutiny scrutiny);
    /// Queues a launch, to follow the given jobs too. With plain vectors it returns once the
    /// results are in them, and then throws if it has failed.
    JobPtr submit(LaunchOnArrays prepared, std::vector<JobPtr> dependencies = {});

    /// See detail::confine(), which this is for the given arrays. It throws nothing.
    [[nodiscard]] std::shared_ptr<PreparedLaunch> confine(const PreparedLaunch& launch,
                                                          const ArrayList& arrays,
                                                          std::span<const std::size_t> devices);
    /// Issues some ids of an analysed launch on one of its devices, with no operation, and so with
    /// no place in the order: the arrays must be the caller's own. Gives the job.
    JobPtr issue_directly(const LaunchOnArrays& prepared, std::size_t device, const Piece& ids);

    /// For a caller that will hold the launch.
    [[nodiscard]] std::unique_ptr<LaunchOperation> make_operation(const LaunchOnArrays& prepared);

    // It must be held for these.

    /// The arrays that a launch names now, by use.
    [[nodiscard]] ArrayList arrays_of(const BoundLaunch& bound) const;
    /// See Scheduler::hold().
    [[nodiscard]] DeferredPtr hold(std::unique_ptr<LaunchOperation> operation);
    /// Null before the first launch.
    [[nodiscard]] const JobPtr& latest() const { return context_.latest; }

private:
    void fit_by_tables(const LaunchOnArrays& prepared, const InPlaceTest& in_place);
    void keep_program_order(Operation& operation);
    void await_results(const Job& job, const ArrayList& arrays);

    const Wraps* wraps_;
    std::shared_ptr<HostPool> pool_;
    /// Of each program with global variables: its latest launch, which may be yet to be issued.
    std::map<const BuiltProgram*, std::weak_ptr<Job>> stateful_launches_;
    JobPtr printing_launch_;  ///< The latest that may call printf().
    LaunchContext context_;
};

}  // namespace yoke::detail
