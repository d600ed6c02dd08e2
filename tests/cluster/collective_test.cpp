// Each of three ranks runs every test, in a program that starts MPI itself and without threads.

#include <chrono>
#include <ctime>
#include <stdexcept>
#include <thread>

#include "cluster/membership.hpp"
#include "cluster/world.hpp"
#include "support/process.hpp"
#include "support/rig.hpp"

namespace yoke::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

int own_rank() {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/// Checks a launch that all the devices share, and gives their ranks.
std::vector<std::size_t> ranks_at_work(const Devices& devices) {
    const Runtime rt(devices, {.shares = std::vector<double>(devices.size(), 1)});
    std::vector<std::uint32_t> y(600, 1);
    const std::vector<std::uint32_t> x(600, 2);
    const Event done =
        common_kernels(rt).kernel("axpy")(Range(600).group(4), 3, split(x), split(y));
    EXPECT_THAT(y, Each(7));
    EXPECT_THAT(each(done.report(), &DeviceReport::items), Each(600 / devices.size()));
    std::vector<std::size_t> ranks;
    for (const Device& device : devices) ranks.push_back(device.info().rank);
    return ranks;
}

TEST(Collective, EachCommunicatorIsAClusterOfItsOwn) {
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, own_rank() == 0 ? 0 : 1, own_rank(), &part);
    std::size_t led = 0;
    mpi::run(part, [&](const mpi::Cluster& cluster) {
        led = ranks_at_work(cpu_of_each_rank(cluster)).size();
    });
    MPI_Comm_free(&part);
    std::vector<std::uint64_t> all(3);
    MPI_Allgather(&led, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
    EXPECT_THAT(all, ElementsAre(1, 2, 0));
}

TEST(Collective, ARankWithNoDeviceIsSkippedEvenIfItIsRankZero) {
    for (const int bare : {1, 0}) {
        const auto program = [&](const mpi::Cluster& cluster) {
            EXPECT_THAT(ranks_at_work(cluster.devices().sorted_by(&DeviceInfo::rank)),
                        testing::AllOf(testing::Contains(1 - bare), testing::Contains(2),
                                       testing::Not(testing::Contains(bare))));
            EXPECT_THAT(
                cluster.skipped(),
                testing::Contains(testing::FieldsAre(
                    detail::host_name() + ", rank " + std::to_string(bare), HasSubstr("abacus"))));
        };
        mpi::run(MPI_COMM_WORLD, program, own_rank() == bare ? "abacus" : "cpu");
    }
}

TEST(Collective, NoDeviceAtAllIsAnErrorWithEachRanksReason) {
    const auto program = [](const mpi::Cluster& cluster) { (void)cluster.devices(); };
    EXPECT_THAT([&] { mpi::run(MPI_COMM_WORLD, program, "abacus"); },
                refuses<Error>("no rank has a device", "rank 2", "abacus"));
}

TEST(Collective, AnExceptionOnRankZeroIsThrownOnEveryRank) {
    const auto program = [](const mpi::Cluster&) { throw std::domain_error("no good"); };
    const auto run = [&] { mpi::run(MPI_COMM_WORLD, program); };
    if (own_rank() == 0) {
        EXPECT_THAT(run, refuses<std::domain_error>("no good"));
    } else {
        EXPECT_THAT(run, refuses<Error>("rank 0", "no good"));
    }
}

TEST(Collective, HandlesThatOutliveTheClusterFailAndDoNotHang) {
    Array<std::uint32_t> y;
    mpi::run(MPI_COMM_WORLD, [&](const mpi::Cluster& cluster) {
        const Runtime rt(cpu_of_each_rank(cluster)[2], {.shares = {{1}}});
        y = rt.array<std::uint32_t>(64);
        common_kernels(rt).kernel("churn")(Range(64), y, 1).wait();
    });
    if (own_rank() != 0) return;
    EXPECT_THAT([&] { (void)y.read(); }, refuses<Error>("the cluster has ended"));
}

TEST(Collective, AnotherVersionIsRefusedOnEveryRank) {
    const std::string own = detail::cluster::build_stamp();
    EXPECT_THAT(
        [&] {
            (void)detail::cluster::form_cluster(MPI_COMM_WORLD, "",
                                                own_rank() == 2 ? "yoke 0" : own);
        },
        refuses<Error>(own, "rank 2 has yoke 0"));
}

TEST(Collective, WorldSaysWhatItNeedsOfMpi) {
    EXPECT_THAT([] { (void)mpi::world(); }, refuses("MPI_THREAD_MULTIPLE", "yoke::mpi::run()"));
    EXPECT_THAT([] { mpi::run(MPI_COMM_NULL, {}); }, refuses("communicator is null"));
}

// A rank that spun would use all of the time. A busy machine only makes it use less.
TEST(Collective, IdleRanksSleep) {
    const std::clock_t before = std::clock();
    mpi::run(MPI_COMM_WORLD,
             [](const mpi::Cluster&) { std::this_thread::sleep_for(std::chrono::seconds(2)); });
    EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 2);
}

}  // namespace
}  // namespace yoke::test

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    testing::InitGoogleTest(&argc, argv);
    const int status = RUN_ALL_TESTS();
    MPI_Finalize();
    return status;
}
