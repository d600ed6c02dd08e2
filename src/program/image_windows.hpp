#pragma once

// A *window* is an image object that has only a box of its image. A kernel that is rewritten for
// windows is told where each box lies, and gets the pixels and the sizes of the whole images.

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "plan/image_shape.hpp"
#include "program/parsed_text.hpp"

namespace yoke::detail {

/// The `int8` that follows each image argument of such a kernel.
using WindowArgument = std::array<std::int32_t, 8>;

/// A window must hold each pixel that is read, and the edge that a read outside the image is
/// clamped to. If the kernel reads it at normalised coordinates, it does so with one `normalising`
/// sampler, which does not repeat.
[[nodiscard]] WindowArgument window_argument(const ImageShape& image, const PixelBox& window,
                                             std::optional<Sampler> normalising);

/// Gives every function a parameter for the window after each of its images. The text's macros must
/// have been expanded. Nothing if it cannot be sure of every use of an image.
[[nodiscard]] std::optional<std::string> add_image_windows(const ParsedText& text);

}  // namespace yoke::detail
