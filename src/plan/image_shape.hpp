#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include <yoke/image_format.hpp>

#include "plan/region.hpp"

namespace yoke::detail {

inline constexpr std::size_t image_kinds = static_cast<std::size_t>(ImageKind::image3d) + 1;
inline constexpr std::size_t channel_orders = static_cast<std::size_t>(ChannelOrder::abgr) + 1;
inline constexpr std::size_t channel_types = static_cast<std::size_t>(ChannelType::f32) + 1;

/// How many coordinates a pixel has. An array's layer is the last.
[[nodiscard]] constexpr std::size_t axes_of(ImageKind kind) {
    if (kind <= ImageKind::image1d_buffer) return 1;
    return kind <= ImageKind::image2d ? 2 : 3;
}

[[nodiscard]] constexpr bool has_layers(ImageKind kind) {
    return kind == ImageKind::image1d_array || kind == ImageKind::image2d_array;
}

/// Some pixels, by axis.
using PixelBox = std::array<Interval, 3>;
using PixelExtent = std::array<std::uint32_t, 3>;

/// How an image's pixels lie in its bytes: row after row and slice after slice, with no gaps.
struct ImageShape {
    ImageKind kind = ImageKind::image2d;
    ImageFormat format{};
    std::uint8_t pixel_bytes = 4;
    PixelExtent extent{1, 1, 1};

    /// Throws ArgumentError if OpenCL has no such format.
    [[nodiscard]] static ImageShape of(const ImageSize& size, ImageFormat format);

    /// The bytes from one pixel to the next along an axis. For axis 3, the size of the image.
    [[nodiscard]] std::uint64_t pitch(std::size_t axis) const;
    [[nodiscard]] std::uint64_t bytes() const { return pitch(3); }
    /// That of its last axis: of a row in two dimensions, and of a slice in three.
    [[nodiscard]] std::uint64_t outer_pitch() const { return pitch(axes_of(kind) - 1); }

    /// Along that axis, a part of it starts at a multiple of this. Drivers differ on how they round
    /// a layer that lies midway, and moving it by an even number changes that for none.
    [[nodiscard]] std::uint64_t window_alignment() const { return has_layers(kind) ? 2 : 1; }

    [[nodiscard]] PixelBox all() const;
    /// The box of the one pixel that has a byte.
    [[nodiscard]] PixelBox pixel_at(std::uint64_t byte) const;
    /// The smallest box that holds a region, which is not empty.
    [[nodiscard]] PixelBox box_around(const Region& region) const;
    [[nodiscard]] Region region_of(const PixelBox& box) const;
    /// That of an image which has only the box.
    [[nodiscard]] ImageShape cropped(const PixelBox& box) const;

    [[nodiscard]] bool is_within(const PixelExtent& limit) const {
        return extent[0] <= limit[0] && extent[1] <= limit[1] && extent[2] <= limit[2];
    }

    friend bool operator==(const ImageShape&, const ImageShape&) = default;
    friend bool operator<(const ImageShape& a, const ImageShape& b) {
        return std::tie(a.kind, a.format.order, a.format.type, a.extent) <
               std::tie(b.kind, b.format.order, b.format.type, b.extent);
    }
};

/// "640 x 480", with a side for each axis of the kind.
[[nodiscard]] std::string describe_extent(ImageKind kind, const PixelExtent& extent);
/// "image2d_t of 640 x 480 rgba unorm8".
[[nodiscard]] std::string describe(const ImageShape& image);

/// A box of an image that a part of a transfer covers.
struct TransferBox {
    PixelBox pixels;
    std::uint64_t row = 0;     ///< Of the transfer, in which it starts.
    std::uint64_t column = 0;  ///< The byte of that row.
    /// Its rows are the transfer's next ones. If not, all of it lies in that one.
    bool spans_rows = false;
};

/// Boxes that make up some whole pixels of an image, given as bytes. The largest is last.
[[nodiscard]] std::vector<TransferBox> transfer_boxes(const ImageShape& image, const Box& bytes);

/// A sampler as OpenCL C's constants make it up. Analysis takes it in this form.
[[nodiscard]] constexpr std::uint32_t sampler_bits(Sampler sampler) {
    return (sampler.normalised ? 1U : 0U) | static_cast<std::uint32_t>(sampler.addressing) << 1 |
           (sampler.filter == Filter::linear ? 0x20U : 0x10U);
}

[[nodiscard]] constexpr Sampler sampler_of(std::uint32_t bits) {
    return {static_cast<Addressing>(bits >> 1 & 7),
            (bits & 0x20) != 0 ? Filter::linear : Filter::nearest, (bits & 1) != 0};
}

}  // namespace yoke::detail
