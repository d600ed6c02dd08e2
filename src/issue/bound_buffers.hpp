#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "plan/plan.hpp"
#include "prepare/launch.hpp"
#include "runtime/core.hpp"

namespace yoke::detail {

/// Where a device has one of a launch's arrays, for one piece. Another launch may evict the buffer
/// once the mutex is released, so seats must not be kept across that.
struct Seat {
    ArrayPtr array;  ///< The array itself, or its private copy.
    bool in_place = false;
    AllocationPtr buffer{};                 ///< Null if the piece does not touch it.
    bool passing = false;                   ///< The buffer was made for this piece alone.
    BufferId placeholder = BufferId::none;  ///< Stands for a null `buffer`; see placeholder_for().

    [[nodiscard]] MemoryId place(std::size_t device) const {
        return in_place ? MemoryId::host : memory_of(device);
    }
    /// As TransferManager::reads() takes it.
    [[nodiscard]] AllocationPtr own_buffer() const { return in_place ? nullptr : buffer; }
};

/// What a device is given for an array that a kernel does not touch. Only an empty one is null.
[[nodiscard]] inline BufferId placeholder_for(Core& core, const ArrayState& array,
                                              std::size_t device) {
    return array.size == 0 ? BufferId::none : core.transfers.memory(device).placeholder();
}

/// Finds or makes buffers on a device for some units of a planned launch, on `arrays` by use.
/// Nothing, if room must be waited for and there is no lock to release.
[[nodiscard]] std::optional<std::vector<Seat>> seat_piece(Core& core, const Launch& launch,
                                                          const Plan& plan,
                                                          const std::vector<ArrayPtr>& arrays,
                                                          std::size_t device, Interval units,
                                                          Tasks& tasks, Lock* lock);

}  // namespace yoke::detail
