#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <yoke/kernel.hpp>

namespace yoke {

/// How far a launch goes into one of its arguments, in bytes.
struct ArgumentReach {
    /// Nothing from here on is touched. It is the argument's size where yoke cannot tell.
    std::uint64_t end = 0;
    /// What all addresses move by multiples of, as the first id counts up. 0 if none is known to.
    std::uint64_t step = 0;
};

/// What a launch would touch, by parameter; zeros for one that takes no array. Nothing is run or
/// read. Throws ArgumentError if the arguments or the range do not fit.
[[nodiscard]] std::vector<ArgumentReach> reach_of(const Kernel& kernel, const Range& range,
                                                  std::span<const Argument> arguments);

}  // namespace yoke
