#include "issue/launch_operation.hpp"

#include <fmt/core.h>

#include "issue/device_choice.hpp"
#include "issue/in_place_test.hpp"
#include "issue/launch_cost.hpp"
#include "issue/queue_choice.hpp"
#include "prepare/footprints.hpp"
#include "prepare/preparation.hpp"
#include "support/recycling.hpp"

namespace yoke::detail {
namespace {

/// A launch is timed after so many others, and so much of their time, which keeps the forecasts
/// fresh. Amid short launches it costs as much as dozens of them.
constexpr std::uint64_t min_launches_per_timing = 4096;
constexpr double min_seconds_per_timing = 0.5;

/// A smaller array follows its kernels from device to device at little cost.
constexpr std::uint64_t min_partitioned_bytes = std::uint64_t{256} << 10;

}  // namespace

LaunchOperation::LaunchOperation(LaunchContext& context, PreparedLaunchPtr launch, ArrayList arrays)
    : Operation(make_recycled<LaunchJob>(std::move(launch))),
      context_(&context),
      arrays_(std::move(arrays)),
      split_(launch_job().launch->analysis),
      must_be_timed_(context.times_every_launch || launch_job().launch->is_timed) {}

std::vector<Operation::Use> LaunchOperation::uses() const {
    std::vector<Use> uses;
    for (std::size_t u = 0; u < arrays_.size() && launch().items() > 0; ++u) {
        Region written = launch().regions(split_.get(), u, launch().grid.whole()).written;
        const bool only_reads = written.empty() && launch().uses[u].returned.empty();
        uses.push_back({arrays_[u], std::move(written), std::nullopt, only_reads});
    }
    return uses;
}

std::vector<Operation::Use> LaunchOperation::lost_uses() {
    if (!split_) split_ = analyse(launch());
    return uses();
}

/// Finds the launch's analysis, or gives the work of making it.
Wait LaunchOperation::analysis() {
    if (!split_) split_ = find_analysis(launch());
    if (split_) return {};
    return [this] { split_ = analyse(launch()); };
}

Wait LaunchOperation::refuse_conflicts() {
    for (std::size_t u = 0; u < arrays_.size() && launch().items() > 0; ++u) {
        const ArrayState& array = *arrays_[u];
        if (array.ended) {
            refuse(*launch().kernel, launch().parameter_of(u),
                   "another thread released or resized the array during this call");
        }
        if (array.views.empty()) continue;
        met_writing_view_ |= array.has_writing_view() && !launch().uses[u].may_write;
        if (Wait wait = analysis()) return wait;
        const auto [needed, written] = launch().regions(split_.get(), u, launch().grid.whole());
        if (array.conflicts_with_view(needed, written)) {
            refuse(*launch().kernel, launch().parameter_of(u),
                   "the launch conflicts with a live view of the array; let the view end first");
        }
    }
    return {};
}

void LaunchOperation::place_on(std::size_t device, std::string_view reason) {
    auto devices = std::make_shared<DeviceSet>(*launch().devices);
    devices->eligible.assign(table().size(), false);
    devices->eligible[device] = true;
    auto placed = std::make_shared<PreparedLaunch>(launch());
    placed->devices = std::move(devices);
    launch_job().launch = std::move(placed);
    launch_job().placement = reason;
    must_be_timed_ = true;  // In a batch, launches would fail together.
}

/// Keeps the launch off the devices that are retired or keep failing in its kernel, if any other
/// can run it.
Wait LaunchOperation::avoid_failing_devices() {
    const KernelState& kernel = *launch().kernel;
    if (kernel.features.program_state) return {};
    auto devices = std::make_shared<DeviceSet>(*launch().devices);
    std::vector<std::size_t> others;
    for (std::size_t d = 0; d < table().size(); ++d) {
        const std::string reason = context_->health.exclusion_reason(d, kernel.id);
        if (reason.empty()) {
            others.push_back(d);
        } else if (devices->eligible[d]) {
            devices->eligible[d] = false;
            devices->ineligible_reasons.push_back(
                fmt::format("on {}: {}", table().names[d], reason));
        }
    }
    if (devices->eligible == launch().devices->eligible) return {};
    auto changed = std::make_shared<PreparedLaunch>(launch());
    changed->devices = devices;
    if (devices->count() > 0) {
        launch_job().launch = std::move(changed);
        return {};
    }
    std::ranges::stable_sort(others, std::greater(),
                             [&](std::size_t d) { return table().driver(d).traits.peak; });
    return [this, changed, others] {
        has_avoided_failures_ = true;
        auto confined =
            confine(table(), *changed, others,
                    in_place_test(context_->scheduler, transfers().buffers(), *changed, arrays_));
        if (!confined) return;
        if (!split_) split_ = confined->analysis;
        launch_job().launch = std::move(confined);
        launch_job().placement = "another device stands in";
    };
}

Wait LaunchOperation::choose() {
    if (launch().items() == 0) return {};
    if (context_->health.has_exclusions() && !has_avoided_failures_) {
        if (Wait wait = avoid_failing_devices()) return wait;
    }
    KernelSpeeds& speeds = KernelSpeeds::of(*launch().kernel);
    const KernelSpeeds::Found found = speeds.find(table(), launch());
    workload_ = &found.workload;
    if (workload_->is_expecting()) {
        transfers().executor().poll();
        workload_->learn();
    }
    for (const ArrayPtr& array : arrays_) transfers().tracker().tidy(*array);

    const BufferManager& buffers = transfers().buffers();
    std::optional<std::size_t> device = usual_device(table(), launch(), found);
    if (!split_) {
        const AnalysisValue value = device
                                        ? value_of_analysis(buffers, launch(), arrays_, *device,
                                                            workload_->forecast(*device, launch()))
                                        : AnalysisValue::required;
        if (Wait wait = value != AnalysisValue::none ? analysis() : Wait()) {
            if (value == AnalysisValue::transfer) {
                for (const ArrayPtr& array : arrays_) charge_for_analysis(*array);
            }
            if (value != AnalysisValue::some || speeds.try_to_afford_analysis()) return wait;
        }
    }
    if (device && split_ && !launch().overlapped &&
        moves_much(buffers, launch(), *split_, arrays_, *device))
        device.reset();
    stage_ = device ? Stage::issuing : Stage::planning;
    device_ = device.value_or(0);
    launch_job().plan_reason = table().shares.empty() ? one_device_reason : fixed_shares_reason;
    return {};
}

/// The oldest partition of the launch's large arrays, or else of its workload, becomes that of all.
/// Devices that share the host's memory lose nothing by unlike cuts.
Partition& LaunchOperation::join_partition() {
    std::shared_ptr<Partition> oldest;
    InlineVector<ArrayState*, 8> members;
    for (const ArrayPtr& array : arrays_) {
        if (cost_->held_bytes == 0 || array->size < min_partitioned_bytes) continue;
        members.push_back(array.get());
        if (array->partition && (!oldest || array->partition->order() < oldest->order()))
            oldest = array->partition;
    }
    std::shared_ptr<Partition>& own = workload_->partition;
    if (oldest) own = oldest;
    if (!own) own = std::make_shared<Partition>(++context_->partitions);
    for (ArrayState* array : members) array->partition = own;
    return *own;
}

/// Whether pieces need a build for this very range, which the launch is too short to repay.
bool LaunchOperation::costs_a_build_to_split() const {
    KernelState& kernel = *launch().kernel;
    const auto& residence = workload_->residence;
    if (!residence || !launch().devices->capacities.empty()) return false;
    const DriverTraits& driver = table().driver(residence->device);
    const RunEncoder encoder(kernel.builds.range_use(), driver, launch().grid, false);
    return encoder.compiles_range_in() &&
           !kernel.builds.find(residence->device, encoder.variant(false)) &&
           workload_->forecast(residence->device, launch()).value_or(0) <
               driver.traits.startup_seconds;
}

/// Takes a closer analysis, if that may let the launch be shared, move less, or fit its devices.
Wait LaunchOperation::refine_analysis() {
    const bool is_needed = launch().awaits_tables;
    const bool may_help = split_->may_be_splittable || split_->has_tables();
    if (has_refined_ || (!is_needed && (!may_help || launch().devices->count() == 1))) return {};

    auto refined = std::make_shared<PreparedLaunch>(launch());
    refined->analysis = split_;
    if (!refinement_) {
        refinement_ = std::make_shared<Refinement>(
            transfers(), std::make_shared<PreparedLaunch>(*refined),
            met_writing_view_ ? ArrayList() : tables_of(*split_, arrays_),
            is_needed || !table().shares.empty() ? nullptr : workload_);
    }
    if (Wait wait = refinement_->step(job()->tasks)) return wait;
    has_refined_ = true;
    if (refinement_->result()) refined->analysis = refinement_->result();
    if (refined->may_not_fit) {
        const auto in_place = [&](std::size_t use, std::size_t device) {
            return transfers().buffers().works_in_place(*arrays_[use], device,
                                                        launch().kernel->requirements.alignment);
        };
        fit_devices(table(), in_place, *refined);
    }
    split_ = refined->analysis;
    launch_job().launch = std::move(refined);
    return {};
}

Wait LaunchOperation::plan() {
    Workload& workload = *workload_;
    Executor& executor = transfers().executor();
    executor.poll();
    workload.learn();
    // A loop that queues launches far ahead would otherwise have them all planned on the first
    // guess.
    if (const Tasks* earlier = workload.blocker()) {
        stage_ = Stage::choosing;
        return [&executor, tasks = *earlier] { executor.wait(tasks); };
    }
    if (Wait wait = refine_analysis()) return wait;
    const bool has_new_arrays = std::ranges::any_of(arrays_, [](const ArrayPtr& array) {
        return array->size >= min_partitioned_bytes && array->history.is_new();
    });
    const std::uint64_t launches = workload.balancer.launches();
    if (has_new_arrays && launches > workload.launches_at_new_arrays)
        workload.launches_per_arrays =
            launches - std::exchange(workload.launches_at_new_arrays, launches);
    cost_ = cost_of_launch(transfers().buffers(), launch(), *split_, arrays_,
                           workload.launches_per_arrays);
    workload.balancer.count_launch();

    Plan plan;
    if (table().shares.empty()) {
        if (costs_a_build_to_split()) cost_->divisible = false;
        Partition& partition = join_partition();
        plan = workload.balancer.plan(*cost_, partition);
        must_be_timed_ = true;
        workload.residence.reset();
        if (plan.sharers() == 1 && !plan.is_trial)
            workload.residence = {plan.largest_part(), partition.revision()};
    } else {
        plan = workload.balancer.plan(*cost_, table().shares);
    }
    stage_ = Stage::issuing;
    device_ = plan.largest_part();
    launch_job().plan_reason = plan.reason;
    for (std::size_t d = 0; d < plan.parts.size(); ++d) {
        if (plan.parts[d].streamed) launch_job().streamed_through.push_back(table().names[d]);
    }
    const Part& largest = plan.parts[device_];
    if (plan.dynamic || largest.streamed || largest.max_piece < split_->units())
        plan_ =
            std::make_shared<PlanIssuer>(context_->pieces, job(), arrays_, split_, std::move(plan));
    return {};
}

Wait LaunchOperation::issue_whole() {
    Workload& workload = *workload_;
    Executor& executor = transfers().executor();
    const DriverTraits& driver = table().driver(device_);
    const std::optional<double> seconds = workload.forecast(device_, launch());
    const bool is_due = must_be_timed_ || workload.untimed_launches_left == 0 ||
                        workload.forecast_misses != executor.forecast_misses();
    const Tracking tracking =
        is_due ? Tracking::times : tracking_for(driver, launch(), workload, seconds);
    const bool is_timed = tracking == Tracking::times;
    // Queues that have become idle are found only by asking.
    if (is_timed) executor.poll();
    PieceIssuer::Issued issued = context_->pieces.issue({.job = job(),
                                                         .arrays = arrays_,
                                                         .split = split_.get(),
                                                         .device = device_,
                                                         .ids = launch().grid.whole(),
                                                         .failure = failure_,
                                                         .is_whole = true,
                                                         .tracking = tracking,
                                                         .seconds = is_timed ? 0 : *seconds});
    if (issued.wait) return std::move(issued.wait);
    context_->pieces.finish(*job(), arrays_, split_.get());

    KernelSpeeds& speeds = *launch().kernel->speeds;
    const double whole_seconds = seconds.value_or(0) + driver.traits.launch_seconds;
    speeds.earn(whole_seconds);
    speeds.latest.device = device_;
    speeds.latest.items.clear();
    if (!cost_) workload.balancer.count_launch();
    if (workload.residence) workload.residence->unplanned_seconds += whole_seconds;
    note_issued(device_);
    if (!is_timed) {
        --workload.untimed_launches_left;
        workload.earn(whole_seconds);
        return {};
    }
    workload.untimed_launches_left = std::max(
        min_launches_per_timing,
        static_cast<std::uint64_t>(min_seconds_per_timing / std::max(whole_seconds, 1e-6)));
    workload.forecast_misses = executor.forecast_misses();
    workload.runs_concurrently = has_concurrent_kernel(executor, device_, issued.queue);
    speeds.latest.cost = cost_ ? std::move(*cost_) : cost_of_resident_launch(launch());
    // Launches that each fill a device slow each other down when they overlap.
    const bool is_unfair = workload.runs_concurrently && workload.balancer.lookahead() == 0 &&
                           fills(driver.traits, launch()) &&
                           seconds.value_or(0) > max_short_seconds;
    if (!is_unfair) workload.expect(launch_job(), speeds.latest.cost, {});
    return {};
}

Wait LaunchOperation::issue_pieces() {
    if (plan_->plan().dynamic && !stealing_) {
        stealing_ =
            std::make_shared<WorkStealing>(context_->scheduler, transfers().executor(), plan_);
        stealing_->start(context_->issue_threads);
    }
    if (Wait wait = stealing_ ? stealing_->await_last_piece() : plan_->issue_all()) return wait;
    plan_->finish();

    KernelSpeeds::Latest& latest = launch().kernel->speeds->latest;
    latest.items = plan_->items();
    latest.cost = *cost_;
    const bool is_on_one = !is_shared(latest.items) && !plan_->plan().parts[device_].streamed;
    note_issued(is_on_one ? std::optional(largest(latest.items)) : std::nullopt);
    workload_->expect(launch_job(), std::move(*cost_),
                      stealing_ ? stealing_->host_overheads() : std::vector<double>());
    return {};
}

void LaunchOperation::note_issued(std::optional<std::size_t> only_device) {
    launch().kernel->speeds->latest.workload = workload_;
    context_->latest = job();
    for (const ArrayPtr& array : arrays_) {
        if (!array->awaits_first_device) continue;
        // A loop may begin in a corner of its arrays.
        if (only_device &&
            2 * array->directory.current(memory_of(*only_device), array->all()).size() <=
                array->size)
            continue;
        array->awaits_first_device = false;
        context_->predictor.observe(only_device);
    }
    if (cost_ && context_->log.takes(LogLevel::debug))
        context_->log(LogLevel::debug, "kernel '{}': {}", launch().kernel->name,
                      job()->describe().reason);
}

Wait LaunchOperation::issue() {
    if (launch().items() == 0) {
        context_->latest = job();
        return {};
    }
    if (stage_ == Stage::choosing) {
        if (Wait wait = choose()) return wait;
    }
    if (stage_ == Stage::planning) {
        if (Wait wait = plan()) return wait;
    }
    return plan_ ? issue_pieces() : issue_whole();
}

}  // namespace yoke::detail
