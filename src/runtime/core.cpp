#include "runtime/core.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "runtime/opening.hpp"
#include "support/float_mode.hpp"
#include "support/internals.hpp"

namespace yoke::detail {
namespace {

std::vector<double> checked_shares(const Options& options, std::size_t devices) {
    std::vector<double> shares = options.shares.value_or(std::vector<double>());
    if (shares.empty()) return shares;
    if (shares.size() != devices) {
        throw ArgumentError(fmt::format(
            "the shares (YOKE_SHARES) give {} weights for {} devices; give one for each device",
            shares.size(), devices));
    }
    const auto is_bad = [](double share) { return !std::isfinite(share) || share < 0; };
    if (std::ranges::any_of(shares, is_bad) || std::ranges::max(shares) == 0) {
        throw ArgumentError("the shares (YOKE_SHARES) must be 0 or more, and not all 0");
    }
    return shares;
}

std::size_t checked_queues(const Options& options) {
    const std::size_t queues = options.queues.value_or(Backend::max_queues);
    if (queues >= 1 && queues <= Backend::max_queues) return queues;
    throw ArgumentError(
        fmt::format("the queues (YOKE_QUEUES) are {}, but must be a number from 1 to {}", queues,
                    Backend::max_queues));
}

Trace::Devices named(const std::vector<std::shared_ptr<Backend>>& backends) {
    Trace::Devices devices;
    for (const auto& backend : backends) devices.emplace_back(backend.get(), backend->info().name);
    return devices;
}

/// Adds the unwatched tasks of a job, as far as it is issued.
void gather(const Job& job, Tasks& tasks) {
    for (const Job::Part& part : job.parts) gather(*part.job, tasks);
    if (job.issued)
        std::ranges::copy_if(job.tasks, std::back_inserter(tasks),
                             [](const TaskPtr& task) { return task->watch < Tracking::end; });
}

/// Each clause starts with "; ".
std::string describe_mishaps(const std::vector<DeviceReport>& figures) {
    std::string text;
    for (const DeviceReport& device : figures) {
        if (device.failure.empty()) continue;
        text += fmt::format("; {} failed{} ({})", device.name,
                            device.retired ? " and is retired" : "", device.failure);
    }
    for (const DeviceReport& device : figures) {
        if (device.redone > 0)
            text += fmt::format("; {} items were redone on {}", device.redone, device.name);
    }
    return text;
}

}  // namespace

Core::Core(const Devices& chosen, const Options& options)
    : devices(Internals::with_repeats_numbered(chosen)),
      shares(checked_shares(options, devices.size())),
      zero_copy(options.zero_copy.value_or(true)),
      check(options.check.value_or(false)),
      fold(options.fold.value_or(true)),
      repeats(!check && options.trace.value_or("").empty()),
      log(options.log_level.value_or(options.log ? LogLevel::info : LogLevel::off), options.log),
      backends(open_all(devices)),
      trace(options.trace.value_or(""), named(backends)),
      compiler(options.cache_dir.value_or(""), log, trace),
      analyser_client(options.analyser, options.cache_dir.value_or(""), log),
      health(backends.size()),
      executor(backends, checked_queues(options), log, trace),
      transfers(backends, executor, options, log),
      evictor(transfers, executor, backends.size(), log),
      feeders(backends.size()),
      scheduler(mutex, executor, transfers, backlog),
      recovery(scheduler, executor, transfers, health, log),
      notifier([this](const Job& job) { return poll(job); },
               [this](std::exception_ptr error) {
                   executor.note(std::make_shared<Failure>(std::move(error)));
               }) {
    for (const Device& device : devices) log(LogLevel::info, "using {}", device.name());
    for (std::size_t d = 0; d < backends.size(); ++d) {
        if (std::string cause = why_closed(*backends[d]); !cause.empty()) {
            log(LogLevel::warning, "{} cannot be opened: {}", devices[d].name(), cause);
            health.retire(d, std::move(cause));
        }
    }
}

Core::~Core() {
    const DefaultFloatMode floats;
    // An exception that is ending a job must not keep many machines at work for nothing.
    const auto is_remote = [](const auto& backend) {
        return backend->behaviour().network != nullptr;
    };
    if (std::uncaught_exceptions() > 0 && std::ranges::any_of(backends, is_remote)) {
        const Lock lock(mutex);
        scheduler.abandon();
        transfers.journal().set(RedoLog::State::off);
        for (const auto& backend : backends) backend->abandon();
    }
    drain();
}

std::shared_ptr<Job> Core::submit(std::vector<Operation::Use> uses,
                                  std::function<void(Tasks&)> issue) {
    auto job = std::make_shared<Job>();
    scheduler.submit({std::move(uses),
                      [job, issue = std::move(issue)](Lock*) {
                          issue(job->tasks);
                          return true;
                      }},
                     job);
    return job;
}

void Core::ease(Lock& lock) {
    executor.poll();
    for (backlog.sweep(); !backlog.has_eased(); backlog.sweep()) {
        const JobPtr oldest = backlog.oldest();
        const Unlocked unlocked(lock);
        await(*oldest);
        executor.poll();
    }
}

bool Core::poll(const Job& job) {
    Tasks unwatched;
    Lock lock(mutex);
    if (!job.issued) return false;
    gather(job, unwatched);
    lock.unlock();
    executor.flush(unwatched);
    executor.poll();
    lock.lock();
    recovery.settle(lock);
    return job.done();
}

void Core::await(const Job& job) {
    for (const Job::Part& part : job.parts | std::views::reverse) await(*part.job);
    {
        Lock lock(mutex);
        scheduler.wait_until_issued(lock, job);
    }
    executor.wait(job.tasks);
    recover();
}

void Core::wait(const Job& job) {
    await(job);
    if (const auto failure = job.first_failure()) failure->raise();
}

void Core::drain() {
    {
        Lock lock(mutex);
        scheduler.flush(lock);
    }
    executor.drain();
    recover();
}

void Core::recover() {
    if (!executor.is_troubled()) return;
    Lock lock(mutex);
    recovery.settle(lock);
}

bool Core::works_in_place(const ArrayState& array, std::size_t device,
                          std::size_t kernel_alignment) const {
    const DriverTraits& behaviour = backends[device]->behaviour();
    return behaviour.in_place_alignment != 0 && array.zero_copy.value_or(zero_copy) &&
           array.host->is_aligned_to(
               std::max(behaviour.in_place_alignment,
                        std::min(kernel_alignment, behaviour.buffer_alignment))) &&
           array.host->ends_on_multiple_of(behaviour.in_place_size_multiple);
}

std::vector<Traits> Core::traits() const {
    std::vector<Traits> traits;
    traits.reserve(backends.size());
    for (const auto& backend : backends) traits.push_back(backend->behaviour().traits);
    return traits;
}

Report Core::report(const LaunchReason* account, std::vector<DeviceReport> figures) const {
    double items = 0;
    for (const DeviceReport& device : figures) items += static_cast<double>(device.items);
    for (std::size_t d = 0; d < figures.size(); ++d) {
        figures[d].name = devices[d].name();
        figures[d].share = items > 0 ? static_cast<double>(figures[d].items) / items : 0;
    }
    const std::string mishaps = describe_mishaps(figures);
    if (account == nullptr)
        return {{}, mishaps.empty() ? "" : mishaps.substr(2), std::move(figures)};
    return {account->kernel, account->reason + mishaps, std::move(figures),
            account->arguments ? *account->arguments : std::vector<ArgumentReport>()};
}

}  // namespace yoke::detail
