#pragma once

// What describes an image and its samplers. These are plain values.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include <yoke/element.hpp>
#include <yoke/range.hpp>

namespace yoke {

/// OpenCL C's image types, without their `_t`.
enum class ImageKind : std::uint8_t {
    image1d,
    image1d_buffer,
    image1d_array,
    image2d,
    image2d_array,
    image3d,
};

/// A pixel's channels, in the order in which they lie in memory.
enum class ChannelOrder : std::uint8_t {
    r,
    a,
    rg,
    ra,
    rgb,  ///< Only with a packed type, as is rgbx.
    rgba,
    bgra,
    argb,
    intensity,
    luminance,
    rx,
    rgx,
    rgbx,
    srgba,
    sbgra,
    abgr,
};

/// What a channel holds. Kernels see `unorm` integers as 0 to 1, and `snorm` ones as -1 to 1.
enum class ChannelType : std::uint8_t {
    snorm8,
    snorm16,
    unorm8,
    unorm16,
    unorm565,  ///< This and the next two pack a whole pixel into one integer.
    unorm555,
    unorm101010,
    i8,
    i16,
    i32,
    u8,
    u16,
    u32,
    f16,
    f32,
};

/// Such as "image2d_t", "rgba", and "unorm8", "uint8" or "float32".
[[nodiscard]] std::string_view to_string(ImageKind kind);
[[nodiscard]] std::string_view to_string(ChannelOrder order);
[[nodiscard]] std::string_view to_string(ChannelType type);

struct ImageFormat {
    ChannelOrder order = ChannelOrder::rgba;
    ChannelType type = ChannelType::unorm8;

    /// A pixel as the host sees it, such as a uchar4. Throws ArgumentError if OpenCL has no such
    /// format.
    [[nodiscard]] ElementType pixel_type() const;

    /// Whether kernels read and write it as integers, and not with read_imagef and write_imagef.
    [[nodiscard]] constexpr bool is_integer() const {
        return type >= ChannelType::i8 && type <= ChannelType::u32;
    }

    /// Such as "rgba unorm8".
    [[nodiscard]] std::string name() const;

    friend bool operator==(const ImageFormat&, const ImageFormat&) = default;
};

inline constexpr ImageFormat rgba8{ChannelOrder::rgba, ChannelType::unorm8};
inline constexpr ImageFormat rgba32f{ChannelOrder::rgba, ChannelType::f32};

/// An image's kind, and how many pixels it has. Each side is from 1 to 2^31 - 1.
///
///     ImageSize(width, height)
///     ImageSize::array(width, height, layers)
class ImageSize {
public:
    using Extent = std::array<std::uint64_t, 3>;

    explicit ImageSize(Count width) : ImageSize(ImageKind::image1d, {width, 1, 1}) {}
    ImageSize(Count width, Count height) : ImageSize(ImageKind::image2d, {width, height, 1}) {}
    ImageSize(Count width, Count height, Count depth)
        : ImageSize(ImageKind::image3d, {width, height, depth}) {}

    /// Throws ArgumentError if a side is past the limits, or one that the kind lacks is not 1.
    ImageSize(ImageKind kind, const Extent& extent);

    [[nodiscard]] static ImageSize array(Count width, Count layers) {
        return ImageSize(ImageKind::image1d_array, {width, layers, 1});
    }
    [[nodiscard]] static ImageSize array(Count width, Count height, Count layers) {
        return ImageSize(ImageKind::image2d_array, {width, height, layers});
    }
    /// An image1d_buffer_t, which a pointer parameter takes too.
    [[nodiscard]] static ImageSize buffer(Count width) {
        return ImageSize(ImageKind::image1d_buffer, {width, 1, 1});
    }

    [[nodiscard]] ImageKind kind() const { return kind_; }
    /// By coordinate, so an array's layers come after its last side. The rest are 1.
    [[nodiscard]] const Extent& extent() const { return extent_; }

    friend bool operator==(const ImageSize&, const ImageSize&) = default;

private:
    ImageKind kind_;
    Extent extent_;
};

/// A box of pixels, by coordinate: `{{x, y}, {width, height}}`.
struct ImageRegion {
    /// Those that are left out are 0.
    struct Origin {
        Count x = 0;
        Count y = 0;
        Count z = 0;
    };
    /// Those that are left out are 1.
    struct Extent {
        Count x = 1;
        Count y = 1;
        Count z = 1;
    };

    Origin origin;
    Extent extent;
};

/// What a read outside an image gives.
enum class Addressing : std::uint8_t {
    none,  ///< The kernel makes no such read.
    clamp_to_edge,
    clamp,   ///< Zeros, but an alpha of 1 in a format that has none.
    repeat,  ///< This and the next need normalised coordinates.
    mirrored_repeat,
};

enum class Filter : std::uint8_t { nearest, linear };

/// The argument for a `sampler_t`.
struct alignas(4) Sampler {
    Addressing addressing = Addressing::clamp_to_edge;
    Filter filter = Filter::nearest;
    bool normalised = false;  ///< Coordinates run from 0 to 1, whatever the image's size.

    friend bool operator==(const Sampler&, const Sampler&) = default;
};

}  // namespace yoke
