#include <algorithm>
#include <span>

#include "support/rig.hpp"

namespace yoke::test::check_test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr std::size_t n = 256;

/// The analyser is off, as it would disprove some of these declarations before the check does.
class Check : public testing::Test {
protected:
    [[nodiscard]] Kernel kernel(std::string_view name) const { return program.kernel(name); }

    Runtime rt{some_devices(2),
               {.shares = std::vector<double>{1, 1},
                .zero_copy = false,
                .check = true,
                .analyser = "off"}};
    Program program = rt.compile(
#include "check.cl.inc"
    );
    Range range = Range(n).group(16);
    std::vector<int> indices = iota<int>(n);
    std::vector<int> in = iota<int>(n, 1000);
    std::vector<int> out = std::vector<int>(n);
};

TEST_F(Check, AWriteOutsideASplitIsRefusedAndChangesNothing) {
    indices[100] = 7;
    EXPECT_THAT([&] { kernel("scatter")(range, split(indices), split(in), split(out)); },
                refuses("'out'", "ids 96 to 111", "writes element 7,", "declared"));
    EXPECT_THAT(out, Each(0));
}

TEST_F(Check, AStoreOfTheValueThatWasThereIsSeen) {
    indices[100] = 7;
    in[100] = 0;
    EXPECT_THAT([&] { kernel("scatter")(range, split(indices), split(in), split(out)); },
                refuses("'out'", "writes element 7,"));
}

TEST_F(Check, AReadOutsideASplitIsRefusedEvenOfZeros) {
    indices[3] = 201;
    const std::vector<int> zeros(n);
    EXPECT_THAT([&] { kernel("gather")(range, split(indices), split(zeros), split(out)); },
                refuses("'in'", "reads element 201,"));
}

TEST_F(Check, AHaloMustBeWideEnough) {
    const Range rows = Range(16, 16).group(16, 4);
    const std::vector<float> image = iota<float>(n);
    std::vector<float> result(n);
    const auto smooth = [&](std::size_t margin) {
        kernel("smooth")(rows, halo(image, margin, 16), overwrite(split(result, 16)), 2);
    };
    EXPECT_THAT([&] { smooth(1); }, refuses("'in'", "get_global_id(1)", "reads element 80,"));
    smooth(2);
    EXPECT_EQ(result[100], 200);
}

TEST_F(Check, AnOverwriteMustSetEveryElementBeforeReadingIt) {
    EXPECT_THAT([&] { kernel("set_most")(range, overwrite(split(out)), 77, -1); },
                refuses("'out'", "does not set element 77,", "overwrite()"));
    EXPECT_THAT([&] { kernel("set_most")(range, overwrite(split(out)), -1, 78); },
                refuses("'out'", "reads element 78 before", "overwrite()"));
}

TEST_F(Check, PaddingInsideElementsNeedNotBeSet) {
    struct Padded {
        char tag;
        int value;
    };
    const Array<Padded> records = rt.array<Padded>(n);
    const AnyArray points = rt.array(ElementType::of(Scalar::f32, 3), n);
    std::ranges::fill(records.overwrite_bytes(), std::byte{0x55});
    kernel("set_padded")(range, overwrite(split(records)), overwrite(split(points)), in);
    EXPECT_EQ(records.read()[n - 1].value, 1000);
}

TEST_F(Check, AReductionMustHaveTheKernelsOperation) {
    std::vector<int> totals(4);
    EXPECT_THAT([&] { kernel("count")(range, split(in), reduce(totals, Reduction::max)); },
                refuses("'bins'", "writes element 0 ", "reduction"));
    EXPECT_THAT([&] { kernel("largest")(range, split(in), reduce(totals, Reduction::sum)); },
                refuses("'most'", "writes element 2 ", "reduction"));
    kernel("count")(range, split(in), reduce(totals, Reduction::sum));
    kernel("largest")(range, split(in), reduce(totals, Reduction::max));
    EXPECT_THAT(totals, ElementsAre(64, 64, 1255, 64));
}

TEST_F(Check, AReductionMustNotBeRead) {
    std::vector<int> total{5};
    EXPECT_THAT([&] { kernel("peek")(range, reduce(total, Reduction::sum), split(out)); },
                refuses("'total'", "reads it", "element 0 of 'out'"));
}

TEST_F(Check, ConstMayBeCastAway) {
    kernel("cast_away")(range, split(in), 33);
    EXPECT_EQ(in[33], -1);
}

TEST_F(Check, AccessesPastTheEndAreRefusedWithNothingDeclared) {
    indices[5] = 300;
    EXPECT_THAT([&] { kernel("scatter")(range, indices, in, out); },
                refuses("'out'", "writes element 300,", "array of 256"));
    EXPECT_THAT([&] { kernel("gather")(range, indices, in, out); },
                refuses("'in'", "reads element 300,", "array of 256"));
}

TEST_F(Check, IndicesCountFromTheStartOfASpanInAWrap) {
    std::vector<int> memory(3 * n);
    const Array<int> wrap = rt.wrap(memory);
    const std::span<int> middle = std::span(memory).subspan(n, n);
    indices[0] = -2;
    EXPECT_THAT([&] { kernel("scatter")(range, split(indices), split(in), split(middle)); },
                refuses("'out'", "writes element -2,"));
}

TEST_F(Check, ItSeesWhatEarlierLaunchesWrote) {
    const Array<int> from = rt.array(indices);
    kernel("set_most")(range, split(from), -1, -1);
    EXPECT_THAT([&] { kernel("gather")(range, split(from), split(in), split(out)); },
                refuses("'in'", "ids 16 to 31", "reads element 7,"));
}

TEST_F(Check, ARightLaunchRunsOnceAndReportsOnlyItself) {
    std::ranges::reverse(indices);
    const Report report =
        kernel("gather")(range, split(indices), in, overwrite(split(out))).report();
    EXPECT_TRUE(std::equal(out.begin(), out.end(), in.rbegin()));
    EXPECT_THAT(each(report, &DeviceReport::items), ElementsAre(n / 2, n / 2));
    EXPECT_THAT(each(report, &DeviceReport::downloaded), Each(n / 2 * sizeof(int)));
}

TEST_F(Check, ResultsThatDependOnTimingRaiseNoAlarm) {
    constexpr std::size_t items = 1 << 16;
    const std::vector<float> values = iota<float>(items, 1);
    for (int round = 0; round < 8; ++round) {
        std::vector<int> length(1);
        std::vector<float> list(items);
        std::vector<float> sum(1);
        kernel("append")(Range(items).group(16), split(values), length, list,
                         reduce(sum, Reduction::sum));
        EXPECT_EQ(length[0], items);
    }
}

TEST_F(Check, LiveViewsStandInTheWayOnlyAsTheyWouldWithoutIt) {
    const Array<int> array = rt.array<int>(2 * n);
    const auto launch = [&] { kernel("set_most")(range, split(array, 1), -1, -1).wait(); };
    const View<int> beside = array.write(n, n);
    launch();
    const View<const int> within = array.read(0, n);
    EXPECT_THAT(within, Each(7));
    EXPECT_THAT(launch, refuses("live view"));
}

}  // namespace
}  // namespace yoke::test::check_test
