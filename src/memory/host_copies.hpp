#pragma once

#include <optional>

#include "memory/transfer_manager.hpp"

// Copies between arrays and the caller's memory. A large one passes only a staging ring, and a
// small one that has nothing to wait for is done at once. Their tasks follow `after`, and are added
// to `tasks`. The scheduler's lock must be held.

namespace yoke::detail {

/// Rows in the caller's memory, which must last, and be left alone, until the copy has ended.
template <class Byte>
struct HostRows {
    Byte* first = nullptr;
    std::uint64_t pitch = 0;
};

/// The bytes go to the device that has had them before, or else to `likely_device`, if that has a
/// staging ring and room for the array. Otherwise they go to the array's host memory.
void copy_in(TransferManager& transfers, HostRows<const std::byte> from, ArrayState& to,
             const Box& box, const Tasks& after, Tasks& tasks,
             std::optional<std::size_t> likely_device = std::nullopt);

void copy_out(TransferManager& transfers, ArrayState& from, const Box& box, HostRows<std::byte> to,
              const Tasks& after, Tasks& tasks);

// Once the tasks of these two are settled, the caller may write the array's host memory there.

void follow_host_users(TransferManager& transfers, ArrayState& array, const Region& region,
                       Tasks& tasks);
/// It also gives up the contents, so that no device's copy is fetched over what the caller writes.
void clear_for_host_write(TransferManager& transfers, ArrayState& array, const Region& region,
                          const Tasks& after, Tasks& tasks);

/// The caller has written these bytes of the array's host memory, or will have once `after` ends.
void note_host_write(TransferManager& transfers, ArrayState& array, const Region& region,
                     const Tasks& after, Tasks& tasks);

}  // namespace yoke::detail
