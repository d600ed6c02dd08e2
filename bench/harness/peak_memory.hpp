#pragma once

#include <cstddef>
#include <functional>

namespace yoke::bench {

inline constexpr double bytes_per_mebibyte = 1 << 20;

/// Gives the bytes of some memory that are in use now.
using MemoryGauge = std::function<std::size_t()>;

/// What this process has resident. Needs Linux.
[[nodiscard]] std::size_t resident_bytes();

/// The most that `gauge` showed while `work` ran, polled every millisecond. The system's own
/// high-water mark would still hold the peaks of earlier work.
[[nodiscard]] std::size_t peak_bytes(const MemoryGauge& gauge, const std::function<void()>& work);

}  // namespace yoke::bench
