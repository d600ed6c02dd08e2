#pragma once

// The devices of many machines, under mpirun or Slurm. Link the target yoke::mpi.

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include <yoke/device.hpp>

namespace yoke::detail::cluster {
class Session;
}  // namespace yoke::detail::cluster

namespace yoke::mpi {

/// What one rank has sent to another.
struct Traffic {
    std::size_t from = 0;
    std::size_t to = 0;
    std::uint64_t array_bytes = 0;
    std::uint64_t command_bytes = 0;  ///< Commands, kernels and replies.
    std::uint64_t batches = 0;        ///< The messages that those went in.
};

/// The ranks of a job, as rank 0 sees them. It is a shared handle, which any thread may use. Once
/// the cluster has ended, work on another rank's device fails with a DeviceError.
class Cluster {
public:
    explicit Cluster(std::shared_ptr<detail::cluster::Session> session)
        : session_(std::move(session)) {}

    /// Rank 0's own, then those of each other rank. Throws Error, with the reasons, if none has
    /// any.
    [[nodiscard]] Devices devices() const;

    /// The ranks that have no device, and the platforms and devices that any rank cannot use.
    [[nodiscard]] std::vector<Skipped> skipped() const;

    /// Since the cluster was formed, for each pair of ranks that has had any.
    [[nodiscard]] std::vector<Traffic> traffic() const;

private:
    std::shared_ptr<detail::cluster::Session> session_;
};

/// All the ranks of the job. **It returns only on rank 0.** The others serve their devices until
/// rank 0 ends, and then exit.
///
///     yoke::Runtime rt(yoke::mpi::world().devices());
///
/// Each rank picks from its own host's devices with the selector (see Devices::select()), or else
/// with YOKE_DEVICES. Later calls give the same cluster, and ignore the selector.
///
/// It initialises and finalises MPI, unless the program has initialised it, which must then have
/// been for MPI_THREAD_MULTIPLE. Throws Error on every rank if their versions of yoke differ.
[[nodiscard]] Cluster world(std::string_view selector = {});

/// For a program that uses MPI itself. Every rank of the communicator calls this: rank 0 runs
/// `program`, the others serve their devices, and all return when it has. If it throws, so do all
/// ranks: rank 0 the same exception, and the others an Error with its message.
///
/// It needs MPI_THREAD_FUNNELED or more, since it and the drivers start threads. Below
/// MPI_THREAD_MULTIPLE nothing else may call MPI meanwhile. Below MPI_THREAD_SERIALIZED, `program`
/// runs on a thread of its own.
void run(MPI_Comm communicator, const std::function<void(const Cluster&)>& program,
         std::string_view selector = {});

}  // namespace yoke::mpi
