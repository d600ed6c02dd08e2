#pragma once

// A *window* is an image object that has only a box of its image. A kernel that is rewritten for
// windows is told where each box lies, and gets the pixels and the sizes of the whole images.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <yoke/kernel.hpp>

#include "device/command.hpp"
#include "device/image_support.hpp"

namespace yoke::detail {

/// Adds those that follow an image's own in such a kernel.
///
/// A window must hold each pixel that is read, and the edge that a read outside the image is
/// clamped to. If the kernel reads it at normalised coordinates, it has no layers, and all those
/// reads have one `normalising` sampler, which does not repeat.
void add_window_arguments(ImageParameter parameter, const ImageShape& image, const PixelBox& window,
                          std::optional<Sampler> normalising, const ImageSupport& support,
                          std::vector<KernelArgument>& arguments);
[[nodiscard]] std::size_t count_window_parameters(std::span<const Parameter> parameters);

/// Gives every function parameters for the window after each of its images. The text's macros must
/// have been expanded. Nothing if it cannot be sure of every use of an image.
[[nodiscard]] std::optional<std::string> add_image_windows(std::string_view text);

}  // namespace yoke::detail
