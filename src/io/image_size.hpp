#pragma once

#include <cstdint>

namespace yoke::io {

/// How a pixel lies in memory. Samples of 16 bits are in this machine's byte order.
struct PixelFormat {
    unsigned channels = 4;  ///< 1 is grey, 2 grey and alpha, 3 RGB, and 4 RGBA.
    unsigned bits = 8;      ///< Of each channel: 8 or 16.

    [[nodiscard]] constexpr unsigned bytes() const { return channels * bits / 8; }
    [[nodiscard]] constexpr bool has_alpha() const { return channels % 2 == 0; }
    [[nodiscard]] constexpr bool is_grey() const { return channels < 3; }

    friend bool operator==(const PixelFormat&, const PixelFormat&) = default;
};

inline constexpr PixelFormat rgba8{4, 8};

/// In memory an image is unpadded rows from the top.
struct ImageSize {
    std::uint64_t width = 0;
    std::uint64_t height = 0;

    [[nodiscard]] std::uint64_t pixels() const { return width * height; }
    [[nodiscard]] std::uint64_t row_bytes(PixelFormat format = rgba8) const {
        return width * format.bytes();
    }
    [[nodiscard]] std::uint64_t bytes(PixelFormat format = rgba8) const {
        return pixels() * format.bytes();
    }

    friend bool operator==(const ImageSize&, const ImageSize&) = default;
};

}  // namespace yoke::io
