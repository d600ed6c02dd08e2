// Random expressions, traced and run on the host.

#include <cmath>
#include <random>

#include "rounds.hpp"
#include "support/rig.hpp"

namespace yoke::test {
namespace {

template <class T>
using Plain = T;

/// Makes the same expression, for a seed, of plain or of traced numbers. Each operation has
/// operands of unlike types, so that C++'s conversions decide its value. None is undefined.
template <template <class> class As>
class Expression {
public:
    Expression(unsigned seed, const As<std::int64_t>& whole, const As<float>& real)
        : random_(seed), whole_(whole), real_(real) {}

    /// An integer of a random type, widened.
    As<std::int64_t> integer(int depth) {
        if (depth == 0)
            return below(3) == 0   ? As<std::int64_t>(whole_ >> below(50))
                   : below(2) == 0 ? As<std::int64_t>(static_cast<std::int64_t>(below(2001)) - 1000)
                                   : whole_;
        const As<std::int64_t> a = integer(depth - 1);
        const As<std::int64_t> b = integer(static_cast<int>(below(depth)));
        switch (below(8)) {
            case 0:
                return integers(cast<std::uint8_t>(a), cast<std::int8_t>(b));
            case 1:
                return integers(cast<std::int16_t>(a), cast<std::uint32_t>(b));
            case 2:
                return integers(cast<std::uint64_t>(a), cast<std::int32_t>(b));
            case 3:
                return integers(cast<std::uint32_t>(a), cast<std::int64_t>(cast<std::int32_t>(b)));
            case 4:
                return integers(cast<bool>(a & 1), cast<std::uint16_t>(b));
            case 5:
                return cast<std::int32_t>(clamp(floating(depth - 1) * 100, -1e9, 1e9));
            case 6:
                return floating(depth - 1) < cast<std::int16_t>(a);
            default:
                return loop(a, b);
        }
    }

    /// It stays finite.
    As<float> floating(int depth) {
        if (depth == 0)
            return below(2) == 0 ? real_ : As<float>(static_cast<float>(below(2000)) / 7 - 100);
        const As<float> a = floating(depth - 1);
        const As<float> b = floating(static_cast<int>(below(depth)));
        switch (below(9)) {
            case 0:
                return fmod(a * b + a, 1000.0F);
            case 1:
                return cast<float>(a - b * 0.1);
            case 2:
                return a / (abs(b) + 1);
            case 3:
                return sqrt(fabs(a)) + floor(b);
            case 4:
                return cast<std::uint8_t>(integer(depth - 1)) * 0.37F - a;
            case 5:
                return cast<float>(integer(depth - 1)) / 1e15F;
            case 6:
                return select(a < b || a > 50, -a, 3);
            case 7:
                return fmod(fma(a, b, 0.3F), 77.0F);
            default:
                return max(round(a), cast<std::int8_t>(integer(depth - 1)));
        }
    }

private:
    unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wbool-operation"
    template <class A, class B>
    As<std::int64_t> integers(const A& a, const B& b) {
        switch (below(12)) {
            case 0:
                return a + b;
            case 1:
                return a - b;
            case 2:
                return a * b;
            case 3:
                return a / (b | 1);
            case 4:
                return b % (a | 1);
            case 5:
                return (a & b) ^ (~b | 77);
            case 6:
                return a << (b & 15);
            case 7:
                return b >> (a & 7);
            case 8:
                return (a < b) + 2 * (a >= b && a != 1) - !b;
            case 9:
                return -a;
            case 10:
                return select((a & 2) == 0, a, b);
            default:
                return min(a, b);
        }
    }
#pragma GCC diagnostic pop

    As<std::int64_t> loop(const As<std::int64_t>& a, const As<std::int64_t>& b) {
        auto narrow = cast<std::uint8_t>(a);
        auto wide = cast<std::uint32_t>(b);
        const unsigned step = below(9);
        for_(0, cast<int>(b & 7), [&](const auto& k) {
            const auto before = narrow++;
            if_(
                before > 100, [&] { narrow = cast<std::uint8_t>(narrow * 3); },
                [&] { wide += before + step + cast<unsigned>(k); });
        });
        return narrow ^ wide;
    }

    std::mt19937 random_;
    As<std::int64_t> whole_;
    As<float> real_;
};

TEST(Expressions, HaveTheSameValuesTracedAndOnTheHost) {
    constexpr std::size_t n = 300;
    constexpr unsigned expressions = 16;
    using Wholes = std::array<std::int64_t, expressions>;
    using Reals = std::array<float, expressions>;
    const Runtime runtime = separate({1, 2});
    std::mt19937_64 random(1);
    std::vector<std::int64_t> wholes(n);
    std::vector<float> reals(n);
    for (std::size_t i = 0; i < n; ++i) {
        wholes[i] = static_cast<std::int64_t>(random()) >> (i % 63);
        reals[i] = static_cast<float>(random() % 200'000) / 999 - 100;
    }
    for (unsigned seed = 0; seed < 6 * expressions * lambda_rounds(); seed += expressions) {
        std::vector<Wholes> integers(n);
        std::vector<Reals> floats(n);
        for_each(runtime, wholes, reals, integers, floats,
                 [&](auto whole, auto real, auto& x, auto& y) {
                     for (unsigned e = 0; e < expressions; ++e) {
                         Expression<Traced> expression(seed + e, whole, real);
                         x[e] = expression.integer(3);
                         y[e] = expression.floating(3);
                     }
                 });
        for (std::size_t i = 0; i < n; ++i) {
            for (unsigned e = 0; e < expressions; ++e) {
                Expression<Plain> expression(seed + e, wholes[i], reals[i]);
                ASSERT_EQ(integers[i][e], expression.integer(3))
                    << "seed " << seed + e << ", item " << i;
                ASSERT_EQ(floats[i][e], expression.floating(3))
                    << "seed " << seed + e << ", item " << i;
            }
        }
    }
}

}  // namespace
}  // namespace yoke::test
