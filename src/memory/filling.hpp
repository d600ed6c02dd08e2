#pragma once

// A fill is only noted, and is written where and when some memory needs the bytes. The scheduler's
// lock must be held.

#include <span>

#include "memory/transfer_manager.hpp"

namespace yoke::detail {

void fill(TransferManager& transfers, ArrayState& array, const Region& region,
          std::span<const std::byte> element, Tasks& tasks);

}  // namespace yoke::detail
