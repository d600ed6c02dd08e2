#include <yoke/mpi.hpp>
#include <yoke/yoke.hpp>

namespace docs::cluster {
namespace {

void simulate(const yoke::Runtime& /*rt*/) {}

void whole_job() {
#include "cluster/1.inc"
}

void within_mpi(MPI_Comm communicator) {
#include "cluster/2.inc"
}

}  // namespace
}  // namespace docs::cluster
