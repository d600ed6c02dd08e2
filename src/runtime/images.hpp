#pragma once

#include <cstdint>

#include "runtime/core.hpp"

namespace yoke::detail {

/// Whether any device has it.
[[nodiscard]] bool has_format(const Core& core, ImageKind kind, ImageFormat format);

// These throw ArgumentError.

void require_format(const Core& core, const ImageShape& image);

/// What the host may take a format's pixels for, besides its pixel type or a struct of that size.
enum class PixelTypes : std::uint8_t { whole, channels_too };
void require_pixel_type(ImageFormat format, ElementType type, PixelTypes allowed);

/// Of zeros.
[[nodiscard]] ArrayPtr make_image(const Core& core, const ImageShape& image);

}  // namespace yoke::detail
