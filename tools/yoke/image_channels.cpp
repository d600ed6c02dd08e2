#include "image_channels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "io/value_conversion.hpp"
#include "numpy_types.hpp"

namespace yoke::cli {
namespace {

/// Values go through floats in blocks, so that no second copy of an image is made.
constexpr std::size_t floats_per_block = 4096;

io::NpyType numpy_type_of(ChannelType type) {
    return numpy_type(ImageFormat{ChannelOrder::r, type}.pixel_type().scalar);
}

/// Gives `use` each block as floats, and the index of its first.
template <class Use>
void for_each_block(std::span<const std::byte> values, const io::NpyType& type, Use use) {
    std::array<float, floats_per_block> block{};
    const std::size_t count = values.size() / type.size;
    for (std::size_t first = 0; first < count; first += block.size()) {
        const std::span some = std::span(block).first(std::min(block.size(), count - first));
        (void)io::convert_values(values.subspan(first * type.size, some.size() * type.size), type,
                                 std::as_writable_bytes(some).data(), numpy_type(Scalar::f32));
        use(some, first);
    }
}

}  // namespace

ChannelType channel_type_for(const io::NpyType& stored, std::optional<Scalar> seen) {
    using enum ChannelType;
    using enum io::NpyType::Kind;
    if (stored.kind == floating) return stored.size == 2 ? f16 : f32;
    const bool is_signed = stored.kind == signed_integer;
    if (seen.value_or(Scalar::f32) == Scalar::f32) {
        if (stored.size > 2 || stored.kind == boolean) return f32;
        if (stored.size == 1) return is_signed ? snorm8 : unorm8;
        return is_signed ? snorm16 : unorm16;
    }
    // Unsigned values need a wider signed type.
    const bool wants_sign = seen == Scalar::i32;
    const std::size_t size =
        wants_sign && stored.kind == unsigned_integer ? 2 * stored.size : stored.size;
    if (size == 1) return wants_sign ? i8 : u8;
    if (size == 2) return wants_sign ? i16 : u16;
    return wants_sign ? i32 : u32;
}

bool holds_samples(ChannelType type) {
    using enum ChannelType;
    return type == unorm8 || type == unorm16 || type == u8 || type == u16;
}

std::optional<io::PixelFormat> picture_format_for(ImageFormat format, unsigned bits) {
    using enum ChannelOrder;
    const bool is_grey =
        format.order == r || format.order == luminance || format.order == intensity;
    const bool is_signed_fraction =
        format.type == ChannelType::snorm8 || format.type == ChannelType::snorm16;
    if ((!is_grey && format.order != rgba && format.order != srgba) || is_signed_fraction)
        return std::nullopt;
    const auto own_bits = static_cast<unsigned>(8 * numpy_type_of(format.type).size);
    return io::PixelFormat{is_grey ? 1U : 4U, holds_samples(format.type) ? own_bits : bits};
}

bool samples_to_channels(std::span<const std::byte> samples, unsigned bits, ChannelType type,
                         std::span<std::byte> channels) {
    const io::NpyType from{io::NpyType::Kind::unsigned_integer, bits / 8};
    const io::NpyType to = numpy_type_of(type);
    if (to.kind != io::NpyType::Kind::floating)
        return io::convert_values(samples, from, channels.data(), to) * from.size == samples.size();
    const auto white = static_cast<float>((1U << bits) - 1);
    for_each_block(samples, from, [&](std::span<float> values, std::size_t first) {
        for (float& value : values) value /= white;
        (void)io::convert_values(std::as_bytes(values), numpy_type(Scalar::f32),
                                 &channels[first * to.size], to);
    });
    return true;
}

std::vector<std::byte> floats_to_samples(std::span<const std::byte> channels,
                                         const io::NpyType& type) {
    std::vector<std::byte> samples(channels.size() / type.size);
    for_each_block(channels, type, [&](std::span<const float> values, std::size_t first) {
        std::ranges::transform(values, &samples[first], [](float value) {
            return static_cast<std::byte>(
                std::lrint(255 * std::fmin(std::fmax(value, 0.0F), 1.0F)));
        });
    });
    return samples;
}

void add_alpha(std::span<std::byte> pixels, ImageFormat format) {
    const io::NpyType type = numpy_type_of(format.type);
    const std::size_t size = type.size;
    const bool is_signed = type.kind == io::NpyType::Kind::signed_integer;
    const std::uint64_t largest = (std::uint64_t{1} << (8 * size - (is_signed ? 1 : 0))) - 1;
    std::array<std::byte, 4> alpha{};
    (void)io::convert_value(type.kind == io::NpyType::Kind::floating ? 1 : largest, alpha.data(),
                            type);
    for (std::size_t pixel = pixels.size() / (4 * size); pixel-- > 0;) {
        std::memmove(&pixels[4 * size * pixel], &pixels[3 * size * pixel], 3 * size);
        std::memcpy(&pixels[4 * size * pixel + 3 * size], alpha.data(), size);
    }
}

}  // namespace yoke::cli
