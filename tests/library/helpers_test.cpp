// The <yoke/...> headers of OpenCL C, against references on the host.

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <map>
#include <numbers>
#include <random>

#include <yoke/library.hpp>
#include <yoke/vector.hpp>

#include "infer/analyser.hpp"
#include "program/kernel_features.hpp"
#include "program/rewrite.hpp"
#include "program/source.hpp"
#include "support/rig.hpp"

namespace yoke::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::Gt;
using Block = std::array<std::uint32_t, 4>;
using Key = std::array<std::uint32_t, 2>;

constexpr const char* source =
#include "helpers.cl.inc"
    ;
constexpr const char* group_source =
#include "group.cl.inc"
    ;

Block host_philox(Block block, Key key) {
    for (int round = 0; round < 10; ++round) {
        const std::uint64_t left = std::uint64_t{0xD2511F53} * block[0];
        const std::uint64_t right = std::uint64_t{0xCD9E8D57} * block[2];
        block = {static_cast<std::uint32_t>((right >> 32) ^ block[1] ^ key[0]),
                 static_cast<std::uint32_t>(right),
                 static_cast<std::uint32_t>((left >> 32) ^ block[3] ^ key[1]),
                 static_cast<std::uint32_t>(left)};
        key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
    }
    return block;
}

/// As a weighted sum over every pixel.
double host_bilinear(const std::vector<float>& image, int w, int h, float2 at) {
    const auto weight = [](double place, int pixel, int size) {
        const double inside = std::isnan(place) ? 0 : std::clamp(place, 0.0, size - 1.0);
        return std::max(0.0, 1 - std::abs(inside - pixel));
    };
    double sum = 0;
    for (int i = 0; i < w * h; ++i)
        sum += image[i] * weight(at.x, i % w, w) * weight(at.y, i / w, h);
    return sum;
}

/// The parameter is the number of devices.
class Helpers : public testing::TestWithParam<std::size_t> {
protected:
    Kernel kernel(const char* name) const { return rt.compile(source).kernel(name); }

    static void expect_divided(const Event& event) {
        if (detail::find_analyser().empty()) return;
        const Report report = event.report();
        EXPECT_THAT(each(report, &DeviceReport::items), Each(Gt(0))) << report.reason;
    }

    /// Six groups, side by side in the last dimension, so that each is a run of the arrays.
    template <class T>
    void check_groups(const std::vector<Range::Sizes>& shapes, T scale) {
        const Kernel combine = Library(rt).add_source(group_source).for_type<T>().kernel("combine");
        for (const auto& [w, h, d] : shapes) {
            const std::size_t size = w * h * d;
            std::vector<T> x(6 * size);
            for (T& value : x) value = (static_cast<T>(dice() % 100) - 30) * scale;
            std::vector<T> sums(x.size());
            std::vector<T> inclusive(x.size());
            std::vector<T> exclusive(x.size());
            const Range range = d > 1   ? Range(w, h, 6 * d).group(w, h, d)
                                : h > 1 ? Range(w, 6 * h).group(w, h)
                                        : Range(6 * w).group(w);
            expect_divided(combine(range, x, sums, inclusive, exclusive, local<T>(size), w, h));
            T running = 0;
            for (std::size_t i = 0; i < x.size(); ++i) {
                if (i % size == 0) running = 0;
                ASSERT_EQ(exclusive[i], running) << i << " of " << size;
                running += x[i];
                ASSERT_EQ(inclusive[i], running) << i << " of " << size;
                ASSERT_EQ(sums[i], inclusive[i - i % size + size - 1]) << i << " of " << size;
            }
        }
    }

    Runtime rt = separate(std::vector<double>(GetParam(), 1));
    std::mt19937 dice;
};

INSTANTIATE_TEST_SUITE_P(Devices, Helpers, testing::Values(1, 3),
                         testing::PrintToStringParamName());

TEST(HelperHeaders, AnUnknownOneIsAnErrorThatListsThem) {
    EXPECT_THAT([] { (void)separate({1}).compile("\n#include <yoke/rand.h>\n"); },
                refuses<BuildError>("<source>:2", "no <yoke/rand.h>", "<yoke/random.h>, <yoke/s"));
}

TEST(HelperHeaders, MayBeIncludedTwiceInQuotesOrUnderAUsersMacros) {
    const std::string text = std::string(source) + "#include \"yoke/random.h\"\n";
    const BuildOptions options{.defines = {{"T", "1"}, {"width", "2"}, {"value", "3"}},
                               .flags = "-Werror"};
    EXPECT_NO_THROW((void)separate({1}).compile(text, options));
}

TEST(HelperHeaders, CostAKernelThatDoesNotUseThemNothing) {
    const std::string text = detail::source_from_text(source, {}).text;
    const detail::ParsedText parsed(text);
    EXPECT_THAT(detail::FeatureScan(parsed).of("sum"),
                FieldsAre(false, false, false, false, false, false, 4));
    EXPECT_TRUE(detail::rebase_pointers(parsed, "sum",
                                        std::vector<detail::PointerParameter>{{"x"}, {"y"}}));

    if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
    std::vector<float> y(3072);
    const Kernel sum = separate({1, 1, 1}).compile(source).kernel("sum");
    const Report report = sum(Range(y.size()), iota<float>(y.size()), y).report();
    EXPECT_EQ(y, iota<float>(y.size(), 1));
    EXPECT_THAT(each(report, &DeviceReport::uploaded), Each(4 * 1024));
    EXPECT_THAT(report.arguments, ElementsAre(FieldsAre("x", "reads [id0]", true),
                                              FieldsAre("y", "overwrites [id0]", true)));
}

// These are the known answers that its authors give with Random123.
TEST_P(Helpers, PhiloxGivesThePublishedAnswers) {
    const std::vector<Block> counters{
        {}, {~0U, ~0U, ~0U, ~0U}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}};
    const std::vector<Key> keys{{}, {~0U, ~0U}, {0xa4093822, 0x299f31d0}};
    const std::vector<Block> answers{{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                     {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                                     {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}};
    std::vector<Block> bits(3);
    expect_divided(kernel("philox")(Range(3).group(1), counters, keys, bits));
    EXPECT_EQ(bits, answers);
    for (std::size_t i = 0; i < 3; ++i) EXPECT_EQ(host_philox(counters[i], keys[i]), answers[i]);
}

TEST_P(Helpers, RandomNumbersAreTheHostsAndWellSpread) {
    constexpr std::uint32_t count = 6144;
    std::vector<Block> bits(count);
    std::vector<float4> uniform(count);
    std::vector<float4> normal(count);
    std::vector<float2> single(count);
    expect_divided(kernel("draw")(Range(count), 0x100000002, 0x300000000, 0x400000005, bits,
                                  uniform, normal, single));
    std::array<double, 3> means{};
    for (std::uint32_t i = 0; i < count; ++i) {
        const Block block = host_philox({i, 3, 5, 4}, {2, 1});
        ASSERT_EQ(bits[i], block);
        const auto fraction = [&](std::size_t k) { return std::ldexp(block[k] >> 8, -24); };
        for (std::size_t k = 0; k < 4; ++k) {
            const auto pair = std::polar(std::sqrt(-2 * std::log1p(-fraction(k - k % 2))),
                                         2 * std::numbers::pi * fraction(k | 1U));
            ASSERT_EQ(uniform[i][k], fraction(k));
            ASSERT_NEAR(normal[i][k], k % 2 == 0 ? pair.real() : pair.imag(), 1e-5);
            means[0] += uniform[i][k] / (4.0 * count);
            means[1] += normal[i][k] / (4.0 * count);
            means[2] += normal[i][k] * normal[i][k] / (4.0 * count);
        }
        ASSERT_EQ(single[i].x, uniform[i].x);
        ASSERT_FLOAT_EQ(single[i].y, normal[i].x);
    }
    EXPECT_NEAR(means[0], 0.5, 0.01);
    EXPECT_NEAR(means[1], 0, 0.03);
    EXPECT_NEAR(means[2], 1, 0.04);
}

TEST_P(Helpers, GroupsOfAnyShapeSumAndScan) {
    check_groups<int>({{1, 1, 1}, {2, 1, 1}, {37, 1, 1}, {256, 1, 1}, {5, 3, 1}, {3, 2, 4}}, 1);
}

TEST_P(Helpers, GroupsSumAndScanEachType) {
    check_groups<std::uint32_t>({{13, 1, 1}}, 1);
    check_groups<std::int64_t>({{13, 1, 1}}, std::int64_t{1} << 33);
    check_groups<std::uint64_t>({{13, 1, 1}}, std::uint64_t{1} << 33);
    check_groups<float>({{13, 1, 1}}, 0.25F);
}

TEST_P(Helpers, AtomicAdditionsAreNeverLostAndEndOnANaN) {
    std::vector<float> x(6144);
    std::vector<float> bins{1, 2, 3, NAN};
    std::vector<float> expected = bins;
    for (std::size_t i = 0; i < x.size(); ++i) {
        x[i] = static_cast<float>(dice() % 16) / 4;
        expected[i % 4] += x[i];
    }
    expect_divided(kernel("histogram")(Range(x.size()).group(64), x, reduce(bins, Reduction::sum)));
    EXPECT_THAT(bins, testing::Pointwise(testing::NanSensitiveFloatEq(), expected));
}

TEST_P(Helpers, ALocalAtomicAdditionGivesTheOldValue) {
    constexpr std::size_t group = 64;
    std::vector<float> y(6 * group);
    expect_divided(kernel("tickets")(Range(y.size()).group(group), y));
    for (std::size_t i = 0; i < y.size(); ++i) {
        if (i % group == 0) std::ranges::sort(std::span(y).subspan(i, group));
        ASSERT_EQ(y[i], 0.5 * static_cast<double>(i % group));
    }
}

TEST_P(Helpers, BilinearSamplesMatchInsideAndOutside) {
    const Kernel resample = kernel("resample");
    std::uniform_real_distribution<float> place(-2, 9);
    std::vector<float2> at{{0, 0}, {6, 4}, {2, 3}, {NAN, 1}, {INFINITY, -INFINITY}, {1e30F, 0.5F}};
    while (at.size() < 384) at.push_back({place(dice), place(dice)});
    for (const auto& [w, h] : std::map<int, int>{{7, 5}, {1, 1}}) {
        std::vector<float> grey;
        std::vector<float4> colour;
        std::vector<std::uint8_t> grey_bytes;
        std::vector<uchar4> colour_bytes;
        for (int i = 0; i < w * h; ++i) {
            grey.push_back(grey_bytes.emplace_back(static_cast<std::uint8_t>(dice())));
            colour.push_back({1, 2, 3, grey.back()});
            colour_bytes.push_back({1, 2, 3, grey_bytes.back()});
        }
        std::vector<std::array<float, 4>> y(at.size());
        expect_divided(resample(Range(at.size()).group(32), grey, colour, grey_bytes, colour_bytes,
                                w, h, at, y));
        for (std::size_t i = 0; i < at.size(); ++i) {
            const auto expected = static_cast<float>(host_bilinear(grey, w, h, at[i]));
            ASSERT_THAT(y[i], Each(testing::FloatNear(expected, 1e-3F))) << i;
        }
    }
}

TEST_P(Helpers, ComplexArithmeticMatchesTheStandardLibrarys) {
    using Complex = std::complex<float>;
    std::vector<Complex> a{{0, 0}, {-4, 0}, {-4, -0.0F}, {-1, 1e-6F}, {3, 4}, {3, 4}};
    std::vector<Complex> b{{1, 0}, {0, 2}, {-1, 0}, {2, 2}, {1e30F, 2e30F}, {1e-30F, -2e-30F}};
    std::uniform_real_distribution<float> part(-5, 5);
    while (a.size() < 192) a.emplace_back(part(dice), part(dice));
    while (b.size() < 192) b.emplace_back(part(dice), part(dice));
    std::vector<std::array<Complex, 8>> y(a.size());
    expect_divided(kernel("arithmetic")(Range(a.size()).group(32), a, b, y));
    for (std::size_t i = 0; i < a.size(); ++i) {
        using Exact = std::complex<double>;
        const Exact u = a[i];
        const Exact v = b[i];
        const std::array expected{u * v, u / v,  conj(u), Exact(abs(u), arg(u)),
                                  u,     exp(u), log(v),  sqrt(u)};
        for (std::size_t k = 0; k < expected.size(); ++k) {
            ASSERT_LE(abs(Exact(y[i][k]) - expected[k]), 1e-5 * abs(expected[k])) << i << ", " << k;
        }
    }
}

}  // namespace
}  // namespace yoke::test
