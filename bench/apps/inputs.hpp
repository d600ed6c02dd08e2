#pragma once

#include <cstddef>
#include <vector>

#include <yoke/range.hpp>

#include "harness/sampling.hpp"

namespace yoke::bench {

/// The values of a function at 0, 1 and so on.
template <class T, class Function>
[[nodiscard]] std::vector<T> tabulate(int count, const Function& function) {
    std::vector<T> values(count);
    for (int index = 0; index < count; ++index) values[index] = static_cast<T>(function(index));
    return values;
}

/// A pseudo-random integer in [0, limit) that depends only on the index.
[[nodiscard]] constexpr int random_below(int limit, int index) {
    return static_cast<int>(random_bits(0, index) % limit);
}

/// Enough groups of the given size for `count` items.
[[nodiscard]] inline Range line(int count, int group) {
    return Range((count + group - 1) / group * group).group(group);
}

/// Enough groups of 16 by 16 for a grid.
[[nodiscard]] inline Range tiles(int width, int height) {
    return Range((width + 15) / 16 * 16, (height + 15) / 16 * 16).group(16, 16);
}

}  // namespace yoke::bench
