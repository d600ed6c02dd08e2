#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace yoke::fl {

/// In pixels.
struct Size {
    static constexpr std::uint64_t most_pixels = std::uint64_t{1} << 28;
    static constexpr std::uint32_t most_side = 65'536;

    std::uint32_t width = 256;
    std::uint32_t height = 256;

    [[nodiscard]] std::size_t bytes() const { return std::size_t{4} * width * height; }

    friend bool operator==(const Size&, const Size&) = default;
};

/// RGBA bytes, in rows from the top, with straight alpha.
struct Image {
    Size size;
    std::vector<std::uint8_t> rgba;

    /// Reads a PNG, JPEG or BMP with its stored values, upright as its EXIF data says. Throws
    /// Error.
    [[nodiscard]] static Image load(const std::filesystem::path& path);

    /// Writes a PNG or JPEG, as the name says. A failure leaves an existing file as it was.
    void save(const std::filesystem::path& path) const;

    friend bool operator==(const Image&, const Image&) = default;
};

}  // namespace yoke::fl
