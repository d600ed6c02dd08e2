#pragma once

// --cluster: the command as one rank of an MPI job. Each rank calls just one of these functions.
// At most one rank has something to report. The others end quietly and with success, since mpirun
// stops the job at the first failure, which could be before the message was written.

#include <functional>
#include <vector>

#include <yoke/device.hpp>
#include <yoke/options.hpp>

namespace yoke::cli {

struct ClusterDevices {
    Devices devices;  ///< At least one.
    std::vector<Skipped> skipped;
};

/// It gets the options less their selector, which has been applied.
using ClusterCommand = std::function<void(const ClusterDevices&, const Options&)>;

/// Rank 0 runs the command, while the others serve the devices that their options select.
/// Throws on rank 0 if the command does, or if no rank has a device.
void run_on_cluster(const Options& options, const ClusterCommand& command);

/// For `yoke exec`: takes this rank's place in yoke::mpi::world(). It returns only on rank 0.
void join_world();

/// Throws if the command was built without MPI.
void require_mpi();

/// For a rank whose command line is wrong or asks for help: makes run_on_cluster() do nothing on
/// the others. True on the first such rank, which is the one to print.
[[nodiscard]] bool call_off_cluster();

}  // namespace yoke::cli
