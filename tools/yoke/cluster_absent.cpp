#include "cluster.hpp"

#include <yoke/error.hpp>

namespace yoke::cli {

void require_mpi() {
    throw Error(
        "--cluster needs MPI, and this yoke was built without it. Install MPI (on Debian and "
        "Ubuntu: apt install libopenmpi-dev) and build yoke again");
}

void run_on_cluster(const Options& /*options*/, const ClusterCommand& /*command*/) {
    require_mpi();
}

void join_world() {
    require_mpi();
}

bool call_off_cluster() {
    return true;
}

}  // namespace yoke::cli
