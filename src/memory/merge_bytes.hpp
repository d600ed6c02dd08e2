#pragma once

#include <cstddef>
#include <span>

#include "memory/merge_policy.hpp"

namespace yoke::detail {

/// Some bytes of a private copy, in the host's memory.
struct CopyBytes {
    const std::byte* array = nullptr;
    Region region;
};

/// Merges them into the array, in order.
void merge_bytes(const MergePolicy& policy, std::span<const CopyBytes> copies, std::byte* array);

}  // namespace yoke::detail
