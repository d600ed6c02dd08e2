#pragma once

#include <cstdint>

namespace yoke::fl::detail {

/// MurmurHash3's finaliser.
[[nodiscard]] constexpr std::uint32_t scramble(std::uint32_t h) {
    h = (h ^ (h >> 16)) * 0x85EBCA6BU;
    h = (h ^ (h >> 13)) * 0xC2B2AE35U;
    return h ^ (h >> 16);
}

/// One of a run's numbered streams of random words.
struct Stream {
    std::uint32_t key = 0;

    [[nodiscard]] static constexpr Stream of(std::uint32_t seed, std::uint32_t number) {
        return {scramble(seed ^ scramble(number))};
    }
    [[nodiscard]] constexpr std::uint32_t word(std::uint32_t j) const {
        return scramble(key + j * 0x9E3779B9U);
    }
};

}  // namespace yoke::fl::detail
