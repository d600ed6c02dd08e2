// Launches whose addresses come from data: private copies and their merge, and index tables.

#include <random>

#include "infer/analyser.hpp"
#include "support/core_access.hpp"
#include "support/rig.hpp"

namespace yoke::test::indirect_test {
namespace {

using testing::AnyOf;
using testing::Each;
using testing::HasSubstr;
using testing::Le;
using Words = std::vector<std::uint32_t>;

constexpr const char* source =
#include "indirect.cl.inc"
    ;

constexpr std::uint32_t n = 1 << 14;

Words shuffled(std::size_t count) {
    Words places = iota<std::uint32_t>(count);
    std::ranges::shuffle(places, std::mt19937(2));
    return places;
}

class Indirect : public testing::Test {
protected:
    void SetUp() override {
        if (detail::find_analyser().empty()) GTEST_SKIP() << "the analyser was not built";
        second->before_submit = [this](const detail::Command& command) {
            if (std::holds_alternative<detail::Run>(command) && runs_to_refuse-- > 0)
                throw DeviceError("refused", -5);
        };
    }

    Runtime two(Options options = {.shares = {{1, 1}}}) {
        options.zero_copy = false;
        return Runtime({spied(strongest(), first), spied(cpu(), second)}, options);
    }

    std::atomic<int> runs_to_refuse = 0;
    std::shared_ptr<Spy> first = std::make_shared<Spy>();
    std::shared_ptr<Spy> second = std::make_shared<Spy>();
    const Range all = Range(n).group(64);
};

using Merges = Indirect;

TEST_F(Merges, AScatterTakesWhatEachDeviceChangedAndKeepsTheRest) {
    const Runtime rt = two();
    const Program program = rt.compile(source);
    Words places = shuffled(3 * n);
    places.resize(n);
    for (const int refused : {0, 1}) {
        // Its old values are on the devices, on the host, and in a fill.
        const auto y = rt.array<std::uint32_t>(3 * n);
        Words expected(y.size());
        program.kernel("mirror")(all, y, 5);
        std::fill_n(expected.begin(), n, 5);
        std::ranges::fill(y.overwrite(n, 50), 9);
        std::fill_n(expected.begin() + n, 50, 9);
        rt.wait();

        runs_to_refuse = refused;
        const Report report =
            program.kernel("place")(all, places, iota<std::uint32_t>(n), y).report();
        for (std::uint32_t i = 0; i < n; ++i) expected[places[i]] = i;
        EXPECT_EQ(report.devices[1].items, refused == 0 ? n / 2 : 0) << report;
        EXPECT_THAT(report.arguments[2].footprint, HasSubstr("private copies"));
        EXPECT_EQ(y.to_vector(), expected);
    }
}

TEST_F(Merges, AnElementThatTwoDevicesChangeIsNeverAMixture) {
    Words places = shuffled(n);
    Words values(n);
    places[1] = places[n - 1];
    values[1] = 0xFF0000;
    values[n - 1] = 0x0000FF;
    Words y(n);
    two().compile(source).kernel("place")(all, places, values, y);
    EXPECT_THAT(y[places[1]], AnyOf(0xFF0000, 0x0000FF));
}

TEST_F(Merges, AReductionIntoAPartTakesTheOldValuesOnce) {
    const Runtime rt = two();
    for (const int refused : {0, 1}) {
        const auto bins = rt.array<std::uint32_t>({1, 100, 200, 300, 400, 2});
        runs_to_refuse = refused;
        const Report report =
            common_kernels(rt).kernel("histogram")(all, shuffled(n), bins.part(1, 4), 4).report();
        EXPECT_EQ(report.devices[1].items, refused == 0 ? n / 2 : 0) << report;
        EXPECT_EQ(bins.to_vector(), (Words{1, 4196, 4296, 4396, 4496, 2}));
    }
}

TEST_F(Merges, FieldsThatInterleaveStayOnTheirDevices) {
    const Runtime rt = two();
    const Kernel step = rt.compile(source).kernel("from_neighbours");
    Words expected = shuffled(2 * n);
    const auto pairs = rt.array(expected);
    for (int round = 0; round < 3; ++round) {
        const Report report = step(all, pairs, n).report();
        EXPECT_THAT(each(report, &DeviceReport::items), Each(n / 2));
        EXPECT_THAT(each(report, &DeviceReport::uploaded), Each(Le(round == 0 ? 4 * n + 16 : 16)));
        for (std::uint32_t i = 0; i < n; ++i)
            expected[2 * i] +=
                expected[2 * (i - (i > 0)) + 1] + expected[2 * (i + (i + 1 < n)) + 1];
    }
    EXPECT_EQ(pairs.to_vector(), expected);
}

TEST_F(Merges, AreMadeOnlyWhereTheyPay) {
    const auto last_share = [&](double kernel_seconds) {
        first->seconds = second->seconds = kernel_seconds;
        const Runtime rt({spied(cpu(), first), spied(cpu(), second)}, {.zero_copy = true});
        const Kernel place = rt.compile(source).kernel("place");
        Words places = shuffled(n);
        for (std::uint32_t& each : places) each *= 256;
        const auto table = rt.array(places);
        const auto y = rt.array<std::uint32_t>(256 * n);
        double share = 0;
        for (int launch = 0; launch < 6; ++launch)
            share = std::max(share, place(all, table, table, y).report().devices[1].share);
        for (const std::uint32_t each : places) EXPECT_EQ(y.read(each, 1)[0], each);
        return share;
    };
    EXPECT_EQ(last_share(1e-3), 0);
    EXPECT_GT(last_share(10), 0);
}

/// A matrix of ones, with a band of three that wraps around.
struct Band {
    explicit Band(std::uint32_t rows) {
        for (std::uint32_t row = 0; row < rows; ++row) {
            for (const std::uint32_t step : {rows - 1, 0U, 1U})
                columns.push_back((row + step) % rows);
            starts.push_back(static_cast<std::uint32_t>(columns.size()));
        }
    }

    [[nodiscard]] Words times(const Words& x) const {
        Words y(starts.size() - 1);
        for (std::size_t k = 0; k < columns.size(); ++k) y[k / 3] += x[columns[k]];
        return y;
    }

    Words starts{0};
    Words columns;
};

using Tables = Indirect;

TEST_F(Tables, BoundWhatMovesUntilTheyAreWritten) {
    const Runtime rt = two();
    const Program program = rt.compile(source);
    Band band(n);
    const auto starts = rt.array(band.starts);
    const auto columns = rt.array(band.columns);
    const auto y = rt.array<std::uint32_t>(n);
    const Words x = shuffled(n);
    const auto analysis_of_product = [&] {
        const Event done = program.kernel("sparse_product")(all, starts, columns, x, y);
        // Each gets half of x, and a little from each end of the other half.
        EXPECT_THAT(each(done.report(), &DeviceReport::uploaded), Each(Le(10 * n + 64)));
        EXPECT_EQ(y.to_vector(), band.times(x));
        return detail::launch_of(*detail::Internals::job(done)).analysis;
    };
    const auto before = analysis_of_product();
    EXPECT_EQ(analysis_of_product(), before);

    for (std::uint32_t& column : band.columns) column = n - 1 - column;
    program.kernel("mirror")(Range(3 * n), columns, n - 1);
    (void)analysis_of_product();

    for (std::uint32_t& column : band.columns) column = (column + n / 2) % n;
    std::ranges::copy(band.columns, columns.overwrite().begin());
    (void)analysis_of_product();

    std::ranges::fill(band.columns, 7);
    columns.fill(7);
    (void)analysis_of_product();
}

TEST_F(Tables, AreNotReadWhileTheCallerMayWriteThem) {
    const Runtime rt = two();
    const Kernel place = rt.compile(source).kernel("place");
    const auto places = rt.array(iota<std::uint32_t>(2 * n));
    const Words values = shuffled(n);
    const auto y = rt.array<std::uint32_t>(2 * n);
    {
        const auto later = places.write(n, n);
        const Report report = place(all, places.part(0, n), values, y).report();
        EXPECT_THAT(report.arguments[2].footprint, testing::Not(HasSubstr("narrowed")));
        std::ranges::reverse(later);
    }
    const Report report = place(all, places.part(n, n), values, y).report();
    EXPECT_THAT(report.arguments[2].footprint, HasSubstr("narrowed by the values in 'places'"));
    Words expected = values;
    expected.insert(expected.end(), values.rbegin(), values.rend());
    EXPECT_EQ(y.to_vector(), expected);
}

TEST_F(Tables, LetAMatrixStreamEvenIfItsTableIsYetToBeWritten) {
    constexpr std::uint32_t rows = 8 * n;
    constexpr std::uint64_t limit = 256 << 10;
    const Runtime rt = two({.shares = {{1, 1}}, .memory_limit = limit});
    const Program program = rt.compile(source);
    const Kernel product = program.kernel("sparse_product");
    Band band(rows);
    const auto columns = rt.array(band.columns);
    const Words x = shuffled(rows);
    Words y(rows);
    product(Range(rows), band.starts, columns, x, y);
    EXPECT_EQ(y, band.times(x));

    for (std::uint32_t& column : band.columns) column = rows - 1 - column;
    program.kernel("mirror")(Range(3 * rows), columns, rows - 1);
    product(Range(rows), band.starts, columns, x, y);
    EXPECT_EQ(y, band.times(x));
    EXPECT_LE(std::max(first->peak_bytes.load(), second->peak_bytes.load()), limit);

    EXPECT_THAT(
        [&] {
            product(Range(rows), band.starts, shuffled(3 * rows), iota<std::uint32_t>(3 * rows), y);
        },
        refuses("'x'", "bytes at once"));
}

}  // namespace
}  // namespace yoke::test::indirect_test
