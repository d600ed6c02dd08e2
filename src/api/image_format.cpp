#include <array>
#include <limits>

#include <fmt/core.h>

#include <yoke/image_format.hpp>
#include <yoke/kernel.hpp>

#include "plan/image_shape.hpp"

namespace yoke {
namespace {

struct OrderFacts {
    std::string_view name;
    std::size_t channels;
};

constexpr std::array<OrderFacts, detail::channel_orders> order_facts{{
    {"r", 1},
    {"a", 1},
    {"rg", 2},
    {"ra", 2},
    {"rgb", 3},
    {"rgba", 4},
    {"bgra", 4},
    {"argb", 4},
    {"intensity", 1},
    {"luminance", 1},
    {"rx", 1},
    {"rgx", 2},
    {"rgbx", 3},
    {"srgba", 4},
    {"sbgra", 4},
    {"abgr", 4},
}};

struct TypeFacts {
    std::string_view name;
    Scalar scalar;
};

constexpr std::array<TypeFacts, detail::channel_types> type_facts{{
    {"snorm8", Scalar::i8},
    {"snorm16", Scalar::i16},
    {"unorm8", Scalar::u8},
    {"unorm16", Scalar::u16},
    {"unorm565", Scalar::u16},
    {"unorm555", Scalar::u16},
    {"unorm101010", Scalar::u32},
    {"int8", Scalar::i8},
    {"int16", Scalar::i16},
    {"int32", Scalar::i32},
    {"uint8", Scalar::u8},
    {"uint16", Scalar::u16},
    {"uint32", Scalar::u32},
    {"float16", Scalar::f16},
    {"float32", Scalar::f32},
}};

template <class Table, class Enumeration>
const auto& entry_for(const Table& table, Enumeration value) {
    const auto index = static_cast<std::size_t>(value);
    if (index < table.size()) return table[index];
    throw ArgumentError(fmt::format("{} is no value of that enumeration", index));
}

}  // namespace

std::string_view to_string(ImageKind kind) {
    static constexpr std::array names{"image1d_t", "image1d_buffer_t", "image1d_array_t",
                                      "image2d_t", "image2d_array_t",  "image3d_t"};
    return entry_for(names, kind);
}

std::string_view to_string(ChannelOrder order) {
    return entry_for(order_facts, order).name;
}

std::string_view to_string(ChannelType type) {
    return entry_for(type_facts, type).name;
}

std::string_view to_string(ImageParameter::Access access) {
    static constexpr std::array names{"read_only", "write_only", "read_write"};
    return entry_for(names, access);
}

std::string ImageFormat::name() const {
    return fmt::format("{} {}", to_string(order), to_string(type));
}

ElementType ImageFormat::pixel_type() const {
    const std::size_t channels = entry_for(order_facts, order).channels;
    const bool is_packed = type >= ChannelType::unorm565 && type <= ChannelType::unorm101010;
    if (is_packed != (channels == 3)) {
        throw ArgumentError(fmt::format(
            "OpenCL has no format {}: {}", name(),
            is_packed ? "that type packs three channels, so its order is rgb"
                      : "three channels must be packed into one integer; use rgba instead"));
    }
    return ElementType::of(entry_for(type_facts, type).scalar, is_packed ? 1 : channels);
}

ImageSize::ImageSize(ImageKind kind, const Extent& extent) : kind_(kind), extent_(extent) {
    // Kernels have coordinates of 32 bits, and arrays a limit of 2^48 bytes.
    constexpr std::uint64_t max_side = std::numeric_limits<std::int32_t>::max();
    constexpr std::uint64_t max_pixels = std::uint64_t{1} << 44;
    const auto refuse = [&](std::string_view why) {
        throw ArgumentError(fmt::format("an {} cannot be {} x {} x {}: {}", to_string(kind),
                                        extent[0], extent[1], extent[2], why));
    };
    std::uint64_t room = max_pixels;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (extent[axis] == 0 || extent[axis] > max_side)
            refuse(fmt::format("each side is from 1 to {}", max_side));
        if (axis >= detail::axes_of(kind) && extent[axis] != 1) refuse("it has fewer sides");
        room /= extent[axis];
    }
    if (room == 0) refuse("that is past the limit of 2^44 pixels");
}

}  // namespace yoke
