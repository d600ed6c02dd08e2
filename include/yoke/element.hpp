#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace yoke {

/// OpenCL C's scalar types. `opaque` is any other type, such as a struct, known by its size alone.
enum class Scalar : std::uint8_t { opaque, i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };

template <class T, std::size_t N>
struct Vector;

namespace detail {
template <class T>
inline constexpr bool is_vector = false;
template <class T, std::size_t N>
inline constexpr bool is_vector<Vector<T, N>> = true;
}  // namespace detail

/// The type of an array's elements, or of a kernel's parameter.
struct ElementType {
    Scalar scalar = Scalar::opaque;
    std::size_t width = 1;  ///< Scalars in a vector: 1, 2, 3, 4, 8 or 16.
    std::size_t size = 0;   ///< Bytes, padding included: a float3 takes 16.

    /// A scalar, or a vector of `width` of them.
    [[nodiscard]] static constexpr ElementType of(Scalar scalar, std::size_t width = 1) {
        std::size_t bytes = 0;
        if (scalar == Scalar::i8 || scalar == Scalar::u8) bytes = 1;
        if (scalar == Scalar::i16 || scalar == Scalar::u16 || scalar == Scalar::f16) bytes = 2;
        if (scalar == Scalar::i32 || scalar == Scalar::u32 || scalar == Scalar::f32) bytes = 4;
        if (scalar == Scalar::i64 || scalar == Scalar::u64 || scalar == Scalar::f64) bytes = 8;
        return {scalar, width, bytes * (width == 3 ? 4 : width)};
    }

    /// The type that a C++ type has on a device.
    template <class T>
    [[nodiscard]] static constexpr ElementType of() {
        using Plain = std::remove_cv_t<T>;
        static_assert(std::is_trivially_copyable_v<Plain> && !std::is_pointer_v<Plain>,
                      "only trivially copyable values, and no pointers, can go to a device");
        if constexpr (std::is_enum_v<Plain>) {
            return of<std::underlying_type_t<Plain>>();
        } else if constexpr (detail::is_vector<Plain>) {
            return of(of<typename Plain::value_type>().scalar, Plain::width);
        } else if constexpr (std::is_same_v<Plain, float>) {
            return of(Scalar::f32);
        } else if constexpr (std::is_same_v<Plain, double>) {
            return of(Scalar::f64);
        } else if constexpr (std::is_integral_v<Plain> && sizeof(Plain) <= 8) {
            constexpr bool sign = std::is_signed_v<Plain> || std::is_same_v<Plain, char>;
            if (sizeof(Plain) == 1) return of(sign ? Scalar::i8 : Scalar::u8);
            if (sizeof(Plain) == 2) return of(sign ? Scalar::i16 : Scalar::u16);
            if (sizeof(Plain) == 4) return of(sign ? Scalar::i32 : Scalar::u32);
            return of(sign ? Scalar::i64 : Scalar::u64);
        } else {
            return {Scalar::opaque, 1, sizeof(Plain)};
        }
    }

    /// As OpenCL C spells it ("uchar4"), or "12-byte struct".
    [[nodiscard]] std::string name() const;

    friend bool operator==(const ElementType&, const ElementType&) = default;
};

}  // namespace yoke
