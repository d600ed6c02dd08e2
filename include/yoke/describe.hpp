#pragma once

// The one header that needs Boost: 1.77 or later, for Boost.Describe.

#include <array>
#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include <boost/describe.hpp>
#include <boost/mp11/algorithm.hpp>

#include <yoke/detail/layout.hpp>

namespace yoke {
namespace detail {

template <class T>
requires boost::describe::has_describe_members<T>::value struct StructLayout<T> {
    static std::vector<Layout::Field> fields() {
        namespace describe = boost::describe;
        using Members =
            describe::describe_members<T, describe::mod_any_access | describe::mod_inherited>;
        // Only addresses are taken, so T need have no constructor that suits.
        alignas(T) static constexpr std::byte storage[sizeof(T)]{};
        const auto* const object = reinterpret_cast<const T*>(storage);
        std::vector<Layout::Field> fields;
        boost::mp11::mp_for_each<Members>([&](auto member) {
            const auto offset =
                reinterpret_cast<const std::byte*>(&(object->*member.pointer)) - storage;
            fields.push_back(
                {member.name, static_cast<std::size_t>(offset),
                 &layout_of<std::remove_cvref_t<decltype(object->*member.pointer)>>()});
        });
        return fields;
    }
};

}  // namespace detail

/// OpenCL C for described structs and those within them, with the host's layout. It fails to build
/// on a device that would put a field elsewhere. Give it as BuildOptions::preamble.
/// Throws ArgumentError for a packed struct, or for two of one name.
template <class... Structs>
[[nodiscard]] std::string struct_source() {
    const std::array<const detail::Layout*, sizeof...(Structs)> layouts{
        &detail::layout_of<Structs>()...};
    return detail::declare_structs(layouts);
}

}  // namespace yoke

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.

/// Describes a struct to Boost.Describe, and lets traced lambdas name its fields. Write it after
/// the struct, in the same namespace. Up to 52 fields; any that are left out keep their bytes.
///
///     struct Body { yoke::float3 position; float mass; };
///     YOKE_DESCRIBE(Body, position, mass)
#define YOKE_DESCRIBE(Struct, ...)                                                         \
    BOOST_DESCRIBE_STRUCT(Struct, (), (__VA_ARGS__))                                       \
    template <class YokeFields>                                                            \
    auto yoke_proxy(Struct*, YokeFields yoke_fields) {                                     \
        using YokeRest = typename YokeFields::template Rest<                               \
            Struct, BOOST_DESCRIBE_PP_FOR_EACH(YOKE_DETAIL_COUNT, Struct, __VA_ARGS__) 0>; \
        struct Proxy {                                                                     \
            BOOST_DESCRIBE_PP_FOR_EACH(YOKE_DETAIL_FIELD, Struct, __VA_ARGS__)             \
            YokeRest yoke_rest{};                                                          \
        };                                                                                 \
        return Proxy{BOOST_DESCRIBE_PP_FOR_EACH(YOKE_DETAIL_NEXT, Struct, __VA_ARGS__)     \
                         YokeRest(yoke_fields.place)};                                     \
    }
#define YOKE_DETAIL_COUNT(Struct, field) 1 +
#define YOKE_DETAIL_FIELD(Struct, field)                              \
    typename YokeFields::template Of<decltype(Struct::field)> field = \
        YokeFields::template initial<Struct, decltype(Struct::field)>(#field);
#define YOKE_DETAIL_NEXT(Struct, field) yoke_fields.template next<decltype(Struct::field)>(),
// NOLINTEND(bugprone-macro-parentheses)
