#include <cmath>
#include <future>
#include <limits>

#include "support/rig.hpp"

namespace yoke::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Ints = std::vector<int>;

constexpr std::size_t n = 1000;

// What select() gives is a copy, so an assignment to it would be lost.
static_assert(!std::is_assignable_v<Traced<int>, int>);

class Lambdas : public testing::Test {
protected:
    /// Runs a lambda on the devices and on the host, and compares the two.
    template <class T, class Lambda>
    void expect_as_on_host(std::vector<T> values, Lambda lambda) {
        std::vector<T> expected = values;
        for (T& value : expected) lambda(value);
        for_each(runtime, values, lambda);
        EXPECT_EQ(values, expected) << for_each_source(values, lambda);
    }

    Runtime runtime = separate({1, 2});
};

TEST_F(Lambdas, AreDividedAndMoveOnlyWhatTheyUse) {
    const auto x = runtime.array(iota<float>(n));
    const auto y = runtime.array(std::vector<double>(n, 9));
    const Report report =
        for_each(runtime, x, y, indices(), 0.5, [](auto a, auto& b, auto i, auto half) {
            b = a * half + i;
        }).report();
    EXPECT_THAT(each(report, &DeviceReport::items), Each(testing::Gt(0)));
    EXPECT_EQ(total(report, &DeviceReport::uploaded), n * sizeof(float));
    for (std::size_t i = 0; i < n; ++i) ASSERT_EQ(y.read()[i], 1.5 * static_cast<double>(i));
}

TEST_F(Lambdas, KeepElementsThatTheyMayNotSet) {
    expect_as_on_host(iota<int>(n), [](auto& x) { if_(x % 3 == 0, [&] { x = -1; }); });
    Ints marks(n, 7);
    for_each(runtime, marks, indices(), [](auto& mark, auto i) { if_(i < 2, [&] { mark = 0; }); });
    EXPECT_EQ(std::ranges::count(marks, 7), n - 2);
}

TEST_F(Lambdas, CopiesAreValuesAndReferencesAreNot) {
    expect_as_on_host(iota<int>(n), [](auto& x) {
        auto before = x;
        auto& same = x;
        auto sum = x + 1;
        same *= 3;
        std::swap(before, sum);
        x += before-- * 100;
        x += ++sum * before;
    });
}

TEST_F(Lambdas, BranchAndLoop) {
    expect_as_on_host(iota<unsigned>(n, 1), [](auto& x) {
        auto steps = x * 0;
        while_([&] { return x != 1; },
               [&] {
                   if_(
                       x % 2 == 0, [&] { x /= 2; }, [&] { x = 3 * x + 1; });
                   for_(0U, x % 3, [&](auto k) { steps += k + 1; });
               });
        for_(0U, 3U, [&](auto k) { steps += k; });
        x = steps;
    });
}

TEST_F(Lambdas, ReadWholeTablesWithGuards) {
    const Ints squares{0, 1, 4, 9, 16};
    Ints x = iota<int>(n);
    for_each(runtime, x, table(squares), [](auto& value, auto t) {
        Traced<int> sum;
        for_(0, t.size(), [&](auto k) { sum += t[k]; });
        auto first = t[1];
        first += 1;
        value = select(value < t.size() && t[value * 100'000'000L / 100'000'000L] > 3, sum,
                       first * t[1]);
    });
    EXPECT_THAT(std::span(x).first(6), ElementsAre(2, 2, 30, 30, 30, 2));
    const auto guarded = [](auto& value, auto t) { value = select(value < 5, t[value], 0); };
    EXPECT_THAT(for_each_source(x, table(squares), guarded), HasSubstr("? arg2[arg1[i]] : 0"));
}

TEST_F(Lambdas, HaveTheUsualMaths) {
    const auto maths = [](auto& x) {
        x = exp(x / 9) + log(x + 1) * sin(x) - cos(x) + pow(x, 1.5F) + atan2(x, 2.0F) + tanh(x) +
            cbrt(x) + hypot(x, 3.0F) + isnan(x) + isfinite(x);
    };
    std::vector<float> values = iota<float>(40);
    for_each(runtime, values, maths);
    for (std::size_t i = 0; i < values.size(); ++i) {
        auto expected = static_cast<float>(i);
        maths(expected);
        EXPECT_NEAR(values[i], expected, 1e-5 * expected);
    }
}

TEST_F(Lambdas, SpellEveryConstant) {
    using Limits = std::numeric_limits<std::int64_t>;
    expect_as_on_host(std::vector<std::int64_t>{1, -1, 5}, [](auto& x) {
        x = select(x == 1, Limits::min(), select(x < 0, std::numeric_limits<int>::min(), x - -3));
    });
    expect_as_on_host(std::vector<float>{0, 1, 2}, [](auto& x) {
        x = select(x == 0, -std::numeric_limits<float>::infinity(),
                   select(x == 1, 1e30F, 1 / (x * -0.0F)));
    });
}

TEST_F(Lambdas, WorkOnVectors) {
    std::vector<float3> points;
    points.reserve(300);
    for (int i = 0; i < 300; ++i) points.push_back({static_cast<float>(i), 4, -2});
    expect_as_on_host(points, [](auto& p) {
        const auto old = p;
        p += float3{1, 2, 3} * old.x;
        p = -p / 2 + old * dot(old, float3{0, 1, 1});
        p.z = select(old == float3{3, 4, -2}, length(old), p[2]);
    });
    expect_as_on_host(std::vector<uchar16>(n, uchar16{1, 2, 200}),
                      [](auto& v) { v = v * 2 + v[1]; });
}

TEST(Rebuilds, ComeOnlyOfACapturedValueThatChanges) {
    const auto spy = std::make_shared<Spy>();
    const Runtime runtime(spied(cpu(), spy), {.shares = std::vector<double>(), .cache_dir = ""});
    Ints x(n);
    static int global = 0;
    int captured = 0;
    std::vector<int> builds;
    const auto run = [&](int argument, std::size_t size) {
        const Ints sized(size);
        const int before = spy->builds;
        for_each(runtime, x, argument, table(sized), [&](auto& value, auto a, auto t) {
            value = a * 1000 + captured * 100 + (a * 0 + global) + t.size();
        });
        builds.push_back(spy->builds - before);
        EXPECT_THAT(x, Each(argument * 1000 + captured * 100 + global + static_cast<int>(size)));
    };
    for (int i = 1; i < 4; ++i) run(i, i);
    for (captured = 1; captured < 4; ++captured) run(1, 1);
    for (global = 1; global < 4; ++global) run(1, 1);
    EXPECT_THAT(builds, ElementsAre(1, 0, 0, 1, 0, 0, 1, 0, 0));
}

TEST_F(Lambdas, ACapturedValueMayChangeTheirShape) {
    Ints x(n);
    for (const int terms : {1, 3, 1, 80, 80}) {
        static int base = 0;
        ++base;
        for_each(runtime, x, [&](auto& value) {
            value = 0;
            for (int k = 0; k < terms; ++k) value += base;
        });
        EXPECT_THAT(x, Each(terms * base));
    }
}

TEST_F(Lambdas, Reduce) {
    const auto itself = [](auto x) { return x; };
    for (const std::size_t count : {1, 4096, 30'001}) {
        const auto x = runtime.array(iota<std::int64_t>(count, -5));
        const auto last = static_cast<std::int64_t>(count) - 6;
        EXPECT_EQ(transform_reduce(runtime, Reduction::sum, x, itself),
                  (last - 5) * (last + 6) / 2);
        EXPECT_EQ(transform_reduce(runtime, Reduction::max, x, itself), last);
    }
    EXPECT_EQ(transform_reduce(runtime, Reduction::sum, indices(10'000),
                               [](auto i) { return i % 4 == 0; }),
              2500);
    EXPECT_EQ(transform_reduce(runtime, Reduction::bit_xor, Ints{1, 3, 8}, itself), 10);
    EXPECT_EQ(transform_reduce(runtime, Reduction::min, std::vector<float>(), itself),
              std::numeric_limits<float>::infinity());

    Ints x = iota<int>(9000);
    EXPECT_EQ(transform_reduce(runtime, Reduction::min, x, [](auto& value) { return ++value; }), 1);
    EXPECT_EQ(x, iota<int>(9000, 1));
}

TEST_F(Lambdas, SumFloatsAlikeHoweverTheyAreDivided) {
    const auto term = [](auto i) { return 1 / cast<float>(i + 1); };
    const float divided = transform_reduce(runtime, Reduction::sum, indices(100'000), term);
    EXPECT_EQ(divided, transform_reduce(separate({1}), Reduction::sum, indices(100'000), term));
    double exact = 0;
    for (std::size_t i = 0; i < 100'000; ++i) exact += term(i);
    EXPECT_NEAR(divided, exact, 1e-5);
}

TEST_F(Lambdas, AreTracedByThreadsAtOnce) {
    const auto work = [&](int k) {
        Ints x(n);
        for (int round = 0; round < 20; ++round)
            for_each(runtime, x, [k](auto& value) { value += k; });
        return x;
    };
    auto other = std::async(std::launch::async, work, 2);
    EXPECT_THAT(work(3), Each(60));
    EXPECT_THAT(other.get(), Each(40));
}

TEST_F(Lambdas, MayNotChangePlainVariablesInTracedCode) {
    Ints x = iota<int>(n);
    const auto refusal = refuses("plain variable", "Traced<T>");
    EXPECT_THAT(
        [&] {
            for_each(runtime, x, [](auto& v) {
                int steps = 0;
                while_([&] { return v > 0; },
                       [&] {
                           v /= 2;
                           ++steps;
                       });
                v = steps;
            });
        },
        refusal);
    EXPECT_THAT(
        [&] {
            for_each(runtime, x, [](auto& v) {
                int sign = 1;
                if_(v < 0, [&] { sign = -1; });
                v *= sign;
            });
        },
        refusal);
    EXPECT_THAT(
        [&] {
            for_each(runtime, x, [](auto& v) {
                int k = 0;
                for_(0, v, [&](auto) { v += k++; });
            });
        },
        refusal);
    const auto passes_a_flag = [](auto& v) {
        int flag = 0;
        if_(v > 1, [&] { flag = 1; });
        if_(v >= 0, [&] { v = flag; });
    };
    const auto picks_an_operand = [](auto& v) {
        std::size_t k = 0;
        if_(v > 1, [&] { k = 1; });
        v = Vector<Traced<int>, 2>{10, 20}[k];
    };
    EXPECT_THAT([&] { for_each(runtime, x, passes_a_flag); }, refusal);
    EXPECT_THAT([&] { (void)for_each_source(x, picks_an_operand); }, refusal);
    EXPECT_THAT([&] { for_each(runtime, x, [k = 0](auto& v) mutable { v = k++; }); },
                refuses("that it captures"));
    EXPECT_EQ(x, iota<int>(n));
}

TEST_F(Lambdas, GuardsHoldThroughMinMaxAndAbs) {
    Ints x{0, 50, -4};
    const auto guarded = [](auto& v) { v = select(v != 0, yoke::abs(clamp(100 / v, -9, 7)), 3); };
    EXPECT_THAT(for_each_source(x, guarded), testing::Not(HasSubstr("const int v")));
    for_each(runtime, x, guarded);
    EXPECT_THAT(x, ElementsAre(3, 2, 9));
}

TEST_F(Lambdas, PromoteEnumsAsTheHostDoes) {
    enum Level { low = 0, high = 5 };
    std::vector<Level> levels{low, high, low};
    Ints x{-1, -1, 9};
    for_each(runtime, levels, x, [](auto& level, auto& v) {
        v = (v < high) + 10 * (level - 1 < 0);
        level = high;
    });
    EXPECT_THAT(x, ElementsAre(11, 1, 10));
    EXPECT_THAT(levels, Each(high));
}

TEST_F(Lambdas, SelectVectorsAndWalkFixedArrays) {
    std::vector<float2> points{{1, 2}, {3, 4}};
    std::vector<std::array<int, 3>> rows(2, {1, 2, 3});
    for_each(runtime, points, rows, [](auto& p, auto& row) {
        Vector<Traced<float>, 2> sum = float2{10, 20};
        for (auto& item : row) sum += ++item;
        p = select(p != float2{1, 2}, sum, float2{0, 0});
    });
    EXPECT_TRUE(points == (std::vector<float2>{{0, 0}, {19, 29}}));
    EXPECT_THAT(rows[1], ElementsAre(2, 3, 4));
}

TEST_F(Lambdas, MistakesAreRefused) {
    Ints x(n);
    const auto array = runtime.array(x);
    const auto add = [](auto& a, auto b) { a += b; };
    const auto look_up = [](auto& a, auto t) { a = t[0]; };
    EXPECT_THAT([&] { for_each(runtime, x, Ints(3), add); },
                refuses("argument 1 has 1000", "argument 2 has 3", "table()"));
    EXPECT_THAT([&] { for_each(runtime, x, table(x), look_up); },
                refuses("writes argument 1", "argument 2"));
    EXPECT_THAT([&] { for_each(runtime, array, table(array), look_up); },
                refuses("writes argument 1"));
    EXPECT_THAT([&] { for_each(runtime, std::span(x).first(9), std::span(x).subspan(1, 9), add); },
                refuses("writes argument 1"));
    EXPECT_THAT([&] { for_each(runtime, indices(), [](auto) {}); }, refuses("how many items"));
    EXPECT_THAT(
        [&] {
            (void)transform_reduce(runtime, Reduction::bit_or, x, [](auto v) { return v * 0.5F; });
        },
        refuses("bitwise", "float"));
    EXPECT_THAT([] { Traced<int>{1}; }, refuses("only within a lambda"));
    EXPECT_THAT([&] { for_each(runtime, x, [&](auto&) { for_each(runtime, x, x, add); }); },
                refuses("cannot call for_each"));
    EXPECT_THAT(
        [&] { for_each(runtime, x, [](auto& v) { for_(0, 1'000'000, [&](int k) { v += k; }); }); },
        refuses("200000 steps"));

    EXPECT_THAT(
        [&] {
            for_each(runtime, x, [](auto& v) {
                std::vector<std::optional<Traced<int>>> made(1);
                if_(v > 0, [&] { made[0].emplace(v); });
                v = *made[0];
            });
        },
        refuses("outside the yoke::if_"));
    std::optional<Traced<int>> kept;
    EXPECT_THAT(
        [&] { for_each(runtime, x, [&](auto& v) { if_(v > 0, [&] { kept.emplace(v); }); }); },
        refuses("plain variable"));
    EXPECT_THAT([&] { for_each(runtime, x, [&](auto& v) { v = *kept; }); }, refuses("kept beyond"));
    x.assign(n, 2);
    for_each(runtime, x, x, add);
    EXPECT_THAT(x, Each(4));
}

}  // namespace
}  // namespace yoke::test
