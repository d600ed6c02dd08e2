#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include <yoke/argument.hpp>

#include "plan/region.hpp"

namespace yoke::detail {

/// Each private copy starts at the operation's identity, and all are combined with the old values.
struct MergeByReduction {
    Reduction op;
    Scalar scalar;

    friend bool operator==(const MergeByReduction&, const MergeByReduction&) = default;
};

/// Elements that more than one device may change. Each row of the box is one.
struct SharedElements {
    Box places;
    std::optional<MergeByReduction> reduction{};  ///< With none, one device's value is taken whole.

    friend bool operator==(const SharedElements&, const SharedElements&) = default;
};

/// Each private copy starts as the array, and what has changed in any is taken. It is right if no
/// piece reads what another writes.
struct MergeChanges {
    /// They are disjoint, and hold every write. Empty if no two devices write one byte.
    std::vector<SharedElements> shared;

    friend bool operator==(const MergeChanges&, const MergeChanges&) = default;
};

/// How devices whose footprints overlap, each with a private copy of the array, get one result.
using MergePolicy = std::variant<MergeByReduction, MergeChanges>;

}  // namespace yoke::detail
