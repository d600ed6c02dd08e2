#include "flow/sequence/fold.hpp"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "support/internals.hpp"
#include "support/scalar.hpp"

namespace yoke::detail {
namespace {

/// So many calls of kernels that have no loop are over in milliseconds on any GPU.
constexpr std::uint64_t safe_calls = std::uint64_t{1} << 24;
/// Fewer items than this take a GPU no less time.
constexpr std::uint64_t min_items = 4096;

bool is_cpu(const Core& core, std::size_t device) {
    return core.backends[device]->info().kind == DeviceKind::cpu;
}

bool are_all_cpus(const Core& core, const std::vector<bool>& devices) {
    for (std::size_t d = 0; d < devices.size(); ++d) {
        if (devices[d] && !is_cpu(core, d)) return false;
    }
    return true;
}

FoldPolicy::Prior prior_for(const Core& core, Chain chain) {
    const FoldFacts& first = *chain.front().facts;
    FoldPolicy::Prior prior{are_all_cpus(core, first.eligible)};
    for (std::size_t d = 0; d < first.eligible.size(); ++d) {
        if (!first.eligible[d]) continue;
        const double each = core.backends[d]->driver().traits.launch_seconds;
        prior.launch_seconds =
            std::max(prior.launch_seconds, static_cast<double>(chain.size()) * each);
    }
    const auto is_short = [](const Link& link) { return link.step->kernel->has_short_items; };
    if (std::ranges::all_of(chain, is_short)) {
        const std::uint64_t items = std::max(product(first.grid.size), min_items);
        prior.safe_passes = std::max<std::uint64_t>(safe_calls / chain.size() / items, 1);
    }
    return prior;
}

/// What a chain's time depends on, but for its data.
std::string timing_key(Chain chain, const FoldShape& shape, bool repeats) {
    const FoldFacts& first = *chain.front().facts;
    std::string key = folded_kernel_text(shape, {1, repeats});
    key += fmt::format("{} {} {} ", first.grid.size[0], first.grid.size[1], first.grid.size[2]);
    for (const bool eligible : first.eligible) key += eligible ? '1' : '0';
    for (const auto& [step, facts] : chain) {
        for (std::size_t i = 0; i < step->bindings.size(); ++i) {
            if (step->array(i) != nullptr || !step->kernel->splits.matters(i) ||
                facts->parameters[i].counter)
                continue;
            for (const std::byte byte :
                 std::get<Bytes>(std::get<KernelArgument>(step->bindings[i])))
                key += static_cast<char>(byte);
        }
    }
    return key;
}

}  // namespace

Fold::Fold(std::shared_ptr<Core> core, Chain chain, std::optional<std::size_t> repeats)
    : core_(std::move(core)),
      shape_(shape_of(chain, repeats)),
      repeats_(repeats.has_value()),
      devices_(chain.front().facts->eligible),
      cpus_only_(are_all_cpus(*core_, devices_)),
      cache_(FoldCache::of(*core_, *chain.front().step->kernel)),
      timings_(cache_.timings(timing_key(chain, shape_, repeats_), prior_for(*core_, chain))) {}

std::uint64_t Fold::launch(const StepsOfPass& steps_of, std::uint64_t max_passes, RunJobs& run) {
    const std::lock_guard lock(timings_->mutex);
    learn();
    if (timings_->policy.advice() == FoldPolicy::Advice::compare)
        return compare(steps_of, max_passes, run);
    const std::optional<Launching> chosen = choose(max_passes, run);
    if (!chosen) return 0;
    const auto [form, passes] = *chosen;

    const auto [entry, is_new] = kernels_.try_emplace(form.copies);
    if (is_new) entry->second = cache_.kernel(*core_, shape_, form);
    if (!entry->second) {
        run.explain("the folded kernel does not build; YOKE_LOG=warning says why");
        return 0;
    }
    try {
        const BoundLaunch folded = bind(*entry->second, steps_of(0), form.loops ? passes : 1);
        JobPtr job = run.launch_folded(folded, passes * shape_.calls.size());
        if (!timings_->timed_launch && (form.loops || timings_->policy.is_learning())) {
            timings_->timed_launch = std::move(job);
            timings_->timed_passes = passes;
        }
        return passes;
    } catch (const ArgumentError& error) {
        // Such as a group size that each kernel allows, but not all of them as one.
        if (refusal_.empty()) refusal_ = error.what();
        run.explain(refusal_);
        return 0;
    }
}

std::optional<Fold::Launching> Fold::choose(std::uint64_t max_passes, RunJobs& run) const {
    const auto decline = [&](std::string_view why) {
        run.explain(why);
        return std::nullopt;
    };
    const FoldPolicy& policy = timings_->policy;
    if (policy.advice() == FoldPolicy::Advice::slower)
        return decline("that was measured to be slower");
    if (policy.advice() == FoldPolicy::Advice::too_long)
        return decline("the launches are long already");
    if (!repeats_) return Launching{};

    // A CPU's compiler vectorises across items only where there is no loop. Each number of copies
    // is a build, so there are just two.
    if (cpus_only_) {
        for (const std::size_t calls : {max_calls, max_calls / 4}) {
            const std::size_t copies = calls / shape_.calls.size();
            if (copies > 1 && copies <= max_passes) return Launching{{copies, false}, copies};
        }
    } else if (max_passes > 1) {
        if (policy.max_passes() == 1 && !policy.is_learning())
            return decline("the launches are long already");
        return Launching{{1, true},
                         divide_up(max_passes, divide_up(max_passes, policy.max_passes()))};
    }
    return decline("too few rounds were left");
}

BoundLaunch Fold::bind(FoldedKernel& kernel, std::span<const BoundLaunch> steps,
                       std::uint64_t times) const {
    BoundLaunch folded{kernel.state(times), steps.front().range, {}, devices_};
    folded.bindings.reserve(shape_.slots.size() + own_parameters);
    for (std::size_t s = 0; s < shape_.slots.size(); ++s) {
        const ChainArgument origin = shape_.slots[s].origin;
        Binding& binding =
            folded.bindings.emplace_back(steps[origin.link].bindings[origin.parameter]);
        // One step's declaration does not speak for the others that share its array.
        auto* array = std::get_if<ArrayArgument>(&binding);
        if (array != nullptr && (shape_.slots[s].written || !shape_.declared(s).is_const))
            array->declaration = {};
    }
    const Interval active = shape_.active.value_or(Interval{});
    for (const Bytes& own :
         {bytes_of(std::uint32_t{0}), bytes_of(static_cast<std::uint32_t>(times)),
          bytes_of(active.begin), bytes_of(active.end)}) {
        folded.bindings.emplace_back(KernelArgument(own));
    }
    return folded;
}

/// By the host's clock, since much of what small launches cost is outside their kernels.
std::uint64_t Fold::compare(const StepsOfPass& steps_of, std::uint64_t max_passes, RunJobs& run) {
    run.explain("some were timed apart, to compare");
    const std::uint64_t passes =
        std::min<std::uint64_t>(max_passes, max_calls / shape_.calls.size());
    std::vector<JobPtr> jobs;
    const auto start = std::chrono::steady_clock::now();
    for (std::uint64_t pass = 0; pass < passes; ++pass) {
        for (const BoundLaunch& step : steps_of(pass)) jobs.push_back(run.launch(step));
    }
    for (const JobPtr& job : jobs | std::views::reverse) core_->scheduler.await(*job);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    timings_->policy.observe({.folded = false, .passes = passes, .seconds = taken.count()});
    return passes;
}

void Fold::learn() {
    if (!timings_->timed_launch) return;
    if (timings_->policy.is_learning()) core_->scheduler.await(*timings_->timed_launch);
    if (!Internals::event(core_, timings_->timed_launch).done()) return;
    const JobPtr job = std::exchange(timings_->timed_launch, nullptr);
    if (job->first_failure()) return;
    timings_->policy.observe({.passes = timings_->timed_passes, .seconds = seconds_of(*job)});
}

/// A GPU may be given all the items next time, and it is a GPU that has a watchdog.
double Fold::seconds_of(const Job& job) const {
    std::vector<DeviceReport> figures(devices_.size());
    job.tally(figures);
    double items = 0;
    for (const DeviceReport& device : figures) items += static_cast<double>(device.items);
    double longest = 0;
    double on_a_gpu_alone = 0;
    for (std::size_t d = 0; d < figures.size(); ++d) {
        longest = std::max(longest, figures[d].kernel_seconds);
        if (is_cpu(*core_, d) || figures[d].items == 0) continue;
        on_a_gpu_alone = std::max(on_a_gpu_alone, figures[d].kernel_seconds * items /
                                                      static_cast<double>(figures[d].items));
    }
    return on_a_gpu_alone > 0 ? on_a_gpu_alone : longest;
}

}  // namespace yoke::detail
