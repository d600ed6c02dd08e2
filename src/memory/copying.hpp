#pragma once

#include <optional>

#include "memory/transfer_manager.hpp"

namespace yoke::detail {

// The scheduler's lock must be held for all of these.

/// Copies each part within a memory where it is current. If the copy is wanted in a `preferred`
/// memory, that is this one or the host.
void copy(TransferManager& transfers, ArrayState& from, Interval bytes, ArrayState& to,
          std::uint64_t at, Tasks& tasks, std::optional<MemoryId> preferred = std::nullopt);

/// The bytes of one region, in order, to another of the same size. Gaps make it go by the host.
void copy(TransferManager& transfers, ArrayState& from, const Region& read, ArrayState& to,
          const Region& written, Tasks& tasks);

/// Rows in the caller's memory, which must last, and be left alone, until the copy has ended.
template <class Byte>
struct HostRows {
    Byte* first = nullptr;
    std::uint64_t pitch = 0;
};

/// Queue a copy between a box of an array and the caller's memory, which takes `job.after` to
/// follow.
void copy_in(TransferManager& transfers, HostRows<const std::byte> from, ArrayState& to,
             const Box& box, Job& job);
void copy_out(TransferManager& transfers, ArrayState& from, const Box& box, HostRows<std::byte> to,
              Job& job);

}  // namespace yoke::detail
