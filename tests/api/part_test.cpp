// Handles to part of an array, and to an array as another type.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <random>
#include <span>

#include "support/rig.hpp"

namespace yoke::test::part_test {
namespace {

using testing::Each;
using testing::ElementsAre;
using Word = std::uint32_t;
using Words = std::vector<Word>;

constexpr std::size_t n = 4096;

class Parts : public testing::Test {
protected:
    Runtime rt = separate({1, 1});
    Program program = common_kernels(rt);
    Kernel shift = program.kernel("shift");
    Words expected = iota<Word>(4 * n);
    Array<Word> planes = rt.array(expected);
};

TEST_F(Parts, APartCountsFromItsOwnStartAndKeepsTheArrayAlive) {
    const Array<Word> inner = planes.part(100, 50).part(10);
    planes = {};
    EXPECT_EQ(inner.size(), 40);
    EXPECT_EQ(inner.to_vector(), iota<Word>(40, 110));
    EXPECT_THAT(inner.read(38), ElementsAre(148, 149));
    EXPECT_TRUE(inner.part(40).empty());
}

TEST_F(Parts, OnlyThePlanesOfADividedLaunchMove) {
    const Report report = shift(Range(n), planes.part(n, n), planes.part(3 * n)).report();
    EXPECT_THAT(each(report, &DeviceReport::items), Each(n / 2));
    EXPECT_LE(total(report, &DeviceReport::uploaded), 2 * n * sizeof(Word));
    for (std::size_t i = 0; i < n; ++i) expected[3 * n + i] = expected[n + i] + 1;
    EXPECT_EQ(planes.to_vector(), expected);
}

TEST_F(Parts, PartsThatOverlapInALaunchKeepItWhole) {
    const Report report = shift(Range(n), planes.part(n / 2, n), planes.part(0, n)).report();
    EXPECT_THAT(each(report, &DeviceReport::items), testing::UnorderedElementsAre(0, n));
}

TEST_F(Parts, AViewStopsOnlyTheWorkOnItsOwnElements) {
    const View<Word> view = planes.part(n, n).write();
    const Array<Word> before = planes.part(0, n);
    const Array<Word> across = planes.part(1, n);
    shift(Range(n), before, before);
    planes.part(2 * n).fill(7);
    EXPECT_EQ(before.to_vector(), iota<Word>(n, 1));
    EXPECT_THAT(planes.read(2 * n), Each(7));
    EXPECT_THAT([&] { shift(Range(n), across, across); }, refuses("view"));
    EXPECT_THAT([&] { across.fill(0); }, refuses("view"));
}

TEST_F(Parts, AKernelMayNotLeaveItsPart) {
    const Array<Word> first = planes.part(0, n);
    EXPECT_THAT([&] { shift(Range(n + 1), planes.part(n), first); }, refuses("has only 4096"));
    EXPECT_THAT([&] { shift(Range(n + 1), planes.part(n), split(first, 1)); },
                refuses("too short"));
}

TEST_F(Parts, AReductionIntoAPartLeavesTheRest) {
    const Array<Word> bins = planes.part(n, 8);
    const Kernel histogram = program.kernel("histogram");
    histogram(Range(n), planes.part(0, n), bins, 8);
    histogram(Range(n), planes.part(0, n), reduce(bins, Reduction::sum), 8);
    for (std::size_t i = 0; i < 8; ++i) expected[n + i] += 2 * n / 8;
    EXPECT_EQ(planes.to_vector(), expected);
}

TEST_F(Parts, FloatsGoToAKernelAsTheirBits) {
    const Array<float> floats = rt.array(std::vector<float>(n, 1));
    const Array<Word> bits = floats.as<Word>();
    EXPECT_THAT([&] { shift(Range(n), floats.part(0), bits); }, refuses("float"));
    EXPECT_THAT([&] { bits.copy_from(floats); }, refuses("float cannot be copied"));
    shift(Range(n), bits, bits);
    EXPECT_THAT(floats.to_vector(), Each(std::bit_cast<float>(0x3f800001)));
    EXPECT_EQ(floats.as(ElementType::of<double>()).size(), n / 2);
}

TEST_F(Parts, BadPositionsAndSizesAreRefused) {
    EXPECT_THAT([&] { (void)planes.part(0, 10).part(4, 7); },
                refuses("7 elements from index 4 do not fit an array of 10"));
    EXPECT_THAT([&] { (void)planes.part(4 * n + 1); }, refuses("do not fit"));
    EXPECT_THAT([&] { (void)planes.part(0, 10).read(10, 1); }, refuses("do not fit"));
    EXPECT_THAT([&] { (void)planes.part(0, 3).as<double>(); },
                refuses("3 uint cannot be taken as double", "12 bytes"));
    EXPECT_THAT([&] { (void)planes.part(1, 2).as<double>(); }, refuses("starts at byte 4"));
    EXPECT_THAT([&] { (void)planes.as(ElementType{}); }, refuses("size of 0"));
    EXPECT_THAT([] { (void)Array<Word>().part(0); }, refuses("handle to nothing"));
    EXPECT_THAT([&] { planes.part(0, 8).copy_from(planes.part(4, 8)); }, refuses("overlap"));

    alignas(4) std::array<std::byte, 9> bytes{};
    EXPECT_THAT([&] { (void)rt.wrap(std::span(bytes).subspan(1)).as<Word>(); },
                refuses("not aligned to 4 bytes"));
}

TEST_F(Parts, AKernelRefusesAPartThatItCannotBePointedAt) {
    const Program wide = rt.compile(R"(
        kernel void quads(global uint4* a) { a[get_global_id(0)] += 1; })");
    EXPECT_THAT([&] { wide.kernel("quads")(Range(2), planes.part(1, 8)); },
                refuses("'a'", "at byte 4", "multiple of 16"));
}

TEST_F(Parts, APartKeepsItsPositionsThroughAResize) {
    const Array<Word> second = planes.part(n, n);
    EXPECT_THAT([&] { second.resize(1); }, refuses("part() or as() cannot be resized"));
    planes.resize(n + 1);
    EXPECT_THAT([&] { (void)second.read(); }, refuses("since been resized"));
    EXPECT_THAT([&] { shift(Range(1), second, second); }, refuses("'from'", "do not fit"));
    planes.resize(2 * n);
    EXPECT_THAT(second.read(0, 2), ElementsAre(n, 0));
}

TEST_F(Parts, OnlyAHandleToAllOfAnArrayReleasesIt) {
    const Array<Word> second = planes.part(n, n);
    EXPECT_THAT([&] { second.release(); }, refuses("cannot be released alone"));
    planes.as<float>().release();
    EXPECT_THAT([&] { (void)planes.size(); }, refuses("released"));
    EXPECT_THAT([&] { shift(Range(n), second, second); }, refuses("released"));
}

TEST_F(Parts, AWrapIsWrittenBackWhenItsLastPartEnds) {
    Words values(2 * n, 5);
    {
        const Array<Word> second = rt.wrap(values).part(n);
        shift(Range(n), second, second);
    }
    EXPECT_THAT(std::span(values).first(n), Each(5));
    EXPECT_THAT(std::span(values).last(n), Each(6));
    EXPECT_THAT([&] { rt.wrap(std::as_const(values)).part(n).as<float>().fill(0); },
                refuses("read-only"));
}

TEST_F(Parts, ALambdaTakesPartsUnlessItsItemsWouldRace) {
    const auto add = [](auto& to, const auto& from) { to += from; };
    const Array<Word> first = planes.part(0, n);
    for_each(rt, first, planes.part(n, n), add);
    for (std::size_t i = 0; i < n; ++i) expected[i] += expected[n + i];
    EXPECT_EQ(planes.to_vector(), expected);
    EXPECT_THAT([&] { for_each(rt, first, planes.part(1, n), add); }, refuses("other items"));
    const auto convert = [](auto& to, const auto& from) { to = cast<Word>(from); };
    EXPECT_THAT([&] { for_each(rt, first, first.as<float>(), convert); }, refuses("another type"));
}

TEST_F(Parts, APoolRunsATaskOnEachPlane) {
    Pool pool(rt);
    for (std::size_t plane = 0; plane < 4; ++plane) {
        const Array<Word> own = planes.part(plane * n, n);
        pool.run(shift, Range(n), own, own);
    }
    EXPECT_EQ(planes.to_vector(), iota<Word>(4 * n, 1));
}

TEST_F(Parts, APipelineKeepsAPartFromItemToItem) {
    const Input<Word> in("in", n);
    const Output<Word> out("out", n);
    const Array<Word> sums = planes.part(n, n);
    Pipeline pipeline({Stage("sum")
                           .add(program.kernel("axpy"), Range(n), 1, in, sums)
                           .add(shift, Range(n), sums, out)});
    const Words tens(n, 10);
    for (Word item = 1; item <= 2; ++item) {
        pipeline.push(pipeline.item().set(in, tens));
        EXPECT_THAT(pipeline.pop().value().read(out),
                    testing::ElementsAreArray(iota<Word>(n, n + 10 * item + 1)));
    }
}

TEST(Part, ThatIsLargerThanTheDevicesIsStreamed) {
    constexpr std::size_t plane = 1 << 17;
    const Runtime rt(some_devices(2),
                     {.shares = {{1, 1}}, .zero_copy = false, .memory_limit = plane});
    Words expected = iota<Word>(3 * plane);
    const Array<Word> planes = rt.array(expected);
    const Array<Word> middle = planes.part(plane + 1, plane);
    const Report report = common_kernels(rt).kernel("shift")(Range(plane), middle, middle).report();
    EXPECT_THAT(each(report, &DeviceReport::pieces), Each(testing::Gt(1)));
    for (std::size_t i = 0; i < plane; ++i) ++expected[plane + 1 + i];
    EXPECT_EQ(planes.to_vector(), expected);
}

/// Does random things to random parts of one array, and the same to a vector.
class RandomParts {
public:
    RandomParts(const Runtime& rt, unsigned seed)
        : rt_(rt), program_(common_kernels(rt)), random_(seed), array_(rt.array<float>(size)) {}

    void step() {
        const std::size_t count = 1 + below(size / 3);
        // Two runs that do not overlap, in either order.
        std::size_t from = below(size - 2 * count + 1);
        std::size_t to = from + count + below(size - 2 * count - from + 1);
        if (below(2) == 0) std::swap(from, to);
        const Array<Word> source = array_.as<Word>().part(from, count);
        const Array<Word> target = array_.part(to, count).as<Word>();
        const std::span<Word> in(&model_[from], count);
        const std::span<Word> out(&model_[to], count);

        switch (below(9)) {
            case 0:
                program_.kernel("axpy")(Range(count), 3, source, target);
                for (std::size_t i = 0; i < count; ++i) out[i] += 3 * in[i];
                break;
            case 1:
                program_.kernel("shift")(Range(count), split(source), overwrite(split(target)));
                for (std::size_t i = 0; i < count; ++i) out[i] = in[i] + 1;
                break;
            case 2:
                // The whole array is read beside the part that is written.
                program_.kernel("shift")(Range(std::min(count, to)), array_.as<Word>(), target);
                for (std::size_t i = 0; i < std::min(count, to); ++i) out[i] = model_[i] + 1;
                break;
            case 3:
                target.copy_from(source);
                std::ranges::copy(in, out.begin());
                break;
            case 4:
                fill<std::uint8_t>();
                fill<std::uint64_t>();
                break;
            case 5:
                fill<std::array<std::uint16_t, 3>>();
                break;
            case 6:
                std::ranges::reverse(target.write());
                std::ranges::reverse(out);
                break;
            case 7:
                std::ranges::copy(in, target.overwrite().begin());
                std::ranges::copy(in, out.begin());
                break;
            default:
                target.prefetch(rt_.devices()[below(rt_.devices().size())]);
                source.prefetch();
                EXPECT_TRUE(std::ranges::equal(source.read(), in));
        }
    }

    [[nodiscard]] bool agrees() const { return array_.as<Word>().to_vector() == model_; }

private:
    static constexpr std::size_t size = 6 * 1024;

    std::size_t below(std::size_t end) { return random_() % end; }

    template <class T>
    void fill() {
        const std::size_t elements = size * sizeof(Word) / sizeof(T);
        const std::size_t first = below(elements);
        const std::size_t count = below((elements - first) / 2 + 1);
        const std::uint64_t bits = random_();
        T value;
        std::memcpy(&value, &bits, sizeof(T));
        array_.as<T>().part(first, count).fill(value);
        std::byte* const bytes = std::as_writable_bytes(std::span(model_)).data();
        for (std::size_t i = first; i < first + count; ++i)
            std::memcpy(bytes + i * sizeof(T), &value, sizeof(T));
    }

    Runtime rt_;
    Program program_;
    std::mt19937_64 random_;
    Array<float> array_;
    Words model_ = Words(size);
};

TEST(Part, RandomWorkOnPartsGivesWhatAVectorDoes) {
    for (const Runtime& rt : {separate({1, 2}), balanced(2, true)}) {
        for (unsigned seed = 0; seed < 4; ++seed) {
            RandomParts parts(rt, seed);
            for (int step = 0; step < 60; ++step) parts.step();
            EXPECT_TRUE(parts.agrees()) << "seed " << seed;
        }
    }
}

}  // namespace
}  // namespace yoke::test::part_test
