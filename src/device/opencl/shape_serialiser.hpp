#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <utility>

#include "device/backend.hpp"

namespace yoke::detail::opencl {

/// Keeps the runs of one kernel that differ in shape from overlapping; see
/// Quirks::serialises_shapes.
class ShapeSerialiser {
public:
    using Positions = std::array<std::uint64_t, Backend::max_queues>;  ///< By queue; 0 for none.

    /// Calls `submit(Positions)` with the commands that a run of the tile must wait for, and gives
    /// the fence that it does.
    template <class Submit>
    Fence take(const Tile& tile, Submit submit) {
        const std::lock_guard lock(mutex_);
        Turn& turn = by_group_[tile.group];
        const Shape shape{tile.offset == Sizes{}, std::ranges::max(tile.size)};
        if (std::exchange(turn.shape, shape) != shape) turn.earlier = turn.latest;
        const Fence fence = submit(turn.earlier);
        turn.latest[fence.queue] = fence.position;
        return fence;
    }

private:
    /// Whether the offset is zero, and the widest dimension.
    using Shape = std::pair<bool, std::uint64_t>;
    struct Turn {
        Shape shape;
        Positions earlier{};  ///< The last runs before this shape's turn began.
        Positions latest{};
    };

    std::mutex mutex_;
    std::map<Sizes, Turn> by_group_;
};

}  // namespace yoke::detail::opencl
