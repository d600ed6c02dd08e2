#pragma once

// Small pictures, and what the kernels of filters.cl make of them.

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "support/rig.hpp"

namespace yoke::test {

using Pixels = std::vector<uchar4>;

inline constexpr ImageFormat rgba_bytes{ChannelOrder::rgba, ChannelType::u8};
inline constexpr int picture_width = 32;
inline constexpr int picture_height = 96;
inline constexpr std::size_t picture_pixels = std::size_t{picture_width} * picture_height;
inline constexpr std::uint64_t picture_row_bytes = picture_width * sizeof(uchar4);

inline ImageSize picture_size() {
    return {picture_width, picture_height};
}

inline Range picture_range() {
    return Range(picture_width, picture_height).group(8, 4);
}

inline Program filters(const Runtime& rt) {
    return rt.compile(
#include "filters.cl.inc"
    );
}

/// Channels are under 200, so that a test may add to them.
inline Pixels noise(unsigned seed, std::size_t count = picture_pixels) {
    std::minstd_rand random(seed);
    Pixels pixels(count);
    for (uchar4& pixel : pixels) {
        for (std::size_t c = 0; c < 4; ++c) pixel[c] = static_cast<std::uint8_t>(random() % 200);
    }
    return pixels;
}

inline Pixels brightened(Pixels pixels, int by) {
    for (uchar4& pixel : pixels) {
        for (std::size_t c = 0; c < 4; ++c) pixel[c] = static_cast<std::uint8_t>(pixel[c] + by);
    }
    return pixels;
}

/// The least of each pixel's neighbours, with zeros outside.
inline Pixels eroded(const Pixels& in, int width = picture_width) {
    const int height = static_cast<int>(in.size()) / width;
    Pixels out = in;
    for (int at = 0; at < width * height; ++at) {
        for (int tap = 0; tap < 9; ++tap) {
            const int x = at % width + tap % 3 - 1;
            const int y = at / width + tap / 3 - 1;
            const bool is_inside = x >= 0 && x < width && y >= 0 && y < height;
            const uchar4 other = is_inside ? in[y * width + x] : uchar4{};
            for (std::size_t c = 0; c < 4; ++c) out[at][c] = std::min(out[at][c], other[c]);
        }
    }
    return out;
}

}  // namespace yoke::test
