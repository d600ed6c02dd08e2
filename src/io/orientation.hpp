#pragma once

#include <filesystem>
#include <string_view>

namespace yoke::io {

/// What turns a stored image upright: first the transposition, then the flips.
struct Orientation {
    bool transposed = false;
    bool flips_x = false;
    bool flips_y = false;
};

/// What EXIF data starts with in a JPEG.
inline constexpr std::string_view exif_signature{"Exif\0\0", 6};

/// The orientation in an image's EXIF data, with or without its signature. As in viewers, an image
/// with no valid tag is upright. Throws FileError in a build without libexif.
[[nodiscard]] Orientation exif_orientation(const std::filesystem::path& path,
                                           std::string_view exif);

}  // namespace yoke::io
