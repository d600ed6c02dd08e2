#pragma once

// Bounds on integers that come from floats, or from a program's own tables.

#include <cstdint>
#include <optional>

#include "ir.hpp"

namespace yoke::analyser {

/// Both ends included.
struct ValueRange {
    std::int64_t low = 0;
    std::int64_t high = 0;
};

/// Of a float that has been clamped between constants that are not negative, however it is rounded.
[[nodiscard]] std::optional<ValueRange> rounded_range(Lane number);

/// Of the signed integers in the constant table that a pointer points into.
[[nodiscard]] std::optional<ValueRange> constant_table_range(const llvm::Value& pointer,
                                                             unsigned bits);

}  // namespace yoke::analyser
