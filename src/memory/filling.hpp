#pragma once

// A fill is only noted, and is written where and when some memory needs the bytes. The scheduler's
// lock must be held.

#include <span>

#include "memory/transfer_manager.hpp"

namespace yoke::detail {

/// Writes some bytes of an array that holds the pattern over and over from byte 0.
void write_pattern(std::byte* array, Interval run, const Bytes& pattern);

void fill(TransferManager& transfers, ArrayState& array, const Region& region,
          std::span<const std::byte> element, Tasks& tasks);

/// Writes out a part of the array's filled region.
void fill_on_host(TransferManager& transfers, ArrayState& array, const Region& region,
                  Tasks& tasks);
/// The same in a buffer. Gives the part that the device can do.
Region fill_on_device(TransferManager& transfers, ArrayState& array, std::size_t device,
                      Allocation& buffer, const Region& region, Tasks& tasks);

}  // namespace yoke::detail
