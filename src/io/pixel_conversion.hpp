#pragma once

#include <cstddef>
#include <span>

#include "io/image_size.hpp"

namespace yoke::io {

/// Converts a row of pixels, as ImageReader::read() describes. The first goes to `to`, and each
/// next one `step` bytes further.
void convert_pixels(std::span<const std::byte> row, PixelFormat from_format, std::byte* to,
                    PixelFormat to_format, std::ptrdiff_t step);

}  // namespace yoke::io
