#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "harness/sampling.hpp"
#include "harness/timing.hpp"

namespace yoke::bench {

/// Frames for the six stages of examples/reel.cl. A pixel is four bytes.
struct Film {
    static constexpr std::array<std::size_t, 2> group{32, 8};
    static constexpr const char* source =
#include "reel.cl.inc"
        ;

    int in_w = 0;
    int in_h = 0;
    int w = 0;
    int h = 0;
    std::size_t frames = 0;  ///< In a round.

    [[nodiscard]] std::size_t in_bytes() const {
        return std::size_t{4} * in_w * in_h;
    }
    [[nodiscard]] std::size_t bytes() const {
        return std::size_t{4} * w * h;
    }

    [[nodiscard]] static int gain(std::size_t frame) {
        return static_cast<int>(200 + frame % 100);
    }
    [[nodiscard]] static std::array<int, 2> turn(std::size_t frame) {
        const double radians = 0.002 * static_cast<double>(frame % 100);
        return {static_cast<int>(4096 * std::cos(radians)),
                static_cast<int>(4096 * std::sin(radians))};
    }

    [[nodiscard]] static std::vector<std::uint8_t> noise(std::size_t bytes, std::uint64_t seed) {
        std::vector<std::uint8_t> values(bytes);
        for (std::size_t i = 0; i < bytes; ++i)
            values[i] = static_cast<std::uint8_t>(random_bits(seed, i / 256) + i);
        return values;
    }

    /// Frames differ in a patch at the centre. To write them whole would time the host's memory.
    void stamp(std::span<std::uint8_t> picture, std::size_t frame) const {
        for (int y = in_h / 2 - 8; y < in_h / 2 + 8; ++y) {
            std::ranges::fill(picture.subspan(std::size_t{4} * (y * in_w + in_w / 2 - 8), 64),
                              static_cast<std::uint8_t>(37 * frame));
        }
    }

    /// Of the centre and a few other pixels; or, for every tenth frame of a thorough round, of all.
    [[nodiscard]] std::uint64_t digest(std::span<const std::uint8_t> result, std::size_t frame,
                                       Check check) const {
        const std::size_t step =
            check == Check::thorough && frame % 10 == 0 ? 1 : bytes() / 61 | 1U;
        std::uint64_t sum = result[std::size_t{4} * (h / 2 * w + w / 2)];
        for (std::size_t i = 0; i < result.size(); i += step) sum = 31 * sum + result[i];
        return sum;
    }
};

}  // namespace yoke::bench
