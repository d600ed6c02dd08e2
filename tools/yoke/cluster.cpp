#include "cluster.hpp"

#include <exception>
#include <limits>

#include <yoke/mpi.hpp>

namespace yoke::cli {
namespace {

constexpr int nobody = std::numeric_limits<int>::max();

/// Starts MPI, and returns this process's rank.
int join_job() {
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/// The least of the numbers that the ranks give.
int min_of_all(int number) {
    int least = 0;
    MPI_Allreduce(&number, &least, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return least;
}

}  // namespace

void run_on_cluster(const Options& options, const ClusterCommand& command) {
    // Kept from mpi::run(), which would throw it on every rank.
    std::exception_ptr failure;
    const auto lead = [&](const mpi::Cluster& cluster) {
        try {
            Options selected = options;
            selected.devices.reset();
            command({cluster.devices(), cluster.skipped()}, selected);
        } catch (...) {
            failure = std::current_exception();
        }
    };

    join_job();
    if (min_of_all(nobody) == nobody) {
        // If this throws, other ranks may be waiting. To exit without finalising ends them.
        mpi::run(MPI_COMM_WORLD, lead, options.devices.value_or(""));
    }
    MPI_Finalize();
    if (failure) std::rethrow_exception(failure);
}

void join_world() {
    (void)mpi::world();
}

void require_mpi() {}

bool call_off_cluster() {
    const int rank = join_job();
    const bool is_first = min_of_all(rank) == rank;
    MPI_Finalize();
    return is_first;
}

}  // namespace yoke::cli
