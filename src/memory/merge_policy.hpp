#pragma once

#include <cstdint>
#include <variant>

#include <yoke/argument.hpp>

namespace yoke::detail {

/// Each private copy starts at the operation's identity, and all are combined with the old values.
struct MergeByReduction {
    Reduction op;
    Scalar scalar;

    friend bool operator==(const MergeByReduction&, const MergeByReduction&) = default;
};

/// Each private copy starts as the array, and the elements that have changed in any are taken, each
/// whole. It is right if no piece needs what another writes.
struct MergeChangedElements {
    std::uint64_t element_size;

    friend bool operator==(const MergeChangedElements&, const MergeChangedElements&) = default;
};

/// How devices that each write all over an array, in a copy of their own, get one result.
using MergePolicy = std::variant<MergeByReduction, MergeChangedElements>;

}  // namespace yoke::detail
