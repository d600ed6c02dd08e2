#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <yoke/device.hpp>
#include <yoke/options.hpp>
#include <yoke/report.hpp>

#include "exec/executor.hpp"
#include "exec/notifier.hpp"
#include "infer/analysis.hpp"
#include "issue/scheduler.hpp"
#include "memory/evictor.hpp"
#include "memory/transfer_manager.hpp"
#include "memory/wraps.hpp"
#include "program/compiler.hpp"
#include "recovery/recovery.hpp"

namespace yoke::detail {

class TracedKernels;

/// A runtime's parts. Only public handles own it, so it ends on no thread of its own but the
/// notifier's. Members end from the last to the first, and each one that has a thread finishes its
/// work.
struct Core {
    /// The options are complete; see with_environment().
    Core(const Devices& chosen, const Options& options);
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;
    ~Core();

    /// Submits an operation that never has to wait. The mutex must be held.
    std::shared_ptr<Job> submit(std::vector<Operation::Use> uses,
                                std::function<void(Tasks&)> issue);

    /// Waits while too much work is queued. Whoever is about to queue more calls it first.
    void admit(Lock& lock) {
        if (backlog.is_full()) {
            // A caller that outruns the scheduler's threads would otherwise never issue work again.
            scheduler.flush(lock);
            ease(lock);
        }
        recovery.settle(lock);
    }
    /// Waits until some more work may be queued.
    void ease(Lock& lock);

    /// Whether the job has ended. It starts what is unflushed of it. The mutex must not be held.
    [[nodiscard]] bool poll(const Job& job);
    /// Blocks until the job has ended. The mutex must not be held.
    void await(const Job& job);
    /// The same, and raises its failure.
    void wait(const Job& job);
    /// Blocks until all work has ended. The mutex must not be held.
    void drain();
    /// Blocks until no failure is unsettled. The mutex must not be held.
    void recover();

    /// Whether the device works on the array's host memory, for a kernel that assumes the given
    /// alignment of it. The mutex must be held.
    [[nodiscard]] bool works_in_place(const ArrayState& array, std::size_t device,
                                      std::size_t kernel_alignment) const;

    /// By device.
    [[nodiscard]] std::vector<Traits> traits() const;

    /// Names the devices in their figures, and works out their shares.
    [[nodiscard]] Report report(const LaunchReason* account,
                                std::vector<DeviceReport> figures) const;

    const Devices devices;
    const std::vector<double> shares;  ///< Empty if launches are balanced.
    const bool zero_copy;
    const bool check;
    const bool fold;
    const bool repeats;  ///< Whether launches may skip their checks and their timing; see Routine.
    const Log log;
    const std::vector<std::shared_ptr<Backend>> backends;
    const Trace trace;
    const Compiler compiler;
    const AnalyserClient analyser_client;

    /// Guards what follows, every ArrayState, and every kernel's workloads.
    std::mutex mutex;
    Wraps wraps;
    Backlog backlog;
    Health health;
    std::shared_ptr<const LaunchReason> latest;  ///< Of a launch; null before the first.
    std::shared_ptr<TracedKernels> traced;       ///< Null before the first.

    Executor executor;
    TransferManager transfers;
    Evictor evictor;
    std::deque<Worker> feeders;  ///< For each device, the thread that serves a dealt launch.
    Scheduler scheduler;
    Recovery recovery;
    Notifier notifier;
};

}  // namespace yoke::detail
