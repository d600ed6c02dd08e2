#pragma once

#include <list>
#include <memory>
#include <vector>

#include "exec/job.hpp"
#include "memory/array_state.hpp"
#include "plan/box3.hpp"

// Commands on untyped arrays. Each is queued to follow the given jobs too, and none waits or is
// refused. The caller's memory must last until the job has ended. The scheduler's lock must not be
// held.

namespace yoke::detail {

struct Core;
using Jobs = std::vector<JobPtr>;

/// The two boxes of a copy have one extent, and `host` is counted from the pointer.
JobPtr write_box(Core& core, const ArrayPtr& array, const Box3& box, const std::byte* from,
                 const Box3& host, Jobs dependencies);
JobPtr read_box(Core& core, const ArrayPtr& array, const Box3& box, std::byte* to, const Box3& host,
                Jobs dependencies);

/// Within one array, the regions must not overlap.
JobPtr copy_region(Core& core, const ArrayPtr& from, const Region& read, const ArrayPtr& to,
                   const Region& written, Jobs dependencies);

/// The region starts at a multiple of the pattern's size.
JobPtr fill_region(Core& core, const ArrayPtr& array, const Region& region, Bytes pattern,
                   Jobs dependencies);

/// Some of an array's host memory, which is the caller's between two commands. Unlike a view, it
/// keeps no launch away.
class HostMap {
public:
    HostMap(ArrayPtr array, Region region, ViewMode mode)
        : array_(std::move(array)), region_(std::move(region)), mode_(mode) {}

    /// Once its job has ended, the memory may be used as the mode says.
    static JobPtr begin(Core& core, const std::shared_ptr<HostMap>& map, Jobs dependencies);
    static JobPtr end(Core& core, const std::shared_ptr<HostMap>& map, Jobs dependencies);

private:
    ArrayPtr array_;
    Region region_;
    ViewMode mode_;
    std::optional<std::list<ArrayState::LiveView>::iterator>
        view_;  ///< If it has begun, and writes.
};

/// The array's host memory, which never moves. Throws Error if the host has no room.
[[nodiscard]] std::byte* host_address(Core& core, ArrayState& array);

/// A job that keeps what depends on it from being issued until the given ones, which must be at
/// least one, have ended, and have been redone if they failed.
JobPtr once_settled(Core& core, const Jobs& earlier);

/// A job that ends with all the work on the array so far. Its outcome means nothing.
JobPtr follow_all_work(Core& core, const ArrayPtr& array);

}  // namespace yoke::detail
