#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace yoke::bench {

/// How closely a round's answer is checked. A thorough round also renews all of its data, which
/// disturbs caches, so its time is never used.
enum class Check : std::uint8_t { light, thorough };

/// The seconds that `work` takes by the wall clock.
template <class Work>
[[nodiscard]] double seconds_of(Work&& work) {
    const auto start = std::chrono::steady_clock::now();
    std::forward<Work>(work)();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// There must be at least one value.
[[nodiscard]] inline double median(std::vector<double> values) {
    std::ranges::sort(values);
    const std::size_t count = values.size();
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

}  // namespace yoke::bench
