#include "issue/launcher.hpp"

#include <algorithm>

#include "issue/host_access.hpp"
#include "issue/in_place_test.hpp"
#include "prepare/aliasing.hpp"
#include "support/recycling.hpp"

namespace yoke::detail {

Launcher::Launcher(LaunchContext context, const Wraps& wraps, std::shared_ptr<HostPool> pool)
    : wraps_(&wraps), pool_(std::move(pool)), context_(std::move(context)) {
    while (context_.issue_threads.size() < pool_->devices()) context_.issue_threads.emplace_back();
}

ArrayList Launcher::arrays_of(const BoundLaunch& bound) const {
    LaunchArguments unused;
    return resolve_arrays(bound, *wraps_, pool_, unused);
}

LaunchOnArrays Launcher::prepare(const BoundLaunch& bound, Scrutiny scrutiny) {
    auto launch = make_recycled<PreparedLaunch>();
    PreparedLaunch& own = *launch;
    LaunchOnArrays prepared{std::move(launch), [&] {
                                const auto guard = context_.scheduler.lock();
                                return resolve_arrays(bound, *wraps_, pool_, own);
                            }()};
    // With two references, it fits a std::function without an allocation.
    const auto in_place = [this, &prepared](std::size_t use, std::size_t device) {
        return in_place_test(context_.scheduler, context_.pieces.transfers().buffers(),
                             *prepared.launch, prepared.arrays)(use, device);
    };
    detail::prepare(context_.pieces.table(), bound.allowed, scrutiny, in_place, own);
    if (own.awaits_tables) fit_by_tables(prepared, in_place);
    return prepared;
}

/// Where the tables can be read with no wait, a launch that will not fit is refused to its caller.
void Launcher::fit_by_tables(const LaunchOnArrays& prepared, const InPlaceTest& in_place) {
    const ArrayList tables = tables_of(*prepared.launch->analysis, prepared.arrays);
    const std::vector<TableContents> contents = [&] {
        const auto guard = context_.scheduler.lock();
        return tables_at_rest(tables);
    }();
    if (contents.empty()) return;
    PreparedLaunch refined = *prepared.launch;
    refined.analysis = refine(refined, contents);
    fit_devices(context_.pieces.table(), in_place, refined);
    prepared.launch->devices = refined.devices;
}

/// No directory knows of a program's global variables. Its launches share a queue, so it is enough
/// that they are issued in order. Nor does any know of standard output.
void Launcher::keep_program_order(Operation& operation) {
    const KernelState& kernel = *launch_of(*operation.job()).kernel;
    if (kernel.prints) {
        if (JobPtr earlier = std::exchange(printing_launch_, operation.job()))
            operation.dependencies.push_back(std::move(earlier));
    }
    if (!kernel.features.program_state) return;
    std::erase_if(stateful_launches_, [](const auto& entry) { return entry.second.expired(); });
    if (JobPtr earlier = std::exchange(stateful_launches_[&kernel.program], operation.job()).lock())
        operation.dependencies.push_back(std::move(earlier));
}

std::unique_ptr<LaunchOperation> Launcher::make_operation(const LaunchOnArrays& prepared) {
    return std::make_unique<LaunchOperation>(context_, prepared.launch, prepared.arrays);
}

DeferredPtr Launcher::hold(std::unique_ptr<LaunchOperation> operation) {
    keep_program_order(*operation);
    return context_.scheduler.hold(std::move(operation));
}

JobPtr Launcher::submit(LaunchOnArrays prepared, std::vector<JobPtr> dependencies) {
    const bool returns = !std::ranges::all_of(prepared.launch->uses, &Interval::empty,
                                              &LaunchArguments::Use::returned);
    const ArrayList arrays = returns ? prepared.arrays : ArrayList();
    LaunchOperation operation(context_, std::move(prepared.launch), std::move(prepared.arrays));
    Scheduler& scheduler = context_.scheduler;
    // They may write a plain vector, whose upload follows no task. The call waits in any case.
    for (const JobPtr& dependency : dependencies) {
        if (returns) scheduler.await(*dependency);
    }
    operation.dependencies = std::move(dependencies);
    JobPtr job;
    scheduler.run([&]() -> Wait {
        if (Wait wait = operation.refuse_conflicts()) return wait;
        if (scheduler.is_idle()) {
            if (Wait wait = operation.choose()) return wait;
        }
        keep_program_order(operation);
        job = scheduler.submit(std::move(operation));
        return {};
    });
    if (returns) await_results(*job, arrays);
    return job;
}

/// Returns once the plain vectors hold the results and nothing else uses them, even if it throws.
void Launcher::await_results(const Job& job, const ArrayList& arrays) {
    Scheduler& scheduler = context_.scheduler;
    TransferManager& transfers = context_.pieces.transfers();
    const auto for_each_borrowed = [&](auto action) {
        const auto guard = scheduler.lock();
        for (const ArrayPtr& array : arrays) {
            if (array->kind == ArrayState::Kind::borrowed) action(*array);
        }
    };
    scheduler.await_issue(job);
    // No eviction may write to that memory any more. Nothing but the job can have used it.
    for_each_borrowed([](ArrayState& array) { array.drop_buffers(); });
    scheduler.await(job);
    for_each_borrowed([&](ArrayState& array) { transfers.tracker().open_to_caller(array); });
    for (std::size_t u = 0; u < arrays.size(); ++u) {
        const Interval returned = launch_of(job).uses[u].returned;
        if (arrays[u]->kind != ArrayState::Kind::borrowed && !returned.empty())
            when_unused_on_host(scheduler, transfers.executor(), arrays[u], returned, [] {});
    }
    if (const auto failure = job.first_failure()) failure->raise();
}

std::shared_ptr<PreparedLaunch> Launcher::confine(const PreparedLaunch& launch,
                                                  const ArrayList& arrays,
                                                  std::span<const std::size_t> devices) {
    return detail::confine(
        context_.pieces.table(), launch, devices,
        in_place_test(context_.scheduler, context_.pieces.transfers().buffers(), launch, arrays));
}

JobPtr Launcher::issue_directly(const LaunchOnArrays& prepared, std::size_t device,
                                const Piece& ids) {
    const SplitAnalysisPtr& split = prepared.launch->analysis;
    const Interval all = split->grid.whole()[split->cut];
    const std::uint64_t thickness = split->grid.thickness(split->cut);
    const Interval units{(ids[split->cut].begin - all.begin) / thickness,
                         divide_up(ids[split->cut].end - all.begin, thickness)};
    JobPtr job = std::make_shared<LaunchJob>(prepared.launch);
    PlanIssuer issuer(context_.pieces, job, prepared.arrays, split,
                      plan_on(device, units, *prepared.launch->devices), ids);
    context_.scheduler.run([&]() -> Wait {
        if (context_.pieces.transfers().executor().must_give_way_to_failure())
            return [this] { context_.scheduler.settle_failures(); };
        return issuer.issue_all();
    });
    job->issued = true;
    return job;
}

}  // namespace yoke::detail
