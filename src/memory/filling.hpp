#pragma once

// A fill is only noted, and is written where and when some place needs the bytes. The runtime's
// mutex must be held.

#include <cstddef>
#include <span>

#include "memory/transfer_manager.hpp"

namespace yoke::detail {

/// Writes some bytes of an array that holds the pattern over and over from byte 0.
void write_pattern(std::byte* array, Interval run, const std::vector<std::byte>& pattern);

void fill(TransferManager& transfers, ArrayState& array, Interval bytes,
          std::span<const std::byte> element, Tasks& tasks);

/// Writes out a part of the array's filled region.
void fill_on_host(TransferManager& transfers, ArrayState& array, const Region& region,
                  Tasks& tasks);

/// The same in a buffer. Gives the part that the device can do.
Region fill_on_device(TransferManager& transfers, ArrayState& array, std::size_t device,
                      const AllocationPtr& buffer, const Region& region, Tasks& tasks);

}  // namespace yoke::detail
