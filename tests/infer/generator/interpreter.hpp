#pragma once

// Runs a random kernel on the host, item by item, to see what it really touches.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "infer/generator/syntax.hpp"
#include "plan/grid.hpp"

namespace yoke::test {

/// What the table that a kernel looks things up in holds.
enum class TableKind : std::uint8_t { small, row_starts, near, shuffled, padded };

[[nodiscard]] std::int32_t table_value(TableKind kind, std::int64_t index);

struct RandomLaunch {
    detail::Grid grid;
    std::vector<Integer> scalars;
    TableKind table = TableKind::small;
};

/// One item's use of one element, which may be outside its array.
struct Use {
    detail::Sizes item{};
    std::int64_t element = 0;
    bool writes = false;
    std::optional<Reduction> reduction{};  ///< Such a write also reads.
};

/// For each array, every write, and every read of what the same item had not yet stored.
using Trace = std::vector<std::vector<Use>>;

/// Gives nothing if the behaviour is undefined, or if the launch runs for too long.
[[nodiscard]] std::optional<Trace> interpret(const RandomKernel& kernel,
                                             const RandomLaunch& launch);

}  // namespace yoke::test
