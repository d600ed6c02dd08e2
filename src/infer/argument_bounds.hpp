#pragma once

#include <cstddef>
#include <cstdint>

namespace yoke::detail {

/// One argument of a launch: a value's bytes, or the size of what a pointer points to.
struct ArgumentBounds {
    const std::byte* value = nullptr;
    std::uint64_t size = 0;  ///< In bytes, of the value or of what is pointed to.
};

}  // namespace yoke::detail
