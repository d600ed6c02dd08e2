#pragma once

#include <cstddef>
#include <functional>

namespace yoke::bench {

/// The most bytes that this process had resident while `work` ran, polled every millisecond.
/// The system's own high-water mark would still hold the peaks of earlier work. Needs Linux.
[[nodiscard]] std::size_t peak_resident_bytes(const std::function<void()>& work);

}  // namespace yoke::bench
