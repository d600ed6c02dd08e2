#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <yoke/element.hpp>

#include "plan/footprint.hpp"

namespace yoke::detail {

/// Values to put where a kernel should not look. They are mild, since a wild one that it took for
/// an index would crash a CPU device, and the process with it.
enum class Poison : std::uint8_t {
    zeros,
    ones,
    rotated,  ///< Each element takes the value of the next.
};

/// An array's bytes, with the poison in place of those that a piece claims not to need.
[[nodiscard]] std::vector<std::byte> with_poison(const std::vector<std::byte>& bytes,
                                                 ElementType type, const AccessRegions& touch,
                                                 Poison poison);

}  // namespace yoke::detail
