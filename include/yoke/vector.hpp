#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <yoke/element.hpp>

namespace yoke {

template <class T>
class Traced;

namespace detail {

template <class T>
inline constexpr bool is_traced = false;
template <class T>
inline constexpr bool is_traced<Traced<T>> = true;

template <class T, std::size_t N>
inline constexpr std::size_t vector_alignment = std::is_arithmetic_v<T>
                                                    ? sizeof(T) * (N == 3 ? 4 : N)
                                                    : alignof(T);

template <class T>
concept Component = std::is_arithmetic_v<T> || is_traced<T>;

template <class T, std::size_t N, class Make>
constexpr Vector<T, N> make_vector(Make make) {
    return [&]<std::size_t... k>(std::index_sequence<k...>) {
        return Vector<T, N>{static_cast<T>(make(k))...};
    }
    (std::make_index_sequence<N>());
}

/// What a vector has whatever its width. `component` must name the one at `k`.
#define YOKE_VECTOR_MEMBERS(n, component)                                                \
    using value_type = T;                                                                \
    static constexpr std::size_t width = n;                                              \
    template <class U>                                                                   \
    requires std::is_same_v<U, Traced<T>>                                                \
    operator Vector<U, n>() const {                                                      \
        return detail::make_vector<U, n>([&](auto k) { return (*this)[k]; });            \
    }                                                                                    \
    constexpr T& operator[](std::size_t k) {                                             \
        return component;                                                                \
    }                                                                                    \
    constexpr const T& operator[](std::size_t k) const {                                 \
        return component;                                                                \
    }                                                                                    \
    template <class U>                                                                   \
    requires(detail::is_traced<T> && !std::is_same_v<T, U>) constexpr Vector& operator=( \
        const Vector<U, n>& other) {                                                     \
        for (std::size_t k = 0; k < (n); ++k) (*this)[k] = other[k];                     \
        return *this;                                                                    \
    }

}  // namespace detail

/// A vector with the size and the alignment that it has on a device: a float3 takes 16 bytes.
/// Up to four components are `x`, `y`, `z` and `w`.
template <class T, std::size_t N>
struct alignas(detail::vector_alignment<T, N>) Vector {
    static_assert(N == 8 || N == 16, "a vector has 2, 3, 4, 8 or 16 components");
    T s[N]{};
    YOKE_VECTOR_MEMBERS(N, s[k])
};
template <class T>
struct alignas(detail::vector_alignment<T, 2>) Vector<T, 2> {
    T x{}, y{};
    YOKE_VECTOR_MEMBERS(2, k == 0 ? x : y)
};
template <class T>
struct alignas(detail::vector_alignment<T, 3>) Vector<T, 3> {
    T x{}, y{}, z{};
    YOKE_VECTOR_MEMBERS(3, k == 0 ? x : k == 1 ? y : z)
};
template <class T>
struct alignas(detail::vector_alignment<T, 4>) Vector<T, 4> {
    T x{}, y{}, z{}, w{};
    YOKE_VECTOR_MEMBERS(4, k == 0 ? x : k == 1 ? y : k == 2 ? z : w)
};
#undef YOKE_VECTOR_MEMBERS

#define YOKE_VECTOR_NAMES(name, T) \
    using name##2 = Vector<T, 2>;  \
    using name##3 = Vector<T, 3>;  \
    using name##4 = Vector<T, 4>;  \
    using name##8 = Vector<T, 8>;  \
    using name##16 = Vector<T, 16>;
YOKE_VECTOR_NAMES(char, std::int8_t)
YOKE_VECTOR_NAMES(uchar, std::uint8_t)
YOKE_VECTOR_NAMES(short, std::int16_t)
YOKE_VECTOR_NAMES(ushort, std::uint16_t)
YOKE_VECTOR_NAMES(int, std::int32_t)
YOKE_VECTOR_NAMES(uint, std::uint32_t)
YOKE_VECTOR_NAMES(long, std::int64_t)
YOKE_VECTOR_NAMES(ulong, std::uint64_t)
YOKE_VECTOR_NAMES(float, float)
YOKE_VECTOR_NAMES(double, double)
#undef YOKE_VECTOR_NAMES

namespace detail {

/// T, or a traced T if U is traced.
template <class T, class U>
using TracedIf = std::conditional_t<is_traced<U> && !is_traced<T>, Traced<T>, T>;

/// A number as an operand beside a component T. Beside a float it becomes one, as on a device.
template <class T, class U>
constexpr auto beside(const U& number) {
    if constexpr (std::is_same_v<T, float> || std::is_same_v<T, Traced<float>>) {
        return static_cast<TracedIf<float, U>>(number);
    } else {
        return number;
    }
}

}  // namespace detail

// Arithmetic is by component, and the result has the type of the (first) vector.
#define YOKE_VECTOR_OPERATOR(op)                                                   \
    template <class T, class U, std::size_t N>                                     \
    constexpr auto operator op(const Vector<T, N>& a, const Vector<U, N>& b) {     \
        return detail::make_vector<detail::TracedIf<T, U>, N>(                     \
            [&](auto k) { return a[k] op b[k]; });                                 \
    }                                                                              \
    template <class T, detail::Component U, std::size_t N>                         \
    constexpr auto operator op(const Vector<T, N>& a, const U& b) {                \
        return detail::make_vector<detail::TracedIf<T, U>, N>(                     \
            [&](auto k) { return a[k] op detail::beside<T>(b); });                 \
    }                                                                              \
    template <class T, detail::Component U, std::size_t N>                         \
    constexpr auto operator op(const U& a, const Vector<T, N>& b) {                \
        return detail::make_vector<detail::TracedIf<T, U>, N>(                     \
            [&](auto k) { return detail::beside<T>(a) op b[k]; });                 \
    }                                                                              \
    template <class T, class U, std::size_t N>                                     \
    constexpr Vector<T, N>& operator op##=(Vector<T, N>& a, const U& b) {          \
        static_assert(std::is_assignable_v<T&, decltype((a op b)[0])>,             \
                      "a plain vector cannot take traced values; declare it as a " \
                      "yoke::Vector<yoke::Traced<T>, N>");                         \
        return a = a op b;                                                         \
    }
YOKE_VECTOR_OPERATOR(+)
YOKE_VECTOR_OPERATOR(-)
YOKE_VECTOR_OPERATOR(*)
YOKE_VECTOR_OPERATOR(/)
#undef YOKE_VECTOR_OPERATOR

template <class T, std::size_t N>
constexpr Vector<T, N> operator-(const Vector<T, N>& a) {
    return detail::make_vector<T, N>([&](auto k) { return -a[k]; });
}

template <class T, class U, std::size_t N>
constexpr auto operator==(const Vector<T, N>& a, const Vector<U, N>& b) {
    return [&]<std::size_t... k>(std::index_sequence<k...>) {
        return (... && (a[k] == b[k]));
    }
    (std::make_index_sequence<N>());
}

template <class T, class U, std::size_t N>
constexpr auto operator!=(const Vector<T, N>& a, const Vector<U, N>& b) {
    return !(a == b);
}

/// The sum of the products, from the first to the last.
template <class T, class U, std::size_t N>
constexpr auto dot(const Vector<T, N>& a, const Vector<U, N>& b) {
    return [&]<std::size_t... k>(std::index_sequence<k...>) {
        return (... + (a[k] * b[k]));
    }
    (std::make_index_sequence<N>());
}

}  // namespace yoke
