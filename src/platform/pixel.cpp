#include "platform/pixel.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

namespace yoke::detail::platform {
namespace {

/// The component of a colour that each channel takes, in the order of memory: 'x' is padding.
std::string_view components_of(ChannelOrder order) {
    constexpr std::array<std::string_view, 16> all{"0",    "3",    "01",   "03",  "012", "0123",
                                                   "2103", "3012", "0",    "0",   "0x",  "01x",
                                                   "012",  "0123", "2103", "3210"};
    return all.at(static_cast<std::size_t>(order));
}

/// To the nearest, and to even from midway. It saturates, and NaN gives 0.
std::int32_t to_normalised(float value, float least, std::int32_t scale) {
    if (std::isnan(value)) return 0;
    return static_cast<std::int32_t>(
        std::nearbyint(std::clamp(value, least, 1.0F) * static_cast<float>(scale)));
}

std::uint32_t to_half(float value) {
    const std::uint32_t sign = std::signbit(value) ? 0x8000 : 0;
    const float size = std::fabs(value);
    if (std::isnan(value)) return sign | 0x7e00;
    if (size >= 65520.0F) return sign | 0x7c00;
    // A mantissa that rounds up carries into the exponent.
    const int exponent = std::max(size > 0 ? std::ilogb(size) : -14, -14);
    const auto mantissa =
        static_cast<std::uint32_t>(std::nearbyint(std::ldexp(size, 10 - exponent)));
    return sign | ((static_cast<std::uint32_t>(exponent + 14) << 10) + mantissa);
}

float to_srgb(float linear) {
    return linear < 0.0031308F ? 12.92F * linear : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

/// Only its low bytes count.
std::uint32_t channel_of(ChannelType type, std::uint32_t bits) {
    const auto real = std::bit_cast<float>(bits);
    const auto whole = static_cast<std::int32_t>(bits);
    switch (type) {
        case ChannelType::snorm8:
            return to_normalised(real, -1, 127);
        case ChannelType::snorm16:
            return to_normalised(real, -1, 32767);
        case ChannelType::unorm8:
            return to_normalised(real, 0, 255);
        case ChannelType::unorm16:
            return to_normalised(real, 0, 65535);
        case ChannelType::i8:
            return std::clamp(whole, -128, 127);
        case ChannelType::i16:
            return std::clamp(whole, -32768, 32767);
        case ChannelType::u8:
            return std::min(bits, 255U);
        case ChannelType::u16:
            return std::min(bits, 65535U);
        case ChannelType::f16:
            return to_half(real);
        default:
            return bits;
    }
}

/// The bits of red, green and blue in a pixel that is one integer. Zeros for any other.
std::array<int, 3> packed_bits_of(ChannelType type) {
    if (type == ChannelType::unorm565) return {5, 6, 5};
    if (type == ChannelType::unorm555) return {5, 5, 5};
    return type == ChannelType::unorm101010 ? std::array{10, 10, 10} : std::array{0, 0, 0};
}

}  // namespace

Bytes pixel_of(ImageFormat format, const void* colour) {
    std::array<std::uint32_t, 4> components{};
    std::memcpy(components.data(), colour, sizeof(components));
    const ElementType type = format.pixel_type();
    Bytes pixel(type.size);
    if (const auto widths = packed_bits_of(format.type); widths[0] != 0) {
        std::uint32_t packed = 0;
        for (std::size_t c = 0; c < 3; ++c)
            packed = packed << widths[c] |
                     to_normalised(std::bit_cast<float>(components[c]), 0, (1 << widths[c]) - 1);
        std::memcpy(pixel.data(), &packed, type.size);
        return pixel;
    }
    if (format.order == ChannelOrder::srgba || format.order == ChannelOrder::sbgra) {
        for (std::size_t c = 0; c < 3; ++c)
            components[c] =
                std::bit_cast<std::uint32_t>(to_srgb(std::bit_cast<float>(components[c])));
    }
    const std::size_t channel_bytes = ElementType::of(type.scalar).size;
    const std::string_view order = components_of(format.order);
    for (std::size_t c = 0; c < order.size() && order[c] != 'x'; ++c) {
        const std::uint32_t channel = channel_of(format.type, components[order[c] - '0']);
        std::memcpy(pixel.data() + c * channel_bytes, &channel, channel_bytes);
    }
    return pixel;
}

}  // namespace yoke::detail::platform
