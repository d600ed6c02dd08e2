#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

#include "infer/dependence.hpp"
#include "memory/merge_policy.hpp"

namespace yoke::detail {

/// Why units cannot work on private copies of an array.
struct MergeObstacle {
    enum class Kind : std::uint8_t {
        dependence,     ///< One may read, by `other`, what another writes.
        unlike_writes,  ///< Two may change the same bytes in ways that do not combine.
        over_budget,
    };

    Kind kind = Kind::over_budget;
    const Access* write = nullptr;
    const Access* other = nullptr;
};

/// Throws Budget::Exhausted.
[[nodiscard]] std::variant<MergeChanges, MergeObstacle> choose_merge(DependenceTest& test,
                                                                     const Grid& grid,
                                                                     std::size_t cut);

}  // namespace yoke::detail
