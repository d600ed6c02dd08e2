#include "library/element_types.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include <fmt/core.h>

#include <yoke/error.hpp>
#include <yoke/library.hpp>

namespace yoke {
namespace {

struct ScalarFacts {
    Scalar scalar;
    long double maximum;
    const char* maximum_macro;
};

template <class T>
constexpr ScalarFacts facts(const char* maximum_macro) {
    return {ElementType::of<T>().scalar, std::numeric_limits<T>::max(), maximum_macro};
}

constexpr std::array scalars{facts<std::int8_t>("CHAR_MAX"),  facts<std::uint8_t>("UCHAR_MAX"),
                             facts<std::int16_t>("SHRT_MAX"), facts<std::uint16_t>("USHRT_MAX"),
                             facts<std::int32_t>("INT_MAX"),  facts<std::uint32_t>("UINT_MAX"),
                             facts<std::int64_t>("LONG_MAX"), facts<std::uint64_t>("ULONG_MAX"),
                             facts<float>("FLT_MAX"),         facts<double>("DBL_MAX")};

const ScalarFacts& facts_of(ElementType type) {
    if (std::ranges::count(element_types(), type) == 0) {
        throw ArgumentError(
            fmt::format("{} is not an element type: those are the integer types, float and double, "
                        "in widths 1, 2, 3, 4, 8 and 16",
                        type.name()));
    }
    return *std::ranges::find(scalars, type.scalar, &ScalarFacts::scalar);
}

}  // namespace

const std::vector<ElementType>& element_types() {
    // It is never destroyed, since the destructor of a global may ask for it.
    static const auto& types = *[] {
        auto* const all = new std::vector<ElementType>;
        for (const ScalarFacts& each : scalars) {
            for (const std::size_t width : {1, 2, 3, 4, 8, 16}) {
                all->push_back(ElementType::of(each.scalar, width));
            }
        }
        return all;
    }();
    return types;
}

std::optional<ElementType> parse_element_type(std::string_view name) {
    const auto found = std::ranges::find(element_types(), name, &ElementType::name);
    return found != element_types().end() ? std::optional(*found) : std::nullopt;
}

long double maximum_of(ElementType type) {
    return facts_of(type).maximum;
}

std::map<std::string, std::string> detail::type_macros(ElementType type, const std::string& macro) {
    const char* maximum = facts_of(type).maximum_macro;
    const std::string scalar = ElementType::of(type.scalar).name();
    return {{macro, type.name()},
            {macro + "_SCALAR", scalar},
            {macro + "_WIDTH", std::to_string(type.width)},
            {macro + "_MAX", fmt::format("(({}){})", scalar, maximum)},
            {macro + "_CONVERT", "convert_" + type.name()}};
}

}  // namespace yoke
