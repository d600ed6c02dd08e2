#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace yoke::bench {

/// Consecutive indices.
struct Interval {
    std::size_t first = 0;
    std::size_t count = 0;

    [[nodiscard]] std::size_t end() const { return first + count; }
    [[nodiscard]] Interval times(std::size_t factor) const {
        return {first * factor, count * factor};
    }

    /// One of `parts` nearly equal parts.
    [[nodiscard]] Interval part(std::size_t index, std::size_t parts) const {
        const std::size_t start = count * index / parts;
        return {first + start, count * (index + 1) / parts - start};
    }
};

/// How many of a job's bands each device takes. Devices take them in their own order.
using Division = std::vector<std::size_t>;

[[nodiscard]] inline Interval bands_of(const Division& division, std::size_t device) {
    const auto own = division.begin() + static_cast<std::ptrdiff_t>(device);
    return {std::accumulate(division.begin(), own, std::size_t{0}), *own};
}

/// The division that leaves the other devices idle.
[[nodiscard]] inline Division all_on(std::size_t device, std::size_t devices, std::size_t bands) {
    Division division(devices, 0);
    division[device] = bands;
    return division;
}

}  // namespace yoke::bench
