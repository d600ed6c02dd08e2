#include "runtime/core.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <thread>

#include <fmt/core.h>

#include "recovery/recovery.hpp"
#include "runtime/opening.hpp"
#include "support/float_mode.hpp"
#include "support/internals.hpp"

namespace yoke::detail {
namespace {

/// More add little to a machine's memory bandwidth.
constexpr std::size_t max_copy_threads = 12;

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

/// A quarter of the cores are left to the drivers' threads.
std::size_t copy_threads() {
    const std::size_t cores = std::thread::hardware_concurrency();
    return std::clamp<std::size_t>(cores - cores / 4, 1, max_copy_threads);
}

Trace::Devices named(const std::vector<std::shared_ptr<Backend>>& backends) {
    Trace::Devices devices;
    for (const auto& backend : backends) devices.emplace_back(backend.get(), backend->info().name);
    return devices;
}

DeviceTable table_of(const Devices& devices, const BufferManager& buffers, const Options& options) {
    DeviceTable table{{}, {}, {}, checked_shares(options, devices.size())};
    for (std::size_t d = 0; d < devices.size(); ++d) {
        table.backends.push_back(buffers.backend(d));
        table.names.push_back(devices[d].name());
        table.capacities.push_back(buffers.memory(d).capacity());
    }
    return table;
}

}  // namespace

Core::Core(const Devices& chosen, const Options& options)
    : devices(Internals::with_repeats_numbered(chosen)),
      check(options.check.value_or(false)),
      fold(options.fold.value_or(true)),
      log(options.log_level.value_or(options.log ? LogLevel::info : LogLevel::off), options.log),
      backends(open_all(devices)),
      trace(options.trace.value_or(""), named(backends)),
      compiler(options.cache_dir.value_or(""), log, trace),
      analyser_client(options.analyser, options.cache_dir.value_or(""), log),
      copier(copy_threads()),
      executor(backends, checked_queues(options), log, trace),
      host_pool(std::make_shared<HostPool>(backends.size())),
      tracker(executor),
      buffers(backends, executor, tracker, options, log),
      transfers(executor, tracker, buffers, copier, log),
      evictor(transfers, log),
      table(table_of(devices, buffers, options)),
      health(backends.size()),
      pieces(table, transfers, evictor, log),
      scheduler(executor, tracker),
      launcher({scheduler, pieces, health, predictor, log, check || trace.enabled()}, wraps,
               host_pool),
      recovery(std::make_unique<Recovery>(scheduler, transfers, launcher, health, log)),
      notifier([this](const Job& job) { return scheduler.poll(job); },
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
    const auto is_remote = [](const auto& backend) { return backend->driver().network != nullptr; };
    if (std::uncaught_exceptions() > 0 && std::ranges::any_of(backends, is_remote)) {
        const auto guard = scheduler.lock();
        scheduler.abandon_work();
        recovery->forget();
        for (const auto& backend : backends) backend->abandon();
    }
    scheduler.drain_for_good();
}

}  // namespace yoke::detail
