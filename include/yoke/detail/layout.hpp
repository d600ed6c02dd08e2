#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <yoke/element.hpp>

namespace yoke::detail {

/// Where the numbers of a C++ type lie in its bytes. There is one for each type, which never ends.
struct Layout {
    struct Field {
        const char* name;
        std::size_t offset;
        const Layout* layout;
    };

    ElementType type;              ///< Opaque for a struct or a fixed array.
    const Layout* item = nullptr;  ///< Of a fixed array.
    std::size_t count = 0;
    const char* signature = nullptr;  ///< Of a struct: what signature_of() gives.
    std::vector<Field> fields{};

    /// Of a struct: its padding, and its fields that are not described.
    [[nodiscard]] std::size_t undescribed_bytes() const {
        std::size_t bytes = type.size;
        for (const Field& field : fields) bytes -= field.layout->type.size;
        return bytes;
    }
};

/// Text that has the type's name in it.
template <class T>
const char* signature_of() {
    return __PRETTY_FUNCTION__;
}

template <class T>
struct FixedArray : std::false_type {};
template <class T, std::size_t N>
struct FixedArray<T[N]> : std::true_type {
    using Item = std::remove_cv_t<T>;
    static constexpr std::size_t count = N;
};
template <class T, std::size_t N>
struct FixedArray<std::array<T, N>> : FixedArray<T[N]> {};

/// <yoke/describe.hpp> specialises it.
template <class T>
struct StructLayout {
    static_assert(sizeof(T) == 0,
                  "yoke does not know this struct's fields: include <yoke/describe.hpp>, and write "
                  "YOKE_DESCRIBE(Name, field, ...) after the struct, in its namespace");
};

template <class T>
const Layout& layout_of() {
    static_assert(!std::is_same_v<T, long double>, "devices have no long double");
    static const Layout* const layout = [] {
        if constexpr (FixedArray<T>::value) {
            using Array = FixedArray<T>;
            return new Layout{ElementType::of<T>(), &layout_of<typename Array::Item>(),
                              Array::count};
        } else if constexpr (ElementType::of<T>().scalar != Scalar::opaque) {
            return new Layout{ElementType::of<T>()};
        } else {
            return new Layout{ElementType::of<T>(), nullptr, 0, signature_of<T>(),
                              StructLayout<T>::fields()};
        }
    }();
    return *layout;
}

[[nodiscard]] std::string declare_structs(std::span<const Layout* const> layouts);

}  // namespace yoke::detail
