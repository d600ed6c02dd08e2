// What is particular to a cluster. The tests adapt to the number of ranks.

#include <algorithm>
#include <map>
#include <utility>

#include "cluster/world.hpp"
#include "support/internals.hpp"
#include "support/process.hpp"
#include "support/rig.hpp"

namespace yoke::test {
namespace {

using Words = std::vector<std::uint32_t>;
using Pair = std::pair<std::size_t, std::size_t>;
using Counts = std::map<Pair, std::uint64_t>;
using testing::Each;
using testing::ElementsAre;

/// What a figure grew by while the work ran, for each pair of ranks where it did.
Counts growth(std::uint64_t mpi::Traffic::*figure, const std::function<void()>& work) {
    Counts counts;
    for (const mpi::Traffic& t : mpi::world().traffic()) counts[{t.from, t.to}] -= t.*figure;
    work();
    for (const mpi::Traffic& t : mpi::world().traffic()) counts[{t.from, t.to}] += t.*figure;
    std::erase_if(counts, [](const auto& entry) { return entry.second == 0; });
    return counts;
}

class Cluster : public testing::Test {
protected:
    Devices devices = cpu_of_each_rank(mpi::world());
    std::size_t ranks = devices.size();
    Runtime rt{devices, {.shares = std::vector<double>(ranks, 1)}};
    Program kernels = common_kernels(rt);
    Device last = devices[ranks - 1];
};

TEST_F(Cluster, EveryRankBringsItsPartOfTheCpu) {
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    ASSERT_EQ(ranks, size);
    std::size_t cores = 0;
    for (const Device& device : devices) {
        EXPECT_EQ(device.info().host, detail::host_name());
        cores += device.info().compute_units;
    }
    EXPECT_LE(cores, std::max(ranks, cpu().info().compute_units));
}

TEST_F(Cluster, ASteadyStencilMovesOnlyHalosAndOnlyBetweenNeighbours) {
    constexpr std::size_t w = 256;
    constexpr std::size_t h = 384;
    constexpr std::uint64_t steps = 10;
    Words expected = iota<std::uint32_t>(w * h);
    Array<std::uint32_t> now = rt.array(expected);
    Array<std::uint32_t> next = rt.array<std::uint32_t>(w * h);
    const auto run = [&] {
        for (std::uint64_t step = 0; step < steps; ++step, std::swap(now, next)) {
            kernels.kernel("cross2d")(Range(w, h).group(16, 16), halo(now, 1, w),
                                      overwrite(split(next, w)), w, h);
        }
        rt.wait();
    };
    run();
    Counts halos;
    for (std::size_t rank = 1; rank < ranks; ++rank)
        halos[{rank - 1, rank}] = halos[{rank, rank - 1}] = steps * w * sizeof(std::uint32_t);
    EXPECT_EQ(growth(&mpi::Traffic::array_bytes, run), halos);

    for (std::uint64_t step = 0; step < 2 * steps; ++step) {
        const Words in = expected;
        for (std::size_t i = 0; i < w * h; ++i) {
            expected[i] = in[i % w > 0 ? i - 1 : i] + 3 * in[i % w < w - 1 ? i + 1 : i] +
                          5 * in[i >= w ? i - w : i] + 7 * in[i + w < w * h ? i + w : i];
        }
    }
    EXPECT_TRUE(now.to_vector() == expected);
}

TEST_F(Cluster, ARankHoldsOnlyItsPart) {
    const auto spy = std::make_shared<Spy>();
    const Runtime own({spied(devices[0]), spied(last, spy)},
                      {.shares = {{7, 1}}, .zero_copy = false});
    constexpr std::size_t n = 1 << 18;
    const Array<std::uint32_t> y = own.array(iota<std::uint32_t>(n));
    common_kernels(own).kernel("mark_odd")(Range(n), split(y), 0);
    EXPECT_THAT(y.read(n - 2, 2), ElementsAre(n - 2, 0));
    EXPECT_LE(spy->peak_bytes, n * sizeof(std::uint32_t) / 4);
}

TEST_F(Cluster, AMovedShareGoesStraightToItsNewRank) {
    if (ranks < 3) GTEST_SKIP() << "it takes three ranks";
    constexpr std::size_t n = 1 << 16;
    const Array<std::uint32_t> x = rt.array(Words(n, 2));
    const Kernel axpy = kernels.kernel("axpy");
    axpy.on(devices[1])(Range(n), 2, split(x), split(x)).wait();
    EXPECT_EQ(growth(&mpi::Traffic::array_bytes,
                     [&] { axpy.on(devices[2])(Range(n), 4, split(x), split(x)).wait(); }),
              (Counts{{{1, 2}, n * sizeof(std::uint32_t)}}));
    EXPECT_THAT(x.to_vector(), Each(30));
}

TEST_F(Cluster, ATableSpreadsByATree) {
    // Seven devices with memory of their own stand for seven ranks.
    if (ranks < 2) GTEST_SKIP() << "it takes two ranks";
    std::vector<Device> many;
    while (many.size() < 7) many.push_back(devices[1 + many.size() % (ranks - 1)]);
    const Runtime own{Devices(many), {.shares = std::vector<double>(many.size(), 1)}};
    constexpr std::size_t n = 7 << 12;
    const Array<std::uint32_t> table = own.array(iota<std::uint32_t>(n, 5));
    const Array<std::uint32_t> y = own.array<std::uint32_t>(n);
    const Kernel gather = common_kernels(own).kernel("gather");
    std::uint64_t from_rank_0 = 0;
    for (const auto& [pair, bytes] : growth(&mpi::Traffic::array_bytes, [&] {
             gather(Range(n), whole(table), n, split(y)).wait();
         })) {
        if (pair.first == 0) from_rank_0 += bytes;
    }
    EXPECT_EQ(from_rank_0, 3 * n * sizeof(std::uint32_t));
    EXPECT_TRUE(y.to_vector() == iota<std::uint32_t>(n, 5));
}

TEST_F(Cluster, CommandsTravelInBatches) {
    if (ranks < 2) GTEST_SKIP() << "it takes two ranks";
    constexpr std::uint32_t launches = 2000;
    // Only short launches are held back, and on a busy machine none would be measured as one.
    const auto fast = std::make_shared<Spy>();
    fast->seconds = 1e-6;
    const Runtime remote(spied(last, fast), {.shares = std::vector<double>()});
    const Array<std::uint32_t> ones = remote.array(Words(64, 1));
    const Array<std::uint32_t> y = remote.array<std::uint32_t>(64);
    const Kernel axpy = common_kernels(remote).kernel("axpy");
    for (int i = 0; i < 4; ++i) axpy(Range(64), 0, split(ones), split(y)).wait();
    const Counts batches = growth(&mpi::Traffic::batches, [&] {
        for (std::uint32_t i = 0; i < launches; ++i) axpy(Range(64), 1, split(ones), split(y));
        remote.wait();
    });
    // How many share a batch depends on the host's speed. Unbatched, each would take at least one.
    EXPECT_LT(batches.at({0, ranks - 1}), launches);
    EXPECT_THAT(y.to_vector(), Each(launches));
}

TEST_F(Cluster, ColumnsTravelAsRectangles) {
    constexpr std::size_t w = 192;
    constexpr std::size_t h = 50;
    const Kernel down = rt.compile(R"(
        kernel void down(global uint* grid, int w, int h) {
            for (int y = 1; y < h; ++y) grid[y * w + get_global_id(0)] += grid[(y - 1) * w + get_global_id(0)];
        })")
                            .kernel("down");
    Words expected = iota<std::uint32_t>(w * h);
    const Array<std::uint32_t> grid = rt.array(expected);
    for (const Kernel& each : {down, down.on(last), down}) {
        each(Range(w).group(16), grid, w, h);
        for (std::size_t i = w; i < w * h; ++i) expected[i] += expected[i - w];
    }
    EXPECT_TRUE(grid.to_vector() == expected);
}

TEST_F(Cluster, ABoxOfAnyShapeArrivesWholeAtEitherSideOfTheSmallLimit) {
    if (ranks < 2) GTEST_SKIP() << "it takes two ranks";
    const auto backend = detail::Internals::source(last).open();
    const auto run = [&](const detail::Command& command) {
        const detail::Fence fence = backend->submit(0, command, {}, detail::Tracking::end);
        backend->wait(fence);
        backend->collect(fence);
    };
    const detail::BufferId buffer = backend->allocate(5 << 20);
    // The last ends in a chunk that is small by itself.
    for (const detail::Box& box : std::vector<detail::Box>{{8, 4001},
                                                           {8, 65535},
                                                           {8, 65536},
                                                           {8, 12, 1000, 20},
                                                           {8, 9000, 7, 9100},
                                                           {8, (4 << 20) + 9000}}) {
        std::vector<std::byte> bytes((box.rows - 1) * box.pitch + box.width);
        for (std::uint64_t i = 0; i < box.size(); ++i)
            bytes[i / box.width * box.pitch + i % box.width] = std::byte(1 + i % 251);
        std::vector<std::byte> back(bytes.size());
        run(detail::Upload{buffer, box, bytes.data()});
        run(detail::Download{buffer, box, back.data()});
        EXPECT_TRUE(back == bytes) << box.width << " by " << box.rows;
    }
    backend->release(buffer);
}

TEST_F(Cluster, ARemoteBuildLogAndARemoteErrorNameTheHost) {
    if (ranks < 2) GTEST_SKIP() << "it takes two ranks";
    const std::string place = detail::host_name() + ", rank " + std::to_string(ranks - 1);
    EXPECT_THAT(
        [&] { (void)Runtime(last, {.shares = {{1}}}).compile("kernel void k() { oops; }"); },
        refuses<BuildError>(place, "oops"));

    const auto backend = detail::Internals::source(last).open();
    const detail::BufferId buffer = backend->allocate(std::uint64_t{1} << 60);
    const detail::Fence fence =
        backend->submit(0, detail::Fill{buffer, {0, 1}, {std::byte{1}}}, {}, detail::Tracking::end);
    backend->wait(fence);
    EXPECT_THAT([&] { backend->collect(fence); }, refuses<Error>(place));
    backend->release(buffer);
}

TEST(Huge, ATransferPastTwoGibibytesArrivesWhole) {
    constexpr std::uint64_t size = (std::uint64_t{2} << 30) + 4096;
    const Device remote = cpu_of_each_rank(mpi::world())[1];
    const auto backend = detail::Internals::source(remote).open();
    const auto run = [&](const detail::Command& command) {
        const detail::Fence fence = backend->submit(0, command, {}, detail::Tracking::end);
        backend->wait(fence);
        backend->collect(fence);
    };
    // Pages that are never written take no memory here.
    const Array<std::byte> zeros = Runtime(cpu(), {.shares = {{1}}}).array<std::byte>(size);
    const View<std::byte> bytes = zeros.overwrite();
    constexpr std::array<std::uint64_t, 3> marks{1, (std::uint64_t{2} << 30) - 1, size - 1};
    for (const std::uint64_t at : marks) bytes[at] = std::byte(1 + at % 251);

    const detail::BufferId buffer = backend->allocate(size);
    run(detail::Upload{buffer, {0, size}, bytes.data()});
    for (const std::uint64_t at : marks) {
        std::byte back{};
        run(detail::Download{buffer, {at, 1}, &back});
        EXPECT_EQ(back, bytes[at]) << at;
    }
    backend->release(buffer);
}

}  // namespace
}  // namespace yoke::test
