#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include <yoke/array.hpp>
#include <yoke/detail/inline_vector.hpp>
#include <yoke/element.hpp>
#include <yoke/image_format.hpp>
#include <yoke/range.hpp>

namespace yoke {

/// How the devices' private copies of a reduce() argument are merged.
enum class Reduction : std::uint8_t { sum, min, max, bit_and, bit_or, bit_xor };

/// Id i touches `extent` elements from `offset + i * stride`; and if there are several `rows`, the
/// same again every `pitch` elements. Column i of a w x h matrix is `{.rows = h, .pitch = w}`.
struct Stride {
    std::int64_t offset = 0;
    std::int64_t stride = 1;
    std::uint64_t extent = 1;
    std::uint64_t rows = 1;
    std::uint64_t pitch = 0;
    std::optional<std::size_t> dimension{};  ///< Of the id, from 0. By default, the last.

    friend bool operator==(const Stride&, const Stride&) = default;
};

namespace detail {

template <class R>
concept Contiguous = std::ranges::contiguous_range<R> && std::ranges::sized_range<R>;

template <class T>
concept Numeric = std::is_arithmetic_v<T> || std::is_enum_v<T>;

template <class T>
concept Struct = (std::is_class_v<T> || std::is_union_v<T>)&&std::is_trivially_copyable_v<T> &&
                 !std::ranges::range<T>;

/// The caller's memory: a vector, span or the like.
struct HostMemory {
    void* data = nullptr;
    std::size_t count = 0;
    ElementType type;
    bool read_only = false;
    bool is_value = false;  ///< A std::array or C array, which a by-value parameter takes too.

    template <Contiguous R>
    static HostMemory of(R&& values) {
        using Element = std::remove_reference_t<std::ranges::range_reference_t<R>>;
        return {const_cast<std::remove_const_t<Element>*>(std::ranges::data(values)),
                std::ranges::size(values), ElementType::of<Element>(), std::is_const_v<Element>,
                std::is_trivially_copyable_v<std::remove_cvref_t<R>> &&
                    !std::ranges::view<std::remove_cvref_t<R>>};
    }
};

/// A struct or a vector, by value.
struct Composite {
    ElementType type;
    Bytes bytes;
};

struct Port;
enum class PortKind : std::uint8_t { input, value, link, output, round };

struct LocalMemory {
    ElementType type;
    std::uint64_t count = 0;
};

/// What the caller says of the elements that a kernel touches.
struct Declaration {
    enum class Kind : std::uint8_t { none, whole, split, halo, per_group, strided, reduce };
    Kind kind = Kind::none;
    std::optional<std::uint64_t> elements{};  ///< For each id, or each work-group.
    std::uint64_t radius = 0;
    Reduction reduction = Reduction::sum;
    bool overwrite = false;
    Stride stride{};

    friend bool operator==(const Declaration&, const Declaration&) = default;
};

}  // namespace detail

/// Anything that a kernel takes: a number, a struct or vector by value, an Array, a std::vector or
/// span, an Image, a Sampler, local(), or one of these with a declared footprint or a name.
/// Launches convert to it.
class Argument {
public:
    template <detail::Numeric T>
    Argument(T number) {
        if constexpr (std::is_enum_v<T>) {
            *this = Argument(static_cast<std::underlying_type_t<T>>(number));
        } else if constexpr (std::is_floating_point_v<T>) {
            value_ = static_cast<double>(number);
        } else if constexpr (std::is_signed_v<T>) {
            value_ = static_cast<std::int64_t>(number);
        } else {
            value_ = static_cast<std::uint64_t>(number);
        }
    }

    template <detail::Struct T>
    Argument(const T& value) {
        const auto* bytes = reinterpret_cast<const std::byte*>(&value);
        value_ = detail::Composite{ElementType::of<T>(), detail::Bytes(bytes, bytes + sizeof(T))};
    }

    template <detail::Contiguous R>
    Argument(R&& values) {
        if constexpr (std::ranges::borrowed_range<R>) {
            value_ = detail::HostMemory::of(values);
        } else {
            const auto kept = std::make_shared<std::remove_cvref_t<R>>(std::forward<R>(values));
            value_ = detail::HostMemory::of(std::as_const(*kept));
            temporary_ = kept;
        }
    }

    Argument(const AnyArray& array) : value_(array) {}
    Argument(const Sampler& sampler) : value_(sampler) {}
    explicit Argument(detail::LocalMemory memory) : value_(memory) {}
    explicit Argument(std::shared_ptr<const detail::Port> port) : value_(std::move(port)) {}

private:
    friend struct detail::Internals;

    std::variant<std::int64_t, std::uint64_t, double, detail::Composite, AnyArray,
                 detail::HostMemory, detail::LocalMemory, std::shared_ptr<const detail::Port>,
                 Sampler>
        value_;
    std::shared_ptr<const void> temporary_;  ///< A temporary container is kept, and is read-only.
    detail::Declaration declaration_;
    std::string name_;
};

/// An argument for the parameter of that name, wherever it stands in the call.
[[nodiscard]] Argument arg(std::string name, Argument value);

/// Local memory of `count` elements for each work-group.
[[nodiscard]] inline Argument local(ElementType type, Count count) {
    return Argument(detail::LocalMemory{type, count});
}
template <class T>
[[nodiscard]] Argument local(Count count) {
    return local(ElementType::of<T>(), count);
}

// Footprints, for where yoke cannot infer one. They are trusted unless it disproves them, and count
// elements of the parameter's own type. "Id" is the global id of the range's last dimension, offset
// included. A kernel only reads through a `const` pointer, unless its source casts that away.

/// Any item may touch any element. If the kernel may write, the launch stays on one device.
[[nodiscard]] Argument whole(Argument array);

/// Each item touches its own element. The array has exactly one for each item of the range.
[[nodiscard]] Argument split(Argument array);

/// Id i touches elements [i * per_id, (i + 1) * per_id).
[[nodiscard]] Argument split(Argument array, Count per_id);

/// As split(), and id i also reads the elements of `radius` ids on either side.
[[nodiscard]] Argument halo(Argument array, Count radius);
[[nodiscard]] Argument halo(Argument array, Count radius, Count per_id);

/// Work-group g touches elements [g * elements, (g + 1) * elements). Groups are numbered with the
/// first dimension running fastest. The range needs a group size.
[[nodiscard]] Argument per_group(Argument array, Count elements = 1);

/// For offsets, padded rows, reversed order, columns and planes.
[[nodiscard]] Argument strided(Argument array, const Stride& stride);

/// Items only accumulate into the array with `op`, by atomics or, for flags, by storing one value.
/// Devices work on private copies, which are merged with the old contents.
[[nodiscard]] Argument reduce(Argument array, Reduction op);

/// The kernel sets every element of a split(), per_group(), strided() or whole() footprint before
/// reading it, so the old contents are not sent.
[[nodiscard]] Argument overwrite(Argument footprint);

}  // namespace yoke
