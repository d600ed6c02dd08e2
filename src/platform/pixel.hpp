#pragma once

#include <yoke/detail/inline_vector.hpp>
#include <yoke/image_format.hpp>

namespace yoke::detail::platform {

/// A pixel as it is stored, of a colour of four floats or four 32-bit integers, converted as
/// write_imagef() and its like would.
[[nodiscard]] Bytes pixel_of(ImageFormat format, const void* colour);

}  // namespace yoke::detail::platform
