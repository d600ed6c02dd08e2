#include <algorithm>
#include <atomic>
#include <future>
#include <random>
#include <thread>

#include "support/rig.hpp"

namespace yoke::test::pool_test {
namespace {

using testing::ElementsAre;
using Word = std::uint32_t;
using Words = std::vector<Word>;

constexpr std::size_t n = 256;
const Range all = Range(n).group(32);

/// The one device that had all of a task's items.
std::size_t device_of(const Event& task) {
    const auto items = each(task.report(), &DeviceReport::items);
    EXPECT_EQ(std::ranges::count(items, 0), items.size() - 1);
    return static_cast<std::size_t>(std::ranges::max_element(items) - items.begin());
}

std::vector<std::size_t> devices_of(const std::vector<Event>& tasks) {
    std::vector<std::size_t> devices(tasks.size());
    std::ranges::transform(tasks, devices.begin(), device_of);
    return devices;
}

/// Keeps a device's kernels from starting until it is opened, and never its submitter.
class Gate {
public:
    explicit Gate(Spy& spy) {
        spy.disguise = [](DeviceInfo&, detail::DriverTraits& driver) { driver.synchronous = true; };
        spy.before_submit = [this](const detail::Command& command) {
            if (!std::holds_alternative<detail::Run>(command)) return;
            opened_.wait();
            ++passed;
        };
    }
    void open() { opener_.set_value(); }

    std::atomic<int> passed = 0;

private:
    std::promise<void> opener_;
    std::shared_future<void> opened_ = opener_.get_future();
};

/// Three like devices, each with memory of its own.
class Pools : public testing::Test {
protected:
    void start() {
        runtime.emplace(
            Devices{spied(cpu(), spies[0]), spied(cpu(), spies[1]), spied(cpu(), spies[2])},
            Options{.shares = std::vector<double>(), .zero_copy = false});
        program = common_kernels(*runtime);
        axpy = program.kernel("axpy");
        ones = runtime->array(Words(n, 1));
    }
    [[nodiscard]] Runtime& rt() { return runtime.value(); }
    [[nodiscard]] Array<Word> zeros() { return rt().array<Word>(n); }
    [[nodiscard]] Batch independent(std::size_t count) {
        Batch batch;
        while (batch.size() < count)
            batch.add(axpy, all, 1, rt().array(Words(n, 1)), arrays.emplace_back(zeros()));
        return batch;
    }

    std::array<std::shared_ptr<Spy>, 3> spies{std::make_shared<Spy>(), std::make_shared<Spy>(),
                                              std::make_shared<Spy>()};
    std::optional<Runtime> runtime;
    Program program;
    Kernel axpy;
    Array<Word> ones;
    std::vector<Array<Word>> arrays;
};

TEST(Pool, RandomTasksKeepProgramOrderWithAllOtherWork) {
    for (unsigned seed = 0; seed < 9; ++seed) {
        SCOPED_TRACE(seed);
        const Runtime runtime(some_devices(1 + seed % 3),
                              {.shares = std::vector<double>(),
                               .zero_copy = seed == 4,
                               .queues = std::array{1, 2, 16}[seed / 3]});
        const Kernel axpy = common_kernels(runtime).kernel("axpy");
        const std::array pools{Pool(runtime, {.fetch = seed % 2 == 0}),
                               Pool(runtime, {.in_turn = true, .depth = 1})};
        std::mt19937 random(seed);
        std::vector<Words> model;
        std::vector<Array<Word>> arrays;
        arrays.reserve(8);
        for (Word i = 0; i < 8; ++i)
            arrays.push_back(runtime.array(model.emplace_back(iota<Word>(n, i))));
        const auto any_task = [&](const auto& add) {
            const std::size_t a = random() % 8;
            const std::size_t b = random() % 8;
            const auto factor = static_cast<Word>(random());
            add(factor, arrays[a], arrays[b]);
            for (std::size_t i = 0; i < n; ++i) model[b][i] += factor * model[a][i];
        };
        for (int step = 0; step < 150; ++step) {
            const Pool& pool = pools[random() % 4 == 0 ? 1 : 0];
            Batch batch;
            switch (const auto choice = random() % 8) {
                case 0:
                    any_task([&](const auto&... arguments) { axpy(all, arguments...); });
                    break;
                case 1:
                    ASSERT_EQ(arrays[step % 8].to_vector(), model[step % 8]);
                    break;
                case 2:
                    pool.barrier();
                    break;
                default:
                    for (auto count = random() % 5; count > 0; --count)
                        any_task(
                            [&](const auto&... arguments) { batch.add(axpy, all, arguments...); });
                    pool.submit(batch, static_cast<Placement>(choice % 3));
            }
        }
        for (std::size_t i = 0; i < 8; ++i) ASSERT_EQ(arrays[i].to_vector(), model[i]);
        runtime.wait();
    }
}

TEST_F(Pools, DevicesTakeTurnsAndOneAddedAgainHasTwo) {
    start();
    const Pool pool(rt(), rt().devices().first(2), {.in_turn = true});
    EXPECT_THAT(devices_of(pool.submit(independent(4))), ElementsAre(0, 1, 0, 1));
    pool.add_devices({rt().devices()[2], rt().devices()[0]});
    EXPECT_THAT(devices_of(pool.submit(independent(5))), ElementsAre(0, 1, 2, 0, 0));
}

TEST_F(Pools, ABusyDeviceIsPassedOverAndADeviceAddedLaterTakesWhatWaits) {
    Gate gate(*spies[0]);
    start();
    const Pool pool(rt(), rt().devices()[0], {.depth = 1});
    const std::vector<Event> tasks = pool.submit(independent(6));
    EXPECT_FALSE(tasks[1].done());
    pool.add_devices(rt().devices()[2]);
    EXPECT_THAT(devices_of({tasks.begin() + 1, tasks.end()}), testing::Each(2));
    gate.open();
    EXPECT_GE(pool.wait(), 0);
    EXPECT_EQ(device_of(tasks[0]), 0);
    for (const auto& array : arrays) EXPECT_EQ(array.to_vector(), Words(n, 1));
}

TEST_F(Pools, ATaskThatIsBoundToABusyDeviceBlocksNoOther) {
    Gate gate(*spies[0]);
    start();
    const Pool pool(rt());
    for (int i = 0; i < 20; ++i) pool.run(axpy.on("0"), all, 1, ones, zeros());
    EXPECT_NE(device_of(pool.run(axpy.on("1,2"), all, 1, ones, zeros())), 0);
    gate.open();
}

TEST_F(Pools, WaitingTasksKeepNeitherTasksNorLaunchesFromAnIdleDevice) {
    Gate first(*spies[0]);
    Gate second(*spies[1]);
    start();
    const Pool pool(rt());
    for (int i = 0; i < 30; ++i) pool.run(axpy.on("0,1"), all, 1, ones, zeros());
    axpy.on("2")(all, 1, ones, zeros()).wait();
    EXPECT_EQ(device_of(pool.run(axpy.on("2"), all, 1, ones, zeros())), 2);
    first.open();
    second.open();
}

TEST_F(Pools, TheEndOfAPoolWaitsForCallbacks) {
    start();
    std::atomic<int> called = 0;
    {
        const Pool pool(rt());
        for (const Event& task : pool.submit(independent(20)))
            task.on_done([&](const std::exception_ptr&) { ++called; });
    }
    EXPECT_EQ(called, 20);
}

TEST_F(Pools, ABarrierHoldsLaterTasksOnEveryDevice) {
    Gate gate(*spies[0]);
    std::atomic<int> seen = -1;
    spies[1]->before_submit = [&](const detail::Command&) { seen = gate.passed.load(); };
    start();
    const Pool pool(rt());
    const auto tasks = pool.submit(Batch()
                                       .add(axpy.on("0"), all, 1, zeros(), zeros())
                                       .barrier()
                                       .add(axpy.on("1"), all, 1, ones, zeros()));
    EXPECT_FALSE(tasks[1].done());
    EXPECT_EQ(seen, -1);
    gate.open();
    pool.wait();
    EXPECT_EQ(seen, 1);
}

TEST_F(Pools, GroupsKeepToOneDeviceAndInOrderToOneAtATime) {
    start();
    const Pool pool(rt(), {.in_turn = true});
    const Batch batch = Batch()
                            .add_group(independent(3), Placement::one_device)
                            .add_group(independent(2), Placement::anywhere);
    EXPECT_THAT(devices_of(pool.submit(batch)), ElementsAre(0, 0, 0, 1, 2));

    const Kernel churn = program.kernel("churn").on("1");
    const auto tasks =
        pool.submit(Batch().add(churn, all, zeros(), 100'000).add(axpy, all, 1, ones, zeros()),
                    Placement::in_order);
    EXPECT_EQ(device_of(tasks[1]), 1);
    EXPECT_TRUE(tasks[0].done());
}

TEST_F(Pools, ATaskForEveryDeviceLoadsItsTablesThere) {
    start();
    const Pool pool(rt());
    const auto sum = zeros();
    const Report report =
        pool.submit(Batch().add(axpy, all, 2, ones, sum), Placement::every_device).at(0).report();
    EXPECT_THAT(each(report, &DeviceReport::items), testing::Each(n));
    EXPECT_EQ(sum.to_vector(), Words(n, 6));
    for (int i = 0; i < 9; ++i)
        EXPECT_EQ(total(pool.run(axpy, all, 1, ones, zeros()).report(), &DeviceReport::uploaded),
                  0);
}

TEST_F(Pools, AFirstTaskGoesWhereLaunchesOfItsKernelWereFastest) {
    for (std::size_t d = 0; d < spies.size(); ++d) {
        spies[d]->seconds = d == 2 ? 1e-3 : 1e-1;
        spies[d]->disguise = [d](DeviceInfo&, detail::DriverTraits& driver) {
            driver.traits.peak = d == 0 ? 100 : 1;
        };
    }
    start();
    const auto first_task = [&] {
        const auto y = zeros();
        return device_of(Pool(rt()).run(axpy, all, 1, y, y));
    };
    EXPECT_EQ(first_task(), 0);
    for (const Device& device : rt().devices()) {
        const auto y = zeros();
        for (int i = 0; i < 2; ++i) axpy.on(device)(all, 1, y, y).wait();
    }
    EXPECT_EQ(first_task(), 2);
}

TEST_F(Pools, ATaskGoesWhereItsDataLies) {
    start();
    const Pool pool(rt());
    for (const std::size_t device : {2, 0, 1}) {
        const auto y = zeros();
        axpy.on(rt().devices()[device])(all, 1, y, y).wait();
        EXPECT_EQ(device_of(pool.run(axpy, all, 1, y, y)), device);
        pool.wait();
    }
}

TEST_F(Pools, ABatchIsSubmittedAgainOnItsArraysAsTheyAreThen) {
    start();
    const Pool pool(rt(), {.fetch = true});
    const auto y = zeros();
    const Batch batch =
        Batch().add(axpy, all, 1, ones, split(y, 1)).add(axpy, Range(0), 1, ones, y);
    pool.submit(batch);
    EXPECT_EQ(total(pool.submit(batch)[0].report(), &DeviceReport::downloaded), n * sizeof(Word));
    y.resize(n + 1);
    pool.submit(batch);
    EXPECT_EQ(y.read()[n - 1], 3);
    y.resize(n / 2);
    EXPECT_THAT([&] { pool.submit(batch); }, refuses("'y'", "128"));
}

TEST_F(Pools, EachTaskHasItsOwnFailureAndCallback) {
    for (const auto& spy : spies) {
        spy->seconds = 1e-6;
        spy->fails_late = [](const detail::Command& command) {
            const auto* run = std::get_if<detail::Run>(&command);
            return run != nullptr && std::get<detail::Bytes>(run->arguments[0])[0] == std::byte{13};
        };
    }
    start();
    const Pool pool(rt());
    std::vector<int> failed;
    int called = 0;
    for (int i = 0; i < 30; ++i) {
        pool.run(axpy, all, i, ones, arrays.emplace_back(zeros()))
            .on_done([&, i](const std::exception_ptr& error) {
                ++called;
                if (error) failed.push_back(i);
            });
    }
    EXPECT_THAT([&] { pool.wait(); }, refuses<DeviceError>("kernel 'axpy'"));
    EXPECT_EQ(called, 30);
    EXPECT_THAT(failed, ElementsAre(13));
    for (Word i = 14; i < 30; ++i) EXPECT_EQ(arrays[i].to_vector(), Words(n, i));
    EXPECT_THROW((void)arrays[13].read(), DeviceError);
    pool.wait();
}

TEST_F(Pools, ACallbackMayQueueMoreAndMoreThanTheBacklogMayBeQueued) {
    start();
    const Pool pool(rt());
    const auto y = zeros();
    pool.run(axpy, all, 1, ones, y).on_done([&](const std::exception_ptr&) {
        for (int i = 0; i < 2500; ++i) pool.run(axpy, all, 1, ones, y);
    });
    pool.wait();
    EXPECT_EQ(rt().pending(), 0);
    EXPECT_EQ(y.to_vector(), Words(n, 2501));
}

TEST_F(Pools, MistakesAreRefusedWithNothingRun) {
    start();
    const Pool pool(rt(), rt().devices()[0]);
    const auto y = zeros();
    Batch good = Batch().add(axpy, all, 1, ones, y);
    Words plain(n);
    EXPECT_THAT([&] { good.add(axpy, all, 1, ones, plain); }, refuses("wrap"));
    EXPECT_THAT([&] { good.add(axpy, all, 1, ones); }, refuses("none for 'y'"));
    EXPECT_THAT([&] { good.add_group(Batch(good).barrier(), Placement::in_order); },
                refuses("barriers"));
    EXPECT_EQ(good.size(), 1);
    EXPECT_THAT([&] { pool.submit(Batch(good).add(axpy.on("1"), all, 1, ones, y)); },
                refuses("no device of the pool", "'axpy'"));
    const Runtime other = separate({1});
    EXPECT_THAT([&] { Pool(other).submit(good); }, refuses("another runtime"));
    EXPECT_THAT([&] { pool.add_devices(other.devices()); },
                refuses("not a device of the pool's runtime"));
    EXPECT_THAT([&] { Pool(rt(), Devices()); }, refuses("at least one"));
    EXPECT_THAT([&] { Pool(rt(), {.depth = 0}); }, refuses("depth is 0"));
    const auto viewed = zeros();
    const auto view = viewed.read();
    EXPECT_THAT([&] { pool.submit(Batch(good).add(axpy, all, 1, ones, viewed)); },
                refuses("live view"));
    EXPECT_EQ(total(rt().report(), &DeviceReport::items), 0);
}

}  // namespace
}  // namespace yoke::test::pool_test
