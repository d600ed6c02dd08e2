#include "io/value_conversion.hpp"

#include <cmath>
#include <limits>
#include <optional>

#include "files.hpp"

namespace yoke::test {
namespace {

template <class To, class From>
std::optional<To> converted(From from, const io::NpyType& from_type = npy_type<From>(),
                            const io::NpyType& to_type = npy_type<To>()) {
    To to{};
    const std::size_t count = io::convert_values(std::as_bytes(std::span(&from, 1)), from_type,
                                                 reinterpret_cast<std::byte*>(&to), to_type);
    return count == 1 ? std::optional(to) : std::nullopt;
}

/// A long double holds every integer of 64 bits.
template <class To, class From>
void expect_ends_convert_if_in_range() {
    for (const From end : {std::numeric_limits<From>::min(), std::numeric_limits<From>::max()}) {
        const auto exact = static_cast<long double>(end);
        const bool fits = exact >= static_cast<long double>(std::numeric_limits<To>::min()) &&
                          exact <= static_cast<long double>(std::numeric_limits<To>::max());
        EXPECT_EQ(converted<To>(end), fits ? std::optional(static_cast<To>(exact)) : std::nullopt)
            << +end << " as " << npy_type<To>().name();
    }
}

template <class... Types>
void expect_every_pair_converts() {
    const auto from = []<class From>(From) {
        (expect_ends_convert_if_in_range<Types, From>(), ...);
    };
    (from(Types{}), ...);
}

TEST(ValueConversion, IntegersConvertJustWhereTheyAreInRange) {
    expect_every_pair_converts<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                               std::uint32_t, std::int64_t, std::uint64_t>();
}

TEST(ValueConversion, RealsRoundButDoNotOverflow) {
    EXPECT_EQ(converted<float>(0.1), 0.1F);
    EXPECT_EQ(converted<double>(0.1L), 0.1);
    EXPECT_EQ(converted<float>(16'777'217), 16'777'216.0F);
    EXPECT_EQ(converted<float>(-HUGE_VAL), -HUGE_VALF);
    EXPECT_EQ(converted<float>(1e300), std::nullopt);
    EXPECT_EQ(converted<std::int64_t>(0x1p63), std::nullopt);
    EXPECT_EQ(converted<int>(std::nan("")), std::nullopt);
}

TEST(ValueConversion, BoolsAreZeroAndOne) {
    const io::NpyType boolean{io::NpyType::Kind::boolean, 1};
    EXPECT_EQ(converted<float>(std::uint8_t{255}, boolean), 1.0F);
    EXPECT_EQ(converted<std::uint8_t>(1, npy_type<int>(), boolean), 1);
    EXPECT_EQ(converted<std::uint8_t>(2, npy_type<int>(), boolean), std::nullopt);
}

TEST(ValueConversion, HalvesAreThoseOfIeee754) {
    const io::NpyType half{io::NpyType::Kind::floating, 2};
    const auto bits_of = [&](double value) {
        return converted<std::uint16_t>(value, npy_type<double>(), half);
    };
    const std::vector<std::pair<std::uint16_t, double>> exact{
        {0, 0},       {1, 0x1p-24},     {0x03FF, 0x3FFp-24}, {0x0400, 0x1p-14}, {0x3C01, 0x1.004p0},
        {0xC000, -2}, {0x7BFF, 65'504}, {0xFC00, -HUGE_VAL}};
    for (const auto& [bits, value] : exact) {
        EXPECT_EQ(converted<double>(bits, half), value);
        EXPECT_EQ(bits_of(value), bits);
    }
    // Ties go to the even neighbour.
    EXPECT_EQ(bits_of(0x1.002p0), 0x3C00);
    EXPECT_EQ(bits_of(0x1.006p0), 0x3C02);
    EXPECT_EQ(bits_of(65'519), 0x7BFF);
    EXPECT_EQ(bits_of(65'520), std::nullopt);
}

}  // namespace
}  // namespace yoke::test
