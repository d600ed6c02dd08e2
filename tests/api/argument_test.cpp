#include <cmath>
#include <limits>

#include "support/rig.hpp"

namespace yoke::test::argument_test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::uint32_t>;

struct Point {
    float x, y, z;
};
struct Mixed {
    char tag;
    alignas(16) std::array<int, 4> values;
};

class Arguments : public testing::Test {
protected:
    Runtime rt = separate({1, 1});
    Program program = rt.compile(
#include "arguments.cl.inc"
    );
    Kernel numbers = program.kernel("numbers");
    Kernel reverse = program.kernel("reverse");
    Kernel axpy = common_kernels(rt).kernel("axpy");
    std::vector<std::int64_t> out = std::vector<std::int64_t>(5);
};

TEST_F(Arguments, TheSignatureIsKnownThroughTypedefs) {
    EXPECT_THAT(
        program.kernel("move").parameters(),
        ElementsAre(
            Parameter{"places", "Place", ElementType::of<Point>(), AddressSpace::global, false},
            Parameter{"step", "float", ElementType::of<float>(), AddressSpace::constant, true}));
    EXPECT_EQ(numbers.parameters()[4].type, ElementType::of<float>());
    EXPECT_EQ(program.kernel("values").parameters()[1].type.size, sizeof(Mixed));
}

TEST_F(Arguments, NumbersConvertToTheirParameters) {
    numbers(Range(1), -128, std::size_t{4000000000}, std::numeric_limits<std::int64_t>::min(), 0.25,
            3, out);
    EXPECT_THAT(out,
                ElementsAre(-128, 4000000000, std::numeric_limits<std::int64_t>::min(), 1, 12));
    numbers(Range(1), true, 7.0, 1e15, -2, 0.5F, out);
    EXPECT_THAT(out, ElementsAre(1, 7, 1000000000000000, -8, 2));
}

TEST_F(Arguments, ANumberThatWouldChangeIsRefused) {
    EXPECT_THAT([&] { numbers(Range(1), 128, 0, 0, 0, 0, out); },
                refuses("'numbers'", "'c'", "128", "127"));
    EXPECT_THAT([&] { numbers(Range(1), 0, -1, 0, 0, 0, out); }, refuses("'u'", "out of range"));
    EXPECT_THAT([&] { numbers(Range(1), 0, 1.5, 0, 0, 0, out); }, refuses("'u'", "fraction"));
    EXPECT_THAT([&] { numbers(Range(1), 0, 0, 0x1p63, 0, 0, out); },
                refuses("'l'", "out of range"));
    EXPECT_THAT([&] { numbers(Range(1), 0, 0, std::nan(""), 0, 0, out); }, refuses("'l'"));
    EXPECT_THAT([&] { numbers(Range(1), 0, 0, 0, 0, 1e39, out); }, refuses("'r'", "real (float)"));
}

TEST_F(Arguments, StructsAndVectorsGoByValueIfTheirSizesAgree) {
    const Kernel values = program.kernel("values");
    std::vector<float> sum(1);
    values(Range(1), Point{1, 2, 4}, Mixed{8, {0, 0, 0, 16}}, std::array{0.0F, 32.0F}, sum);
    EXPECT_EQ(sum[0], 63);
    EXPECT_THAT(
        [&] {
            values(Range(1), Point{}, Point{}, std::array{0.0F, 0.0F}, sum);
        },
        refuses("'m'", "12", "32"));
    EXPECT_THAT(
        [&] {
            values(Range(1), Point{}, Mixed{}, std::array{0, 0}, sum);
        },
        refuses("'v'", "int"));
    EXPECT_THAT([&] { values(Range(1), Point{}, Mixed{}, 1, sum); }, refuses("'v'", "a number"));
}

TEST_F(Arguments, ArraysOfStructsAreDividedAndConstantMemoryIsShared) {
    std::vector<Point> places(3000, {1, 2, 3});
    const Event done = program.kernel("move")(Range(3000), split(places), std::vector{0.0F, 0.5F});
    EXPECT_THAT(places, Each(testing::Field(&Point::z, 3.5F)));
    EXPECT_THAT(each(done.report(), &DeviceReport::items), Each(testing::Gt(0)));
}

TEST_F(Arguments, ScalarsBindToVectorsOfThemExceptOfThree) {
    std::vector<std::uint8_t> bytes{0, 1, 2, 3, 4, 5, 6, 7};
    program.kernel("invert")(Range(2), split(bytes));
    EXPECT_THAT(bytes, ElementsAre(255, 254, 253, 3, 251, 250, 249, 7));
    bytes.pop_back();
    EXPECT_THAT([&] { program.kernel("invert")(Range(1), bytes); }, refuses("7 bytes", "uchar4"));
    const Kernel triples = program.kernel("triples");
    EXPECT_THAT([&] { triples(Range(1), rt.array<float>(12)); }, refuses("float3"));
    EXPECT_THAT([&] { triples(Range(1), rt.array<Point>(4)); }, refuses("12", "16"));
}

TEST_F(Arguments, GoByNameAndStayBound) {
    const auto x = rt.array(Words{1, 2});
    Words y{0, 0};
    axpy(Range(2), arg("y", split(y)), arg("a", 10), split(x));
    const Kernel bound = axpy.bind(arg("x", x), arg("a", 100));
    bound(Range(2), y);
    bound(Range(2), y, arg("a", 1000));
    bound(Range(2), y);
    EXPECT_THAT(y, ElementsAre(1210, 2420));
    EXPECT_THAT([&] { (void)axpy.bind(arg("y", y)); }, refuses("cannot be kept"));
}

TEST_F(Arguments, ATemporaryLivesAsLongAsItsArgument) {
    const Argument x = arg("x", split(Words(1000, 4)));
    Words y(1000, 9);
    axpy(Range(1000), 2, x, y);
    EXPECT_THAT(y, Each(17));
}

TEST_F(Arguments, AWrongCountNameOrKindIsRefusedAndNothingRuns) {
    const auto x = rt.array(Words{1});
    const Words constant{1};
    const Range one(1);
    EXPECT_THAT([&] { axpy(one, 1, x); }, refuses("takes 3", "given 2", "'y'"));
    EXPECT_THAT([&] { axpy(one, 1, x, x, x); }, refuses("takes 3", "given 4"));
    EXPECT_THAT([&] { axpy(one, 1, x, arg("z", x)); }, refuses("'z'", "global uint* y"));
    EXPECT_THAT([&] { axpy(one, x, x, arg("a", 1), arg("a", 2)); }, refuses("'a'", "twice"));
    EXPECT_THAT([&] { axpy(one, x, x, x); }, refuses("'a'", "a value", "an array"));
    EXPECT_THAT([&] { axpy(one, 1, 2, x); }, refuses("'x'", "a number"));
    EXPECT_THAT([&] { axpy(one, 1, rt.array<float>(1), x); }, refuses("'x'", "uint", "float"));
    EXPECT_THAT([&] { axpy(one, 1, x, constant); }, refuses("'y'", "const"));
    EXPECT_THAT([&] { axpy(one, 1, separate({1}).array<std::uint32_t>(1), x); },
                refuses("another runtime"));
    EXPECT_THAT([&] { reverse(one, x, x); }, refuses("'scratch'", "local<T>"));
    EXPECT_THAT([&] { axpy(one, 1, overwrite(split(x)), x); }, refuses("'x'", "const"));
    EXPECT_THAT([&] { (void)overwrite(x); }, refuses("overwrite(split(a))"));
    EXPECT_THAT([&] { (void)split(3); }, refuses("split()"));
    EXPECT_EQ(total(rt.report(), &DeviceReport::items), 0U);
    axpy(one, 1, x, x);
    EXPECT_EQ(x.read()[0], 2U);
}

TEST_F(Arguments, AnArrayTooShortForItsFootprintIsRefused) {
    const auto x = rt.array<std::uint32_t>(100);
    const auto y = rt.array<std::uint32_t>(1000);
    EXPECT_THAT([&] { axpy(Range(99), 1, split(x), y); },
                refuses("'x'", "100", "99", "split(a, K)"));
    EXPECT_THAT([&] { axpy(Range(101), 1, split(x, 1), y); }, refuses("too short", "100", "101"));
    EXPECT_THAT([&] { axpy(Range(100).offset(1), 1, split(x), y); }, refuses("too short"));
    EXPECT_THAT([&] { axpy(Range(160).group(32), 1, split(x, 1), y); }, refuses("too short"));
    EXPECT_THAT([&] { axpy(Range(4), 1, split(x, std::uint64_t{1} << 62), y); },
                refuses("too short"));
    EXPECT_THAT([&] { axpy(Range(202).group(2), 1, per_group(x), y); },
                refuses("too short", "101"));
    EXPECT_THAT([&] { axpy(Range(100), 1, per_group(x), y); }, refuses("group size"));
}

TEST_F(Arguments, LocalMemoryIsSizedAtLaunchAndChecked) {
    Words y = iota<std::uint32_t>(8);
    reverse(Range(8).group(4), split(y), local<std::uint32_t>(4));
    EXPECT_THAT(y, ElementsAre(3, 2, 1, 0, 7, 6, 5, 4));
    EXPECT_THAT([&] { reverse(Range(8).group(4), y, local<std::uint32_t>(1 << 28)); },
                refuses("1073741824", std::to_string(rt.devices()[0].info().local_memory)));
}

TEST_F(Arguments, AnImpossibleRangeIsRefused) {
    const auto y = rt.array<std::uint32_t>(8);
    EXPECT_THAT([&] { axpy(Range(1000).group(64), 1, y, y); }, refuses("64", "1000", "round_up"));
    EXPECT_THAT([&] { axpy(Range(1 << 20).group(1 << 20), 1, y, y); }, refuses("1048576", "limit"));
    EXPECT_THAT([&] { axpy(Range(1LL << 40, 1LL << 40), 1, y, y); }, refuses("2^62"));
    EXPECT_THAT([] { (void)Range(8).group(0); }, refuses("cannot be 0"));
    EXPECT_THAT([] { (void)Range(8).group(2, 2); }, refuses("dimension 2"));
    EXPECT_THAT([] { (void)Range(-1); }, refuses("negative"));
}

TEST_F(Arguments, ARequiredGroupSizeIsUsed) {
    const Kernel fours = program.kernel("fours");
    Words y(8);
    fours(Range(8), split(y));
    EXPECT_THAT(y, ElementsAre(0, 1, 2, 3, 0, 1, 2, 3));
    EXPECT_THAT([&] { fours(Range(8).group(8), y); }, refuses("requires a group size of 4", "8"));
}

TEST_F(Arguments, TheLargestGroupThatADeviceReportsRuns) {
    const auto group = std::min<std::uint64_t>(
        {1024, rt.devices()[0].info().max_group_size, rt.devices()[1].info().max_group_size});
    Words y = iota<std::uint32_t>(2 * group);
    const Event done = reverse(Range(y.size()).group(group), split(y), local<std::uint32_t>(group));
    EXPECT_EQ(y[group], 2 * group - 1);
    EXPECT_THAT(each(done.report(), &DeviceReport::items), Each(group));
}

TEST(Limits, ADeviceThatALaunchDoesNotFitIsLeftOutAndNamed) {
    const auto small = std::make_shared<Spy>();
    small->disguise = [](DeviceInfo& info, detail::DriverTraits&) { info.max_allocation = 1000; };
    const Runtime rt({spied(cpu(), small), cpu()}, {.shares = {{1, 1}}});
    const Kernel scale = common_kernels(rt).kernel("scale");
    const auto y = rt.array<std::uint32_t>(256);
    const Report report =
        scale(Range(256), 1, whole(y), split(rt.array<std::uint32_t>(256)), 256).report();
    EXPECT_THAT(each(report, &DeviceReport::items), ElementsAre(0, 256));
    EXPECT_THAT(report.reason, HasSubstr("1024 bytes at once, and the largest allocation is 1000"));
}

}  // namespace
}  // namespace yoke::test::argument_test
