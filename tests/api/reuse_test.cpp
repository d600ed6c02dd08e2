// The pools of host blocks and device buffers, and arrays that are uploaded as they are made.

#include "support/core_access.hpp"
#include "support/rig.hpp"

namespace yoke::test::reuse_test {
namespace {

using detail::HostPool;
using Words = std::vector<std::uint32_t>;

constexpr std::size_t kibi = 1 << 10;
constexpr std::size_t mebi = 1 << 20;

Range range_of(std::size_t items) {
    return Range(items).group(32);
}

/// Gives a pool so many blocks, and counts those that it then has again.
std::size_t blocks_kept(std::size_t count, std::uint64_t size, bool is_reusable = true) {
    HostPool pool(1);
    std::vector<std::unique_ptr<detail::HostBlock>> blocks(count);
    for (auto& block : blocks) block = pool.take(size);
    for (auto& block : blocks) pool.give_back(std::move(block), is_reusable);
    for (auto& block : blocks) block = pool.take(size);
    return std::ranges::count_if(blocks, [](const auto& block) { return block->is_reused; });
}

TEST(HostPool, KeepsBlocksUpToItsLimits) {
    EXPECT_EQ(blocks_kept(3, mebi), 3);
    EXPECT_EQ(blocks_kept(3, mebi, false), 0);
    EXPECT_EQ(blocks_kept(300, 128 * kibi), 256);
    // Pages that are never touched cost nothing.
    const std::uint64_t limit = detail::host_memory_size() / 16;
    EXPECT_EQ(blocks_kept(4, limit / 5 * 2), 2);
    EXPECT_EQ(blocks_kept(1, limit + 1), 0);
}

TEST(HostPool, GivesOnlyABlockThatIsLargeEnoughAndWastesAtMostHalf) {
    for (const std::uint64_t size : {mebi / 2 - 1, mebi / 2, mebi, mebi + 1}) {
        HostPool pool(1);
        pool.give_back(pool.take(mebi), true);
        const auto block = pool.take(size);
        EXPECT_EQ(block->is_reused, size >= mebi / 2 && size <= mebi) << size;
        EXPECT_GE(block->memory().size(), size);
    }
}

TEST(HostPool, AReusedBlockShowsNothingOfItsLastArray) {
    for (const bool zero_copy : {false, true}) {
        const Runtime rt(spied(cpu()), {.shares = std::vector<double>(), .zero_copy = zero_copy});
        const Kernel shift = common_kernels(rt).kernel("shift");
        // A small block is cleared at once, and a large one where it is needed.
        for (const std::size_t length : {64 * kibi, 512 * kibi}) {
            const auto dirty_block = [&] {
                rt.wait();
                return rt.array(Words(length, 0xDEADBEEF)).read().data();
            };
            const std::uint32_t* const block = dirty_block();
            Words expected(length);
            {
                const auto read = rt.array<std::uint32_t>(length);
                EXPECT_EQ(read.read(0, 1).data(), block);
                EXPECT_TRUE(read.to_vector() == expected);
            }
            dirty_block();
            {
                const auto changed = rt.array<std::uint32_t>(length);
                changed.overwrite(1000, 1)[0] = expected[1000] = 7;
                shift(range_of(256), changed, changed);
                std::fill_n(expected.begin(), 256, 1);
                EXPECT_TRUE(changed.to_vector() == expected);
            }
            dirty_block();
            const auto grown = rt.array<std::uint32_t>({1, 2});
            grown.resize(length);
            expected = {1, 2};
            expected.resize(length);
            EXPECT_TRUE(grown.to_vector() == expected);
        }
    }
}

TEST(HostPool, IsNotGivenTheBlockOfAReleasedArray) {
    const Runtime rt(cpu());
    rt.array(Words(mebi / 4, 1)).release();
    EXPECT_FALSE(core_of(rt).host_pool->take(mebi)->is_reused);
}

class DevicePool : public testing::Test {
protected:
    void start(Options options = {}) {
        options.shares = std::vector<double>();
        options.zero_copy = false;
        runtime.emplace(spied(cpu(), spy), options);
        shift = common_kernels(rt()).kernel("shift");
    }
    [[nodiscard]] Runtime& rt() { return runtime.value(); }

    /// A new array that has been through the device.
    Array<std::uint32_t> use_array(std::size_t bytes) {
        const auto y = rt().array<std::uint32_t>(bytes / 4);
        shift(range_of(bytes / 4), y, y);
        EXPECT_TRUE(y.to_vector() == Words(bytes / 4, 1));
        rt().wait();
        return y;
    }

    std::shared_ptr<Spy> spy = std::make_shared<Spy>();
    std::optional<Runtime> runtime;
    Kernel shift;
};

TEST_F(DevicePool, ServesNewArraysOfAboutOneSizeWithOneBuffer) {
    start();
    for (std::size_t round = 0; round < 20; ++round) use_array(64 * kibi - 128 * round);
    EXPECT_EQ(spy->allocations, 1);
    EXPECT_EQ(spy->allocated_bytes, 64 * kibi);
    shift = {};
    runtime.reset();
    EXPECT_EQ(spy->live_buffers, 0);
}

TEST_F(DevicePool, IsNotGivenTheBuffersOfAReleasedArray) {
    start();
    use_array(64 * kibi).release();
    EXPECT_EQ(spy->allocated_bytes, 0);

    // Nor the one that a launch makes after the release, as it was still waiting for its turn.
    detail::Scheduler& scheduler = core_of(rt()).scheduler;
    const auto y = rt().array<std::uint32_t>(16 * kibi);
    const detail::DeferredPtr earlier = [&] {
        const auto guard = scheduler.lock();
        return scheduler.hold(std::make_unique<detail::SimpleOperation>(
            std::vector<detail::Operation::Use>{{state_of(y)}}, [](detail::Job&) {}));
    }();
    shift(range_of(16 * kibi), y, y);
    y.release();
    {
        const auto guard = scheduler.lock();
        scheduler.release(earlier);
        earlier->uses.clear();
        earlier->operation.reset();
    }
    rt().wait();
    // The scheduler's thread may be the last to let go of it.
    EXPECT_TRUE(eventually([&] { return spy->allocated_bytes == 0; }));
    EXPECT_EQ(spy->allocations, 2);
}

TEST_F(DevicePool, CountsTowardsTheMemoryLimit) {
    start({.memory_limit = 256 * kibi});
    for (const std::size_t size : {200, 16, 40, 100, 4, 256, 90, 33}) use_array(size * kibi);
    EXPECT_LE(spy->peak_bytes, 256 * kibi);
}

TEST_F(DevicePool, KeepsAnEighthOfTheDeviceAtMost) {
    spy->disguise = [](DeviceInfo& info, detail::DriverTraits&) { info.global_memory = mebi; };
    start();
    std::vector<Array<std::uint32_t>> arrays(8);
    for (auto& array : arrays) array = use_array(64 * kibi);
    EXPECT_EQ(spy->allocated_bytes, 512 * kibi);
    arrays.clear();
    EXPECT_EQ(spy->allocated_bytes, mebi / 8);
}

TEST_F(DevicePool, IsEmptiedWhenTheDriverIsShortOfMemory) {
    spy->max_allocated_bytes = 300 * kibi;
    start();
    use_array(128 * kibi);
    use_array(256 * kibi);
    EXPECT_EQ(spy->allocated_bytes, 256 * kibi);
}

/// The first of two devices has memory of its own, and has run the first launch of every array.
class EarlyUpload : public testing::Test {
protected:
    EarlyUpload() {
        for (int round = 0; round < 2; ++round)
            check_on(0, rt.array(ramp(16 * kibi)), ramp(16 * kibi));
    }

    std::shared_ptr<Spy> make_spy() {
        auto made = std::make_shared<Spy>();
        made->disguise = [](DeviceInfo&, detail::DriverTraits& driver) {
            driver.wants_pinning = true;
        };
        made->before_submit = [this](const detail::Command& command) {
            const auto* upload = std::get_if<detail::Upload>(&command);
            if (upload == nullptr) return;
            if (refuses_uploads) throw DeviceError("the spy refused an upload", -5);
            uploaded += upload->box.size();
        };
        return made;
    }

    static Words ramp(std::size_t length) { return iota<std::uint32_t>(length, 1); }

    /// Gives what the launch itself had to upload.
    std::uint64_t check_on(std::size_t device, const Array<std::uint32_t>& y, Words values) {
        const Report report = shift.on(rt.devices()[device])(range_of(y.size()), y, y).report();
        for (std::uint32_t& value : values) ++value;
        EXPECT_TRUE(y.to_vector() == values);
        return total(report, &DeviceReport::uploaded);
    }

    /// An array of the values, and the bytes that making it has uploaded.
    std::pair<Array<std::uint32_t>, std::uint64_t> make(Words values) {
        rt.wait();
        uploaded = 0;
        auto array = rt.array(values);
        std::ranges::fill(values, 0xDEADBEEF);
        rt.wait();
        return {std::move(array), uploaded.load()};
    }

    std::atomic<std::uint64_t> uploaded = 0;
    std::atomic<bool> refuses_uploads = false;
    Runtime rt{{spied(cpu(), make_spy()), spied(cpu())},
               {.shares = std::vector<double>(), .zero_copy = false}};
    Kernel shift = common_kernels(rt).kernel("shift");
};

TEST_F(EarlyUpload, SendsEachByteOnceAndLeavesNothingToTheLaunch) {
    for (const std::size_t length : {16 * kibi, 200 * kibi, 1300 * kibi + 32}) {
        const auto [y, bytes] = make(ramp(length));
        EXPECT_EQ(bytes, 4 * length);
        EXPECT_EQ(check_on(0, y, ramp(length)), 0);
    }
}

TEST_F(EarlyUpload, KeepsZerosAsAFillEvenInAReusedBlock) {
    constexpr std::size_t length = 768 * kibi;
    for (const std::size_t zeros : {length, length - 1000}) {
        Words values = ramp(length);
        make(values);
        std::fill_n(values.begin(), zeros, 0);
        EXPECT_TRUE(make(values).first.to_vector() == values);
        const auto [y, bytes] = make(values);
        EXPECT_LE(bytes, zeros == length ? 0 : 128 * kibi);
        EXPECT_EQ(check_on(0, y, values), 0);
    }
}

TEST_F(EarlyUpload, ThatWasInVainLosesNothingAndIsNotRepeated) {
    const Words values = ramp(16 * kibi);
    Words changed = values;
    const auto y = make(values).first;
    y.write(5, 1)[0] = changed[5] = 77;
    EXPECT_EQ(check_on(0, y, changed), 4);

    EXPECT_EQ(check_on(1, make(values).first, values), 4 * values.size());
    EXPECT_EQ(make(values).second, 0);
}

TEST_F(EarlyUpload, StopsWhenNoLaunchFollows) {
    for (int round = 0; round < 40; ++round) make(ramp(16 * kibi));
    EXPECT_EQ(make(ramp(16 * kibi)).second, 0);
}

TEST_F(EarlyUpload, ThatFailsLosesNothing) {
    const Words values = ramp(16 * kibi);
    refuses_uploads = true;
    const auto y = make(values).first;
    refuses_uploads = false;
    EXPECT_EQ(check_on(0, y, values), 4 * values.size());
}

}  // namespace
}  // namespace yoke::test::reuse_test
