#pragma once

// Writes filled bytes into a memory that needs them. Tasks are made under the scheduler's lock.

#include "memory/access_tracker.hpp"

namespace yoke::detail {

/// Writes some bytes of an array that holds the pattern over and over from byte 0.
void write_pattern(std::byte* array, Interval run, const Bytes& pattern);

/// Writes out a part of the array's filled region.
void fill_on_host(Executor& executor, AccessTracker& tracker, ArrayState& array,
                  const Region& region, Tasks& tasks);
/// The same in a buffer. Gives the part that the device can do.
Region fill_on_device(Executor& executor, AccessTracker& tracker, ArrayState& array,
                      std::size_t device, Allocation& buffer, const Region& region, Tasks& tasks);

}  // namespace yoke::detail
