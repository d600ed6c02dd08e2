#pragma once

// Warnings of pictures that are read or saved as asked, but are probably not what was meant.

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

#include "console.hpp"
#include "io/image_size.hpp"

namespace yoke::cli {

/// For an input whose samples have more bits than they are read with. `advice` may be empty.
void warn_if_rounded(Console& console, const std::filesystem::path& path, io::PixelFormat stored,
                     io::PixelFormat wanted, std::string_view advice);

/// For a PNG whose alpha is 0 everywhere. `advice` says how to set it.
void warn_if_transparent(Console& console, const std::filesystem::path& path,
                         std::span<const std::byte> pixels, io::PixelFormat format,
                         std::string_view advice);

/// That advice, for a script.
inline constexpr std::string_view script_alpha_advice =
    "end the script with 'setactive 3' and 'Set_v 1' to make it opaque";

}  // namespace yoke::cli
