#include "support/bulk_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace yoke::detail {

void bulk_copy(std::byte* to, const std::byte* from, std::size_t size) {
    std::size_t done = 0;
#ifdef __SSE2__
    // Only whole lines stream well, and a core keeps more loads in flight over several pages.
    constexpr std::size_t line = 64;
    constexpr std::size_t page = 4096;
    constexpr std::size_t block = 4 * page;
    done = std::min(size, -reinterpret_cast<std::uintptr_t>(to) % line);
    std::memcpy(to, from, done);
    for (; size - done >= block + 4 * line; done += block) {
        for (std::size_t column = done; column < done + page; column += line) {
            for (std::size_t at = column; at < column + block; at += page) {
                __builtin_prefetch(from + at + 4 * line);
                const auto* source = reinterpret_cast<const __m128i*>(from + at);
                auto* target = reinterpret_cast<__m128i*>(to + at);
                for (std::size_t i = 0; i < line / sizeof(__m128i); ++i) {
                    _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
                }
            }
        }
    }
    _mm_sfence();
#endif
    std::memcpy(to + done, from + done, size - done);
}

}  // namespace yoke::detail
