#include "io/value_conversion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

namespace yoke::io {
namespace {

/// IEEE 754's binary16, which C++20 lacks.
struct Half {
    static constexpr std::uint16_t sign = 0x8000;
    static constexpr std::uint16_t infinity = 0x7C00;
    static constexpr std::uint16_t nan = 0x7E00;
    static constexpr int fraction_bits = 10;
    static constexpr int min_exponent = -14;
    static constexpr double max = 65'504;

    std::uint16_t bits;
};

/// NumPy's bool, of which any byte is a valid value.
struct Flag {
    std::uint8_t byte;
};

template <class T>
T value_of(T number) {
    return number;
}

int value_of(Flag flag) {
    return flag.byte != 0 ? 1 : 0;
}

double value_of(Half half) {
    const int magnitude = half.bits & ~Half::sign;
    const int scale = std::max((magnitude >> Half::fraction_bits) - 1, 0);
    double value = std::ldexp(magnitude - (scale << Half::fraction_bits),
                              scale + Half::min_exponent - Half::fraction_bits);
    if (magnitude == Half::infinity) value = std::numeric_limits<double>::infinity();
    if (magnitude > Half::infinity) value = std::numeric_limits<double>::quiet_NaN();
    return (half.bits & Half::sign) != 0 ? -value : value;
}

template <class From, class To>
bool assign(From from, To& to) {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::is_floating_point_v<To>) {
        to = static_cast<To>(from);
        return std::isfinite(to) || !std::isfinite(from);
    } else if constexpr (std::is_floating_point_v<From>) {
        // The lowest value, and one past the highest, are exact as reals.
        const bool fits = from >= static_cast<From>(Limits::min()) &&
                          from < std::ldexp(From{1}, Limits::digits) && from == std::trunc(from);
        if (fits) to = static_cast<To>(from);
        return fits;
    } else {
        to = static_cast<To>(+from);
        return std::in_range<To>(from);
    }
}

template <class From>
bool assign(From from, Flag& to) {
    return assign(from, to.byte) && to.byte <= 1;
}

template <class From>
bool assign(From from, Half& to) {
    double value = 0;
    if (!assign(from, value)) return false;
    int magnitude = std::isnan(value) ? Half::nan : Half::infinity;
    if (std::isfinite(value)) {
        const int exponent = std::max(std::ilogb(value), Half::min_exponent);
        const double units = std::ldexp(std::abs(value), Half::fraction_bits - exponent);
        magnitude = ((exponent - Half::min_exponent) << Half::fraction_bits) +
                    static_cast<int>(std::nearbyint(units));
        if (magnitude >= Half::infinity) return false;
    }
    to.bits = static_cast<std::uint16_t>(magnitude | (std::signbit(value) ? Half::sign : 0));
    return true;
}

/// Calls `visitor` with a zero of the C++ type. False if there is none.
template <class Visitor>
bool visit_type(const NpyType& type, Visitor visitor) {
    const auto one_of = [&](auto... zeros) {
        return ((sizeof zeros == type.size && (visitor(zeros), true)) || ...);
    };
    switch (type.kind) {
        case NpyType::Kind::boolean:
            return one_of(Flag{});
        case NpyType::Kind::signed_integer:
            return one_of(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
        case NpyType::Kind::unsigned_integer:
            return one_of(std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
        case NpyType::Kind::floating:
            return one_of(Half{}, 0.0F, 0.0, 0.0L);
        default:
            return false;
    }
}

}  // namespace

bool is_number(const NpyType& type) {
    return visit_type(type, [](auto) {});
}

std::size_t convert_values(std::span<const std::byte> from, const NpyType& from_type, std::byte* to,
                           const NpyType& to_type) {
    std::size_t done = 0;
    visit_type(from_type, [&](auto given) {
        visit_type(to_type, [&](auto wanted) {
            for (; done < from.size() / sizeof given; ++done) {
                std::memcpy(&given, &from[done * sizeof given], sizeof given);
                if (!assign(value_of(given), wanted)) return;
                std::memcpy(to + done * sizeof wanted, &wanted, sizeof wanted);
            }
        });
    });
    return done;
}

bool convert_value(Value value, std::byte* to, const NpyType& to_type) {
    bool fits = false;
    visit_type(to_type, [&](auto wanted) {
        fits = std::visit([&](auto given) { return assign(given, wanted); }, value);
        std::memcpy(to, &wanted, sizeof wanted);
    });
    return fits;
}

std::string format_value(const std::byte* bytes, const NpyType& type) {
    std::string text;
    visit_type(type, [&](auto given) {
        std::memcpy(&given, bytes, sizeof given);
        text = fmt::to_string(+value_of(given));
    });
    return text;
}

std::string describe_values(const NpyType& type) {
    std::string text;
    visit_type(type, [&]<class T>(T) {
        using Limits = std::numeric_limits<T>;
        if constexpr (std::is_same_v<T, Flag>) {
            text = "0 and 1";
        } else if constexpr (std::is_integral_v<T>) {
            text = fmt::format("whole numbers from {} to {}", +Limits::min(), +Limits::max());
        } else if constexpr (std::is_same_v<T, Half>) {
            text = fmt::format("numbers from -{0} to {0}", Half::max);
        } else {
            text = fmt::format("numbers from -{0} to {0}", Limits::max());
        }
    });
    return text;
}

}  // namespace yoke::io
