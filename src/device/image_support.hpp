#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "plan/image_shape.hpp"

namespace yoke::detail {

/// Formats, by kind of image.
struct FormatSet {
    /// By kind and order, a bit for each channel type.
    std::array<std::uint16_t, image_kinds * channel_orders> types{};

    [[nodiscard]] bool has(ImageKind kind, ImageFormat format) const {
        return (types[index(kind, format)] & bit(format)) != 0;
    }
    void add(ImageKind kind, ImageFormat format) { types[index(kind, format)] |= bit(format); }
    void remove(ImageKind kind, ImageFormat format) {
        types[index(kind, format)] &= static_cast<std::uint16_t>(~bit(format));
    }

    static std::size_t index(ImageKind kind, ImageFormat format) {
        return static_cast<std::size_t>(kind) * channel_orders +
               static_cast<std::size_t>(format.order);
    }
    static std::uint16_t bit(ImageFormat format) {
        return static_cast<std::uint16_t>(1U << static_cast<unsigned>(format.type));
    }
};

/// The images that a device has. One that has none has no format.
struct ImageSupport {
    FormatSet readable{};
    FormatSet writable{};
    std::array<PixelExtent, image_kinds> max_extents{};
    bool pads_to_tiles = false;          ///< See memory_for().
    bool truncates_coordinates = false;  ///< See coordinate_bits().

    [[nodiscard]] const PixelExtent& max_extent(ImageKind kind) const {
        return max_extents[static_cast<std::size_t>(kind)];
    }
    [[nodiscard]] bool has(ImageKind kind, ImageFormat format) const {
        return readable.has(kind, format) || writable.has(kind, format);
    }
    [[nodiscard]] bool can_make(const ImageShape& image) const {
        return has(image.kind, image.format) && image.is_within(max_extent(image.kind));
    }

    /// The device memory that an image object takes.
    [[nodiscard]] std::uint64_t memory_for(const ImageShape& image) const;
    /// How many bits of a normalised coordinate's fraction a sampler keeps. Zero if it works in
    /// floats.
    [[nodiscard]] int coordinate_bits(const ImageShape& image) const;

    /// The formats and sizes that both have, with the padding of either.
    [[nodiscard]] ImageSupport shared_with(ImageSupport other) const {
        for (std::size_t i = 0; i < readable.types.size(); ++i) {
            other.readable.types[i] &= readable.types[i];
            other.writable.types[i] &= writable.types[i];
        }
        for (std::size_t kind = 0; kind < image_kinds; ++kind) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                std::uint32_t& side = other.max_extents[kind][axis];
                side = std::min(side, max_extents[kind][axis]);
            }
        }
        other.pads_to_tiles = other.pads_to_tiles || pads_to_tiles;
        return other;
    }
};

}  // namespace yoke::detail
