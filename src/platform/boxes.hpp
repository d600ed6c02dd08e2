#pragma once

// The bytes that a command names. A box in an object is counted from the start of its array. These
// throw ApiError for one that is empty, or does not fit.

#include <cstddef>

#include "platform/memory.hpp"

namespace yoke::detail::platform {

/// Some bytes of a buffer.
[[nodiscard]] Box3 run_in(const Memory& buffer, std::size_t offset, std::size_t size);

/// A rectangle that is counted from 0, with the default for a pitch of 0.
[[nodiscard]] Box3 rectangle(const std::size_t* origin, const std::size_t* region,
                             std::size_t row_pitch, std::size_t slice_pitch);

/// Such a rectangle in a buffer.
[[nodiscard]] Box3 rectangle_in(const Memory& buffer, Box3 box);

/// Some pixels of an image, in its array or else where `layout` has the whole image.
[[nodiscard]] Box3 pixels_in(const Memory& image, const std::size_t* origin,
                             const std::size_t* region);
[[nodiscard]] Box3 pixels_in(const ImageShape& shape, const Box3& layout, const std::size_t* origin,
                             const std::size_t* region);

/// How the client's memory holds a box of an image, from its first byte.
[[nodiscard]] Box3 pixels_on_host(ImageKind kind, const Box3& box, std::size_t row_pitch,
                                  std::size_t slice_pitch, cl_int invalid);

/// All of an image, with no gaps.
[[nodiscard]] Box3 packed_layout(const ImageShape& shape);

}  // namespace yoke::detail::platform
