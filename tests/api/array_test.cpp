#include <algorithm>
#include <future>
#include <latch>

#include "support/rig.hpp"

namespace yoke::test::array_test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Gt;
using Words = std::vector<std::uint32_t>;

std::uint64_t uploaded(const Runtime& rt) {
    return total(rt.report(), &DeviceReport::uploaded);
}

std::uint64_t downloaded(const Runtime& rt) {
    return total(rt.report(), &DeviceReport::downloaded);
}

std::shared_ptr<Spy> discrete() {
    auto spy = std::make_shared<Spy>();
    spy->disguise = [](DeviceInfo&, detail::DriverTraits& driver) {
        driver.wants_pinning = true;
        driver.in_place_alignment = 0;
    };
    return spy;
}

TEST(Array, StartsAsAlignedZerosThatCostNoUpload) {
    const Runtime rt = separate({1, 1});
    const auto x = rt.array<std::uint32_t>(5000);
    const auto y = rt.array<std::uint32_t>(5000);
    x.fill(0x01020304);
    common_kernels(rt).kernel("axpy")(Range(5000), 1, split(x), split(y));
    EXPECT_THAT(y.to_vector(), Each(0x01020304));
    EXPECT_EQ(uploaded(rt), 0U);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(y.read().data()) % 4096, 0U);
}

TEST(Array, LargeOnesStartAtDifferentPlacesInTheirHugePages) {
    constexpr std::size_t mebibyte = 1 << 20;
    const Runtime rt = separate({1});
    const auto x = rt.array<std::uint8_t>(4 * mebibyte);
    const auto y = rt.array<std::uint8_t>(4 * mebibyte);
    const auto place = [](const auto& array) {
        return reinterpret_cast<std::uintptr_t>(array.read().data()) % mebibyte;
    };
    EXPECT_NE(place(x), place(y));
}

TEST(Array, FillsWithAStructOfAnySize) {
    using Triple = std::array<std::uint32_t, 3>;
    const Runtime rt = separate({1});
    const auto a = rt.array<Triple>(5);
    a.fill({1, 2, 3}, 1, 3);
    a.fill({4, 4, 4}, 2, 1);
    EXPECT_EQ(a.to_vector(), (std::vector<Triple>{{}, {1, 2, 3}, {4, 4, 4}, {1, 2, 3}, {}}));
}

TEST(Array, OnlyWhatChangedOrIsAskedForMoves) {
    const Runtime rt = separate({1, 1});
    const Kernel axpy = common_kernels(rt).kernel("axpy");
    const auto x = rt.array(Words(4096, 1));
    const auto y = rt.array(Words(4096, 0));
    for (int i = 0; i < 5; ++i) axpy(Range(4096), 1, split(x), split(y));
    EXPECT_EQ(uploaded(rt), 2 * 4 * 4096U);
    EXPECT_EQ(downloaded(rt), 0U);

    x.write(100, 2)[1] = 10;
    axpy(Range(4096), 1, split(x), split(y));
    EXPECT_THAT(y.read(100, 3), ElementsAre(6, 15, 6));
    std::ranges::fill(y.overwrite(), 0);
    EXPECT_EQ(uploaded(rt), 2 * 4 * 4096U + 8);
    EXPECT_EQ(downloaded(rt), 12U);
}

TEST(Array, EvenlySpacedChangesArriveWhereverTheyFallInTheirRows) {
    for (const Device& device : Devices::all()) {
        const Runtime rt(spied(device), {.shares = {{1}}, .zero_copy = false});
        const Kernel shift = common_kernels(rt).kernel("shift");
        const auto x = rt.array(Words(100, 0));
        Words expected(100, 1);
        for (std::uint32_t first = 0; first <= 36; ++first) {
            for (std::size_t at = first; at + 4 <= 100; at += 30) {
                std::ranges::fill(x.overwrite(at, 4), first);
                std::fill_n(expected.data() + at, 4, first + 1);
            }
            Words y(100);
            shift(Range(100), whole(x), whole(y));
            ASSERT_EQ(y, expected) << first;
        }
    }
}

TEST(Array, ALaunchThatConflictsWithALiveViewThrows) {
    const Runtime rt = separate({1, 1});
    const Kernel axpy = common_kernels(rt).kernel("axpy");
    const auto x = rt.array(Words(256, 1));
    const auto y = rt.array<std::uint32_t>(512);
    const auto launch = [&] { axpy(Range(256), 1, split(x), split(y, 1)); };
    {
        const auto reading_input = x.read();
        const auto writing_elsewhere = y.write(256);
        launch();
        const auto reading_output = y.read(0, 1);
        EXPECT_THAT(launch, refuses("'axpy'", "'y'", "live view"));
        EXPECT_THAT([&] { y.fill(1); }, refuses("live view"));
        EXPECT_THAT([&] { y.resize(1); }, refuses("view"));
        EXPECT_THAT([&] { y.release(); }, refuses("view"));
    }
    {
        const auto writing_input = x.write();
        EXPECT_THAT(launch, refuses("'x'", "live view"));
    }
    launch();
    EXPECT_EQ(y.read()[0], 2U);
}

TEST(Array, BadPositionsAndHandlesAreRefused) {
    const Runtime rt = separate({1});
    const auto a = rt.array<float>(10);
    EXPECT_THAT([&] { (void)a.read(8, 3); }, refuses("3 elements from index 8", "10"));
    EXPECT_THAT([&] { (void)a.read(-1); }, refuses("negative"));
    EXPECT_THAT([&] { (void)a.read().at(10); }, refuses("index 10"));
    EXPECT_THAT([&] { a.copy_from(a, 0, 2, 5); }, refuses("overlap"));
    EXPECT_THAT([&] { a.copy_from(rt.array<int>(10)); }, refuses("int", "float"));
    EXPECT_THAT([&] { a.copy_from(rt.array<float>(9)); }, refuses("9", "10"));
    EXPECT_THAT([&] { (void)rt.array<double>(std::uint64_t{1} << 61); }, refuses("limit"));
    EXPECT_THAT([] { (void)Array<int>().size(); }, refuses("handle to nothing"));
    a.release();
    EXPECT_THAT([&] { (void)a.read(); }, refuses("released"));
}

TEST(Array, ResizeKeepsResultsThatAreStillOnDevices) {
    const Runtime rt = separate({1, 1});
    const Kernel shift = common_kernels(rt).kernel("shift");
    const auto a = rt.array(iota<std::uint32_t>(128));
    const Kernel bound = shift.bind(split(a), split(a));
    bound(Range(128));
    a.resize(192);
    bound(Range(192));
    Words expected = iota<std::uint32_t>(128, 2);
    expected.resize(192, 1);
    EXPECT_EQ(a.to_vector(), expected);
}

TEST(Wrap, WritesBackWhenItsLastHandleEnds) {
    const Runtime rt = separate({1, 1});
    Words values(1000, 1);
    {
        const auto a = rt.wrap(values);
        EXPECT_EQ(a.read().data(), values.data());
        common_kernels(rt).kernel("axpy")(Range(1000), 2, split(a), split(a));
    }
    EXPECT_THAT(values, Each(3));
}

TEST(Wrap, RefusesOverlapResizeAndWritesToConstMemory) {
    const Runtime rt = separate({1});
    const Kernel axpy = common_kernels(rt).kernel("axpy");
    Words values(100, 1);
    const std::span all(values);
    const auto a = rt.wrap(all.first(50));
    const auto b = rt.wrap(std::span<const std::uint32_t>(all.subspan(50, 40)));
    EXPECT_THAT([&] { (void)rt.wrap(all.subspan(49, 1)); }, refuses("already wrapped"));
    EXPECT_THAT([&] { a.resize(10); }, refuses("cannot be resized"));
    EXPECT_THAT([&] { (void)b.write(); }, refuses("read-only"));
    EXPECT_THAT([&] { axpy(Range(8), 1, a, b); }, refuses("'y'", "const"));
    EXPECT_THAT([&] { axpy(Range(8), 1, all.subspan(80), a); }, refuses("only a part"));
    a.release();
    EXPECT_EQ(rt.wrap(all.first(10)).size(), 10U);
}

TEST(Wrap, ASpanInsideItSeesItsCurrentContents) {
    const Runtime rt = separate({1, 1});
    const Kernel shift = common_kernels(rt).kernel("shift");
    Words values(256, 1);
    const auto a = rt.wrap(values);
    shift(Range(256), split(a), split(a));
    const auto half = std::span(values).subspan(128);
    shift(Range(128), split(half), split(half));
    EXPECT_EQ(values[128], 3U);
    EXPECT_THAT(a.read(127, 2), ElementsAre(2, 3));
}

TEST(Wrap, ASpanInsideItMayHaveAnyTypeButMustBeAligned) {
    const Runtime rt = separate({1, 1});
    const Program program = rt.compile(R"(
        typedef struct { float x, y, z; } Point;
        kernel void wide(global float* a) { *(global float8*)a *= 2; }
        kernel void points(global Point* p) { p[get_global_id(0)].x = 1; })");
    std::vector<float> values(3000);
    const auto a = rt.wrap(values);
    const std::span points(reinterpret_cast<std::array<float, 3>*>(values.data()), 1000);
    EXPECT_THAT([&] { program.kernel("wide")(Range(1), std::span(values).subspan(1)); },
                refuses("inside a wrap"));
    // The second device's buffer starts inside a point.
    program.kernel("points")(Range(1000), split(points));
    const auto seen = a.read();
    for (std::size_t i = 0; i < seen.size(); ++i) ASSERT_EQ(seen[i], i % 3 == 0 ? 1 : 0) << i;
}

TEST(Wrap, IsPinnedOnceItTravelsAgainAndNeverPastItsEnd) {
    const auto spy = discrete();
    const Runtime rt(spied(cpu(), spy), {.shares = {{1}}, .pin_limit = 3 << 20});
    const Kernel shift = common_kernels(rt).kernel("shift");
    Words first(1 << 19);
    Words second(1 << 19);
    const auto round_trip = [&](const Array<std::uint32_t>& a) {
        shift(Range(a.size()), split(a), split(a));
        ++a.write()[0];
    };
    const auto a = rt.wrap(first);
    const auto b = rt.wrap(second);
    round_trip(a);
    const std::uint64_t staging = spy->pinned_bytes;
    for (int i = 0; i < 2; ++i) round_trip(a);
    for (int i = 0; i < 3; ++i) round_trip(b);
    EXPECT_EQ(spy->pinned_bytes, staging + (2 << 20)) << "the limit has room for one";
    a.release();
    EXPECT_EQ(spy->pinned_bytes, staging);
    b.release();
    EXPECT_EQ(first, second);
    EXPECT_THAT(std::span(first).first(2), ElementsAre(6, 3));
}

TEST(PlainVector, IsNeverAssumedUnchangedNorPinned) {
    const auto spy = discrete();
    const Runtime rt(spied(cpu(), spy), {.shares = {{1}}});
    const Kernel shift = common_kernels(rt).kernel("shift");
    Words from(3 << 20);
    Words to(from.size());
    std::uint64_t staging = 0;
    for (std::uint32_t round = 0; round < 3; ++round) {
        std::ranges::fill(from, round);
        const Report report = shift(Range(from.size()), split(from), overwrite(split(to))).report();
        ASSERT_EQ(std::ranges::count(to, round + 1), to.size());
        EXPECT_EQ(report.devices[0].uploaded, 4 * from.size());
        if (round == 0) staging = spy->pinned_bytes;
    }
    EXPECT_EQ(spy->pinned_bytes, staging);
}

TEST(LargeLaunch, IsChunkedSoThatTransfersOverlap) {
    const Runtime rt(spied(cpu(), discrete()), {.shares = {{1}}});
    const std::size_t n = 8 << 20;
    const auto x = rt.array(Words(n, 4));
    const auto y = rt.array<std::uint32_t>(n);
    const Kernel shift = common_kernels(rt).kernel("shift");
    const Event streamed = shift(Range(n), split(x), overwrite(split(y)));
    EXPECT_EQ(std::ranges::count(y.read(), 5), n);
    EXPECT_THAT(streamed.report().devices[0].pieces, Gt(2));
}

TEST(ZeroCopy, IsTheDefaultAndCanBeTurnedOffForOneArray) {
    const Runtime rt(cpu(), {.shares = {{1}}, .zero_copy = true});
    const Kernel shift = common_kernels(rt).kernel("shift");
    Words values(1001, 1);
    const auto a = rt.wrap(std::span(values).subspan(1));
    EXPECT_TRUE(shift(Range(1000), a, a).report().devices[0].in_place);
    EXPECT_EQ(uploaded(rt), 0U);
    a.set_zero_copy(false);
    EXPECT_FALSE(shift(Range(1000), a, a).report().devices[0].in_place);
    EXPECT_THAT(a.to_vector(), Each(3));
}

TEST(ZeroCopy, GivesWayToACopyIfTheKernelsTypesNeedMoreAlignment) {
    const Runtime rt(cpu(), {.shares = {{1}}, .zero_copy = true});
    const Kernel wide = rt.compile(R"(kernel void wide(global float* a) {
        ((global float16*)a)[get_global_id(0)] *= 2; })")
                            .kernel("wide");
    alignas(64) std::array<float, 4 + 16 * 8> storage{};
    storage.fill(1);
    const auto values = std::span(storage).subspan(4);
    EXPECT_FALSE(wide(Range(8), values).report().devices[0].in_place);
    EXPECT_EQ(std::ranges::count(values, 2.0F), 16 * 8);
}

TEST(Handles, EndInAnyOrder) {
    Array<std::uint32_t> y;
    Event done;
    {
        const Runtime rt = separate({1, 1});
        y = rt.array<std::uint32_t>(4096);
        done = common_kernels(rt).kernel("axpy")(Range(4096), 2, split(rt.array(Words(4096, 21))),
                                                 split(y));
    }
    const auto view = std::exchange(y, {}).read();
    EXPECT_EQ(total(std::exchange(done, {}).report(), &DeviceReport::items), 4096U);
    EXPECT_EQ(view[4095], 42U);
}

TEST(Handles, ServeSeveralThreads) {
    const Runtime rt = balanced(2);
    const Kernel axpy = common_kernels(rt).kernel("axpy");
    const auto ones = rt.array(Words(8192, 1));
    const auto shared = rt.array<std::uint32_t>(8192);
    std::vector<std::future<Words>> threads;
    threads.reserve(4);
    for (std::uint32_t t = 0; t < 4; ++t) {
        threads.push_back(std::async(std::launch::async, [&, t] {
            const auto own = rt.array<std::uint32_t>(8192);
            for (int i = 0; i < 25; ++i) {
                axpy(Range(8192), t, split(ones), split(own));
                axpy(Range(8192), 1, split(ones), split(shared));
            }
            return own.to_vector();
        }));
    }
    for (std::uint32_t t = 0; t < 4; ++t) EXPECT_EQ(threads[t].get(), Words(8192, 25 * t));
    EXPECT_EQ(shared.to_vector(), Words(8192, 100));
}

TEST(Launch, ReturnsAtOnceAndAReadWaitsOnlyForWhatItNeeds) {
    std::latch gate(1);
    const auto spy = std::make_shared<Spy>();
    spy->disguise = [](DeviceInfo&, detail::DriverTraits& driver) { driver.synchronous = true; };
    spy->before_submit = [&](const detail::Command&) { gate.wait(); };
    const Runtime rt({spied(cpu(), spy), spied(cpu())}, {.shares = {{1, 1}}, .zero_copy = false});
    const Kernel shift = common_kernels(rt).kernel("shift");
    const auto a = rt.array<std::uint32_t>(4096);

    const Event held_up = shift(Range(4096), split(a), split(a));
    EXPECT_EQ(a.read(4095)[0], 1U);
    EXPECT_FALSE(held_up.done());
    gate.count_down();
    EXPECT_EQ(a.read()[0], 1U);
    held_up.wait();
    EXPECT_TRUE(held_up.done());
}

TEST(Resize, OneThatTheHostHasNoRoomForKeepsTheElements) {
    const Runtime rt = separate({1, 1});
    const auto y = rt.array(iota<std::uint32_t>(1000));
    common_kernels(rt).kernel("shift")(Range(1000), split(y), split(y));
    EXPECT_THAT([&] { y.resize(std::uint64_t{1} << 46); }, refuses<Error>("cannot allocate"));
    EXPECT_EQ(y.to_vector(), iota<std::uint32_t>(1000, 1));
    rt.wait();
}

}  // namespace
}  // namespace yoke::test::array_test
