#pragma once

// Between the channels of an image and the samples of files.

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <yoke/image_format.hpp>

#include "io/image_size.hpp"
#include "io/npy_header.hpp"

namespace yoke::cli {

/// The type that holds a file's values most nearly, for a kernel that takes channels for `seen`;
/// see Kernel::channel_scalar().
[[nodiscard]] ChannelType channel_type_for(const io::NpyType& stored, std::optional<Scalar> seen);

/// The samples of a picture that stand for a format's pixels: grey for one channel, or RGBA. Other
/// types than 8-bit and 16-bit unsigned ones get `bits`. Nothing if it has no such samples.
[[nodiscard]] std::optional<io::PixelFormat> picture_format_for(ImageFormat format, unsigned bits);

/// Whether those samples are the pixels themselves.
[[nodiscard]] bool holds_samples(ChannelType type);

/// Floats go from 0 to 1, and integers keep their values. False if one is too large for the type.
[[nodiscard]] bool samples_to_channels(std::span<const std::byte> samples, unsigned bits,
                                       ChannelType type, std::span<std::byte> channels);

/// From 0 to 1, to the nearest. What is past either end is clamped, and a NaN is 0.
[[nodiscard]] std::vector<std::byte> floats_to_samples(std::span<const std::byte> channels,
                                                       const io::NpyType& type);

/// Spreads pixels of three channels, which fill the start of the span, to four that are opaque.
void add_alpha(std::span<std::byte> pixels, ImageFormat format);

}  // namespace yoke::cli
