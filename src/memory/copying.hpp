#pragma once

#include <optional>

#include "memory/transfer_manager.hpp"

namespace yoke::detail {

// The scheduler's lock must be held for all of these.

/// Copies each part within a memory where it is current. If the copy is wanted in a `preferred`
/// memory, that is this one or the host.
void copy(TransferManager& transfers, ArrayState& from, Interval bytes, ArrayState& to,
          std::uint64_t at, Tasks& tasks, std::optional<MemoryId> preferred = std::nullopt);

/// The bytes of one region, in order, to another of the same size. With gaps, it is done on
/// a device only if that has them all, and one command can do it.
void copy(TransferManager& transfers, ArrayState& from, const Region& read, ArrayState& to,
          const Region& written, Tasks& tasks);

}  // namespace yoke::detail
