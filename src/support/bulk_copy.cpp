#include "support/bulk_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace yoke::detail {
namespace {

constexpr std::size_t line_size = 64;

/// Copies whole cache lines to an address that is aligned to one.
using LineCopy = void (*)(std::byte* to, const std::byte* from, std::size_t size);

void copy_lines(std::byte* to, const std::byte* from, std::size_t size) {
    std::memcpy(to, from, size);
}

#ifdef __x86_64__

/// The processor's own prefetching stops at the end of a page.
void prefetch_next_page(const std::byte* from, std::size_t bytes_left) {
    constexpr std::size_t page = 4096;
    if (bytes_left > page) __builtin_prefetch(from + page, 0, 2);
}

[[gnu::target("avx")]] void stream_half_lines(std::byte* to, const std::byte* from,
                                              std::size_t size) {
    for (std::size_t at = 0; at < size; at += line_size) {
        prefetch_next_page(from + at, size - at);
        const auto* source = reinterpret_cast<const __m256i*>(from + at);
        auto* target = reinterpret_cast<__m256i*>(to + at);
        _mm256_stream_si256(target, _mm256_loadu_si256(source));
        _mm256_stream_si256(target + 1, _mm256_loadu_si256(source + 1));
    }
    _mm_sfence();
}

[[gnu::target("avx512f")]] void stream_whole_lines(std::byte* to, const std::byte* from,
                                                   std::size_t size) {
    for (std::size_t at = 0; at < size; at += line_size) {
        prefetch_next_page(from + at, size - at);
        _mm512_stream_si512(reinterpret_cast<__m512i*>(to + at), _mm512_loadu_si512(from + at));
    }
    _mm_sfence();
}

#endif

/// The fewer stores fill a line, the sooner it leaves the core.
LineCopy fastest_line_copy() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) return stream_whole_lines;
    if (__builtin_cpu_supports("avx")) return stream_half_lines;
#endif
    return copy_lines;
}

}  // namespace

void bulk_copy(std::byte* to, const std::byte* from, std::size_t size) {
    static const LineCopy line_copy = fastest_line_copy();
    const std::size_t head = std::min(size, -reinterpret_cast<std::uintptr_t>(to) % line_size);
    const std::size_t body = (size - head) / line_size * line_size;
    std::memcpy(to, from, head);
    line_copy(to + head, from + head, body);
    std::memcpy(to + head + body, from + head + body, size - head - body);
}

}  // namespace yoke::detail
