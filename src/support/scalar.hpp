#pragma once

#include <cstddef>
#include <cstdint>

#include <yoke/detail/inline_vector.hpp>
#include <yoke/element.hpp>

namespace yoke::detail {

/// Whether C++ has arithmetic for it.
constexpr bool is_number(Scalar scalar) {
    return scalar != Scalar::opaque && scalar != Scalar::f16;
}

/// Calls `visitor` with a zero of the C++ type of a scalar that is_number().
template <class Visitor>
auto visit_number(Scalar scalar, Visitor visitor) {
    switch (scalar) {
        case Scalar::i8:
            return visitor(std::int8_t{});
        case Scalar::u8:
            return visitor(std::uint8_t{});
        case Scalar::i16:
            return visitor(std::int16_t{});
        case Scalar::u16:
            return visitor(std::uint16_t{});
        case Scalar::i32:
            return visitor(std::int32_t{});
        case Scalar::u32:
            return visitor(std::uint32_t{});
        case Scalar::i64:
            return visitor(std::int64_t{});
        case Scalar::u64:
            return visitor(std::uint64_t{});
        case Scalar::f32:
            return visitor(float{});
        default:
            return visitor(double{});
    }
}

template <class T>
Bytes bytes_of(const T& value) {
    const auto* start = reinterpret_cast<const std::byte*>(&value);
    return {start, start + sizeof(T)};
}

}  // namespace yoke::detail
