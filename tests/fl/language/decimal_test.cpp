#include "fl/language/decimal.hpp"

#include <gtest/gtest.h>

namespace yoke::fl::detail {
namespace {

Decimal number(std::string_view word) {
    return Decimal::parse(word).value();
}

TEST(Decimals, TenTenthsAreExactlyOne) {
    Decimal sum;
    for (int time = 0; time < 10; ++time) sum = sum.plus(number("0.1")).value();
    EXPECT_EQ(sum, Decimal::of(1));
}

TEST(Decimals, ALiteralIsDigitsWithAtMostOnePointAndAMinus) {
    for (const char* word : {"1", "0.25", ".5", "5.", "-3", "-.5", "007"}) {
        EXPECT_TRUE(Decimal::is_literal(word)) << word;
    }
    for (const char* word : {"", "-", ".", "1e3", "+1", "1.2.3", "0,5", "--1", "1-"}) {
        EXPECT_FALSE(Decimal::is_literal(word)) << word;
    }
}

TEST(Decimals, ResultsAreRoundedToTheNearestAndTiesToEven) {
    EXPECT_EQ(number("0.0000000005").text(), "0");
    EXPECT_EQ(number("0.00000000050000001").text(), "0.000000001");
    EXPECT_EQ(number("-0.0000000015").text(), "-0.000000002");
    EXPECT_EQ(number("-2").over(number("3"))->text(), "-0.666666667");
    EXPECT_EQ(number("90000.5").times(number("-90000"))->text(), "-8100045000");
    EXPECT_EQ(number("2.5").rounded(), 2);
    EXPECT_EQ(number("3.5").rounded(), 4);
    EXPECT_EQ(number("-2.5").rounded(), -2);
    EXPECT_EQ(number("-2.9").truncated(), -2);
}

TEST(Decimals, OverflowAndDivisionByZeroGiveNothing) {
    const Decimal max = number("9223372036.854775807");
    EXPECT_FALSE(Decimal::parse("9223372036.854775808"));
    EXPECT_FALSE(Decimal::parse(std::string(100, '9')));
    EXPECT_FALSE(max.plus(number("0.000000001")));
    EXPECT_FALSE(number("-1").minus(max));
    EXPECT_FALSE(max.times(max));
    EXPECT_FALSE(max.over(number("0.5")));
    EXPECT_FALSE(max.over(Decimal()));
}

TEST(Decimals, AFloatIsRoundedOnlyOnce) {
    EXPECT_EQ(number("0.1").to_float(), 0.1F);
    EXPECT_EQ(number("-0.7").to_double(), -0.7);
    // As a double, this is half way between two floats.
    EXPECT_EQ(number("16777217.000000001").to_float(), 16777218.0F);
}

}  // namespace
}  // namespace yoke::fl::detail
