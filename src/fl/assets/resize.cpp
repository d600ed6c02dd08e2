#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "fl/assets/assets.hpp"

namespace yoke::fl::detail {
namespace {

/// The two source positions that a new one lies between. Their weights sum to twice the new
/// length, which makes them whole numbers.
struct Tap {
    std::size_t first;
    std::size_t second;
    std::int32_t first_weight;
    std::int32_t second_weight;
};

std::vector<Tap> taps(std::int64_t from, std::int64_t to) {
    const std::int64_t unit = 2 * to;
    std::vector<Tap> all;
    all.reserve(to);
    for (std::int64_t i = 0; i < to; ++i) {
        const auto position =
            std::clamp<std::int64_t>((2 * i + 1) * from - to, 0, (from - 1) * unit);
        const std::int64_t first = position / unit;
        const std::int64_t fraction = position % unit;
        all.push_back({static_cast<std::size_t>(first),
                       static_cast<std::size_t>(std::min(first + 1, from - 1)),
                       static_cast<std::int32_t>(unit - fraction),
                       static_cast<std::int32_t>(fraction)});
    }
    return all;
}

/// A source row at the new width, not yet divided by its weights.
struct StretchedRow {
    std::size_t y = std::numeric_limits<std::size_t>::max();
    std::vector<std::int32_t> sums;

    void take(const Image& image, std::size_t row, const std::vector<Tap>& columns) {
        if (std::exchange(y, row) == row) return;
        sums.resize(4 * columns.size());
        const std::uint8_t* source = &image.rgba[row * image.size.width * 4];
        std::int32_t* sum = sums.data();
        for (const Tap tap : columns) {
            for (std::size_t c = 0; c < 4; ++c) {
                *sum++ = source[4 * tap.first + c] * tap.first_weight +
                         source[4 * tap.second + c] * tap.second_weight;
            }
        }
    }
};

}  // namespace

Image resized(Image image, Size size) {
    require_usable(size);
    require_usable(image.size);
    if (image.size == size) return image;

    // The sums are whole and below 2^39, so doubles hold them. The extra half keeps each quotient
    // further from a whole number than the reciprocal's error, so the rounding is exact.
    const double total_weight = 4.0 * size.width * size.height;
    const double bias = total_weight / 2 + 0.5;
    const double scale = 1 / total_weight;

    const std::vector<Tap> columns = taps(image.size.width, size.width);
    const std::size_t row_bytes = 4 * columns.size();
    Image result{size, std::vector<std::uint8_t>(size.bytes())};
    std::uint8_t* out = result.rgba.data();
    StretchedRow upper;
    StretchedRow lower;
    for (const Tap tap : taps(image.size.height, size.height)) {
        if (lower.y == tap.first && upper.y != tap.first) std::swap(upper, lower);
        upper.take(image, tap.first, columns);
        lower.take(image, tap.second, columns);
        const std::int32_t* above = upper.sums.data();
        const std::int32_t* below = lower.sums.data();
        for (std::size_t i = 0; i < row_bytes; ++i) {
            const double sum = static_cast<double>(above[i]) * tap.first_weight +
                               static_cast<double>(below[i]) * tap.second_weight;
            out[i] = static_cast<std::uint8_t>((sum + bias) * scale);
        }
        out += row_bytes;
    }
    return result;
}

}  // namespace yoke::fl::detail
