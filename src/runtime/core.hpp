#pragma once

#include <memory>
#include <vector>

#include <yoke/device.hpp>
#include <yoke/options.hpp>

#include "exec/notifier.hpp"
#include "infer/analysis.hpp"
#include "issue/launcher.hpp"
#include "program/compiler.hpp"
#include "support/parallel_copy.hpp"

namespace yoke::detail {

class Recovery;
class TracedKernels;

/// Builds a runtime's parts, and ends them in order. No part knows of it, or of any that comes
/// after itself. Only public handles own it, so it ends on no thread of its own but the notifier's.
struct Core {
    /// The options are complete; see with_environment().
    Core(const Devices& chosen, const Options& options);
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;
    ~Core();

    const Devices devices;
    const bool check;
    const bool fold;
    const Log log;
    const std::vector<std::shared_ptr<Backend>> backends;
    const Trace trace;
    const Compiler compiler;
    const AnalyserClient analyser_client;
    ParallelCopier copier;

    Executor executor;

    const std::shared_ptr<HostPool> host_pool;
    AccessTracker tracker;
    BufferManager buffers;
    TransferManager transfers;
    Evictor evictor;
    Wraps wraps;
    UploadPredictor predictor;

    const DeviceTable table;
    Health health;
    PieceIssuer pieces;
    Scheduler scheduler;
    Launcher launcher;

    const std::unique_ptr<Recovery> recovery;
    std::shared_ptr<TracedKernels>
        traced;  ///< Null before the first. The scheduler's lock guards it.
    Notifier notifier;
};

}  // namespace yoke::detail
