// Streaming where each piece touches runs that lie far apart.

#include <random>

#include "infer/analyser.hpp"
#include "support/rig.hpp"

namespace yoke::test::packed_test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::uint32_t>;

constexpr const char* source =
#include "packed.cl.inc"
    ;

constexpr std::uint64_t limit = 256 << 10;
constexpr std::uint32_t n = 1 << 18;  // Four times the limit.

Words noise(std::size_t count) {
    Words values(count);
    std::ranges::generate(values, [random = std::mt19937(count)]() mutable {
        return static_cast<std::uint32_t>(random() >> 8);
    });
    return values;
}

class Packed : public testing::Test {
protected:
    void SetUp() override {
        if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
    }
    void TearDown() override { EXPECT_LE(spy->peak_bytes, limit); }

    std::shared_ptr<Spy> spy = std::make_shared<Spy>();
    Runtime rt{{spied(strongest(), spy), spied(cpu())},
               {.shares = {{1, 1}}, .zero_copy = false, .memory_limit = limit}};
    Program program = rt.compile(source);
};

TEST_F(Packed, AGridStrideLoopMovesEachByteOnceAndSurvivesAnyFailure) {
    const Words x = noise(n + 77);
    Words expected = x;
    std::uint32_t sum = 5;
    for (std::uint32_t i = 0; i < x.size(); ++i) sum += expected[i] += 2 * x[i] + i;

    // The first piece's uploads, tables, kernel and downloads, and then none.
    for (const int failing : {-1, 0, 2, 3, 5, 6}) {
        spy->fails_late = [left = std::make_shared<std::atomic<int>>(failing)](
                              const detail::Command&) { return (*left)-- == 0; };
        Words y = x;
        Words total_of_y{5};
        const Report report =
            program.kernel("grid_stride")(Range(4096).group(64), x, y, total_of_y, x.size())
                .report();
        EXPECT_TRUE(y == expected) << failing;
        EXPECT_EQ(total_of_y[0], sum) << failing;
        if (failing >= 0) continue;
        EXPECT_THAT(report.reason, HasSubstr("streamed"));
        EXPECT_LT(total(report, &DeviceReport::uploaded), 8 * x.size() + 4096);
        EXPECT_LT(total(report, &DeviceReport::downloaded), 4 * x.size() + 4096);
    }
}

TEST_F(Packed, PlanesAreReachedInEveryWay) {
    constexpr std::uint32_t plane = n / 8;
    Words all = noise(n);
    Words expected = all;
    for (std::uint32_t* own = expected.data(); own != expected.data() + plane; own += 8) {
        const std::uint32_t tail = own[7 * plane + 7];
        for (std::uint32_t k = 4; k < 8; ++k) own[k] = own[plane + k] + tail;
        own[2 * plane + 1] = own[plane];
        own[3 * plane + 2] += own[plane + own[plane] % 8];
        own[3 * plane + 3] += 4;
        for (std::uint32_t k = 0; k < 8; ++k) ++own[4 * plane + k];
        own[5 * plane] = std::max(own[5 * plane], tail);
        --own[6 * plane + 1];
    }
    program.kernel("planes")(Range(plane / 8).group(16), all, plane);
    EXPECT_TRUE(all == expected);
}

TEST_F(Packed, ColumnsOfAnOddWidth) {
    constexpr std::uint32_t w = 1001;
    constexpr std::uint32_t h = 257;
    const Words x = noise(w * h);
    Words expected(w);
    for (std::size_t i = 0; i < x.size(); ++i) expected[i % w] += x[i];
    Words y(w);
    program.kernel("column_sums")(Range(w).group(7), x, y, w, h);
    EXPECT_EQ(y, expected);
}

TEST_F(Packed, DistantPartsOfOneArray) {
    Words expected = noise(2 * n + 3);
    const auto all = rt.array(expected);
    program.kernel("reverse")(Range(n).group(64), all, all.size());
    for (std::size_t i = 0; i < n; ++i) std::swap(expected[i], expected[expected.size() - 1 - i]);

    // The last piece also needs the first element.
    program.kernel("add_next")(Range(n).group(64), all.part(1, n), all.part(n + 3), n);
    for (std::size_t i = 0; i < n; ++i)
        expected[n + 3 + i] += expected[1 + i] + expected[1 + (i + 1) % n];
    EXPECT_TRUE(all.to_vector() == expected);
}

TEST_F(Packed, MisalignedMembersAndPointersThatCompareEqual) {
    Words expected = noise(n);
    const auto y = rt.array(expected);
    program.kernel("odd_members")(Range(1024).group(16), y, y, n / 5);
    for (std::size_t i = 0; i < n / 5 * std::size_t{5}; ++i)
        expected[i] += i % 5 == 0 ? 0 : expected[i - i % 5] + 1;
    EXPECT_TRUE(y.to_vector() == expected);
}

TEST_F(Packed, AKernelThatCannotSkipTheGapsIsRefusedWithTheLine) {
    const auto y = rt.array<std::uint32_t>(n);
    EXPECT_THAT(
        [&] { program.kernel("strided_copy")(Range(1024).group(4), y, local<std::uint32_t>(4)); },
        refuses("'y'", "skip the gaps", "<source>:", "strided copy"));
    EXPECT_THAT([&] { program.kernel("unnamed_type")(Range(1024).group(4), y); },
                refuses("'y'", "skip the gaps", "<source>:"));
}

}  // namespace
}  // namespace yoke::test::packed_test
