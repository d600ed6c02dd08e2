// Queues many minutes of work on a cluster, and throws. Given an argument, it catches what it
// threw.

#include <iostream>
#include <stdexcept>

#include "cluster/world.hpp"
#include "support/rig.hpp"

namespace {

void work_and_throw() {
    const yoke::Devices devices = yoke::test::cpu_of_each_rank(yoke::mpi::world());
    const yoke::Runtime rt(devices[1], {.shares = {{1}}});
    const yoke::Kernel churn = yoke::test::common_kernels(rt).kernel("churn");
    const yoke::Array<unsigned> y = rt.array<unsigned>(64);
    churn(yoke::Range(64), y, 1).wait();
    for (int i = 0; i < 500; ++i) churn(yoke::Range(64), y, 20'000'000);
    throw std::runtime_error("rank 0 gives up");
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): that is what is tested.
int main(int argc, char** /*argv*/) {
    if (argc == 1) work_and_throw();
    try {
        work_and_throw();
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
    }
    return 3;
}
