// Random programs whose results turn on C++'s order of evaluation, traced and run on the host.

#include <random>

#include "rounds.hpp"
#include "support/rig.hpp"

namespace yoke::test {
namespace {

constexpr unsigned row_length = 4;
constexpr unsigned operations = 18;
using Row = std::array<unsigned, row_length>;

struct Step {
    unsigned operation = 0;
    unsigned number = 0;
    std::vector<Step> operands{};
};

Step random_step(std::mt19937& random, unsigned depth) {
    Step step{depth == 0 ? 0 : 1 + static_cast<unsigned>(random() % (operations - 1)),
              static_cast<unsigned>(random() % 1000)};
    for (int k = 0; k < 2 && depth > 0; ++k)
        step.operands.push_back(
            random_step(random, k == 0 ? depth - 1 : static_cast<unsigned>(random() % depth)));
    return step;
}

/// Nearly every step assigns, and C++17 fixes the order wherever two meet in one expression.
template <class Number, class Cells, class Table>
class Machine {
public:
    Machine(Cells& row, const Table& table) : row_(row), table_(table), x_(row[0]), y_(row[1]) {}

#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsequence-point"
#endif
    Number run(const Step& step) {
        const auto a = [&] { return run(step.operands[0]); };
        const auto b = [&] { return run(step.operands[1]); };
        Number& own = step.number % 2 == 0 ? x_ : y_;
        auto& cell = row_[step.number % row_length];
        switch (step.operation) {
            case 0:
                return step.number % 3 == 0 ? Number(own++) : Number(cell += step.number);
            case 1:
                return a() % 3 != 0 && b() % 2 == 0;
            case 2:
                return a() % 3 == 0 || b() % 2 == 0;
            case 3:
                return (own & 1U) == 0 && ++own % 3 != 0 && (a() % 2 == 0 || (cell = b()) > 5);
            case 4:
                // The left operand is a variable, which the right one changes.
                own &= 1U;
                return own || (own = a() % 2, b() % 2 == 0);
            case 5:
                return a() % 2 == 0 && step.number % 3 == 0;
            case 6:
                return row_[own++ % row_length] = own;
            case 7:
                return row_[(own += 3) % row_length] += operand(own);
            case 8:
                return row_[a() % row_length] ^= operand(own);
            case 9:
                return row_[a() % row_length] = b();
            case 10:
                return own << (own++ % 8);
            case 11:
                return cell >> (a() % 8);
            case 12:
                return own *= a() | 1U;
            case 13:
                if_(
                    a() % 2 == 0 && own-- % 4 != 0, [&] { cell = b(); }, [&] { own += 7; });
                return own;
            case 14: {
                Number turns = 0U;
                while_([&] { return turns++ < 3 && a() % 4 != 0; }, [&] { own += b(); });
                return turns;
            }
            case 15: {
                // A reference keeps to the element that its index chose.
                auto& chosen = row_[own % row_length];
                const Number before = chosen;
                own = a();
                chosen += b();
                return chosen - before;
            }
            case 16:
                std::swap(own, row_[y_ % row_length]);
                return a();
            default:
                return look_up(a() % 16 * 200'000'000U);
        }
    }
#pragma GCC diagnostic pop

    Number finish() {
        return x_ * 31 + y_;
    }

private:
    /// GCC reads a plain variable on the right of `+=` too late, so the host is given a copy.
    static decltype(auto) operand(Number& variable) {
        if constexpr (std::is_same_v<Number, unsigned>)
            return +variable;
        else
            return variable;
    }

    /// The index is mostly far outside the table, and the element has two uses.
    Number look_up(const Number& index) {
        const auto square = [](auto value) { return value * value; };
        if constexpr (std::is_same_v<Number, unsigned>)
            return index < table_.size() ? square(table_[index]) : 1U;
        else
            return select(index < table_.size(), square(table_[index]), 1U);
    }

    Cells& row_;
    const Table& table_;
    Number x_;
    Number y_;
};

TEST(OrderOfEvaluation, IsThatOfTheHost) {
    constexpr std::size_t items = 200;
    constexpr unsigned programs = 24;
    const Runtime runtime = separate({1});
    const std::vector<unsigned> lookups{3, 5};
    for (unsigned seed = 0; seed < lambda_rounds(); ++seed) {
        std::mt19937 random(seed);
        std::vector<Step> steps;
        while (steps.size() < programs) steps.push_back(random_step(random, 3));
        std::vector<std::array<Row, programs>> rows(items);
        for (auto& item : rows) {
            for (Row& row : item) std::ranges::generate(row, [&] { return random() % 100; });
        }
        const auto run = [&](auto& item, const auto& numbers) {
            for (unsigned p = 0; p < programs; ++p) {
                auto& row = item[p];
                using Number = std::remove_reference_t<decltype(row[0])>;
                Machine<Number, std::remove_reference_t<decltype(row)>,
                        std::remove_cvref_t<decltype(numbers)>>
                    machine(row, numbers);
                const Number result = machine.run(steps[p]);
                row[0] += result * 1001 + machine.finish();
            }
        };
        auto expected = rows;
        for (auto& item : expected) run(item, lookups);
        for_each(runtime, rows, table(lookups), run);
        for (std::size_t i = 0; i < items; ++i) {
            for (unsigned p = 0; p < programs; ++p)
                ASSERT_EQ(rows[i][p], expected[i][p]) << "seed " << seed << ", program " << p;
        }
    }
}

TEST(OrderOfEvaluation, APlainLeftOperandIsRightOrRefused) {
    const Runtime runtime = separate({1});
    std::vector<int> x{1, 2};
    const auto count_if = [&](auto make_condition) {
        for_each(runtime, x, [&](auto& v) { if_(make_condition(v), [&] { v += 10; }); });
    };
    const bool yes = true;
    count_if([&](auto& v) { return yes && ++v > 2; });
    count_if([&](auto& v) { return (!yes && v > 0) || (Traced<bool>(!yes) && ++v > 0); });
    EXPECT_THAT([&] { count_if([&](auto& v) { return yes || ++v > 0; }); },
                refuses("a plain true on the left of ||", "Traced<bool>"));
    EXPECT_THAT(x, testing::ElementsAre(2, 13));
}

}  // namespace
}  // namespace yoke::test
