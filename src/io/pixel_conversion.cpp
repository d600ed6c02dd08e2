#include "io/pixel_conversion.hpp"

#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <utility>

namespace yoke::io {
namespace {

/// 257 takes 0xFF to 0xFFFF.
template <class To, class From>
To rescaled(From sample) {
    if constexpr (sizeof(To) > sizeof(From)) return static_cast<To>(sample * 257);
    if constexpr (sizeof(To) < sizeof(From)) return static_cast<To>((sample + 128) / 257);
    return static_cast<To>(sample);
}

/// By the weights of ITU-R BT.601, as JPEG's is.
template <class Sample>
Sample luma(Sample red, Sample green, Sample blue) {
    return static_cast<Sample>((19'595U * red + 38'470U * green + 7'471U * blue + 0x8000U) >> 16);
}

template <class From, std::size_t from_channels, class To, std::size_t to_channels>
void convert_pixel(const std::array<From, from_channels>& from, std::array<To, to_channels>& to) {
    if constexpr (to_channels >= 3) {
        for (std::size_t c = 0; c < 3; ++c) to[c] = rescaled<To>(from[from_channels >= 3 ? c : 0]);
    } else if constexpr (from_channels >= 3) {
        to[0] = rescaled<To>(luma(from[0], from[1], from[2]));
    } else {
        to[0] = rescaled<To>(from[0]);
    }
    if constexpr (to_channels % 2 == 0) {
        to.back() =
            from_channels % 2 == 0 ? rescaled<To>(from.back()) : std::numeric_limits<To>::max();
    }
}

/// Calls `visitor` with an array that holds one pixel of the format.
template <class Visitor>
void visit_pixel(PixelFormat format, Visitor visitor) {
    const auto with_samples = [&]<class Sample>(Sample) {
        if (format.channels == 1) return visitor(std::array<Sample, 1>{});
        if (format.channels == 2) return visitor(std::array<Sample, 2>{});
        if (format.channels == 3) return visitor(std::array<Sample, 3>{});
        return visitor(std::array<Sample, 4>{});
    };
    if (format.bits == 8) return with_samples(std::uint8_t{});
    return with_samples(std::uint16_t{});
}

}  // namespace

void convert_pixels(std::span<const std::byte> row, PixelFormat from_format, std::byte* to,
                    PixelFormat to_format, std::ptrdiff_t step) {
    if (from_format == to_format && std::cmp_equal(step, to_format.bytes())) {
        std::memcpy(to, row.data(), row.size());
        return;
    }
    visit_pixel(from_format, [=](auto stored) {
        visit_pixel(to_format, [=](auto wanted) {
            auto given = stored;
            std::ptrdiff_t offset = 0;
            for (std::size_t i = 0; i < row.size(); i += sizeof given, offset += step) {
                std::memcpy(given.data(), &row[i], sizeof given);
                convert_pixel(given, wanted);
                std::memcpy(to + offset, wanted.data(), sizeof wanted);
            }
        });
    });
}

}  // namespace yoke::io
