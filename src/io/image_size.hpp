#pragma once

#include <cstdint>

namespace yoke::io {

/// In memory an image is RGBA bytes, in unpadded rows from the top.
struct ImageSize {
    std::uint64_t width = 0;
    std::uint64_t height = 0;

    [[nodiscard]] std::uint64_t pixels() const { return width * height; }
    [[nodiscard]] std::uint64_t row_bytes() const { return width * 4; }
    [[nodiscard]] std::uint64_t bytes() const { return pixels() * 4; }

    friend bool operator==(const ImageSize&, const ImageSize&) = default;
};

}  // namespace yoke::io
