#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "prepare/prepared_launch.hpp"

namespace yoke::detail {

/// A byte of one of a launch's arrays, or past its end.
struct ByteLocation {
    std::size_t use = 0;
    std::uint64_t byte = 0;
};

/// Something that a kernel was seen to do, and that its footprints deny.
struct CheckFailure {
    enum class Kind : std::uint8_t {
        write,
        read,
        read_before_set,  ///< Of an element that is said to be overwritten.
        not_set,          ///< The same.
        reduction,        ///< The result at the spot is another if `reduced` is merged.
    };
    Kind kind;
    ByteLocation spot;
    std::size_t reduced = 0;  ///< A use.
};

/// The type that the kernel takes a use's elements to have.
[[nodiscard]] ElementType element_type(const PreparedLaunch& launch, std::size_t use);

/// Throws an ArgumentError that tells what some units did, in terms of arguments and elements.
[[noreturn]] void refuse(const PreparedLaunch& launch, Interval units, const CheckFailure& failure);

}  // namespace yoke::detail
