#include <yoke/mpi.hpp>

#include "support/rig.hpp"

int main(int argc, char** argv) {
    // The last ranks come first, so that a test of few devices has remote ones.
    yoke::test::devices_under_test() =
        yoke::mpi::world().devices().sorted_by(&yoke::DeviceInfo::rank);
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
