#pragma once

#include <cstdint>

#include "memory/transfer_manager.hpp"

namespace yoke::detail {

/// Copies each part within the place where it is current. The runtime's mutex must be held.
void copy(TransferManager& transfers, ArrayState& from, Interval bytes, ArrayState& to,
          std::uint64_t at, Tasks& tasks);

}  // namespace yoke::detail
