#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace yoke::detail {

/// A declared footprint, in bytes from the start of its argument. An item may write `width` bytes
/// from `offset`, plus a step for each of its global ids and for each of its group ids.
struct DeclaredBounds {
    std::int64_t offset = 0;
    std::int64_t width = 0;
    std::array<std::int64_t, 3> id_steps{};
    std::array<std::int64_t, 3> group_steps{};
    std::int64_t margin = 0;   ///< It may read so many more on either side.
    bool overwritten = false;  ///< The old contents are declared not to be read.
};

/// One argument of a launch: a value's bytes, or the size of what a pointer points to.
struct ArgumentBounds {
    const std::byte* value = nullptr;
    std::uint64_t size = 0;  ///< In bytes, of the value or of what is pointed to.
    const DeclaredBounds* declared = nullptr;
};

}  // namespace yoke::detail
