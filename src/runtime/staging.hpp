#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/executor.hpp"
#include "runtime/memory.hpp"

namespace yoke::detail {

/// Pinned slots that ordinary memory passes through, one way, to or from one device. Several host
/// threads fill or empty them while the device transfers others.
class StagingRing {
public:
    static constexpr std::uint64_t slot_size = std::uint64_t{4} << 20;

    struct Slot {
        std::byte* data;
        Lane* lane;    ///< Where the host's copy runs.
        TaskPtr last;  ///< The slot is free once this is done.
    };

    StagingRing(const std::shared_ptr<Backend>& backend, Executor& executor);

    /// How many host copies run at once.
    [[nodiscard]] static std::size_t threads();

    /// The slot that has gone longest without use.
    [[nodiscard]] Slot& next() { return slots_[turn_++ % slots_.size()]; }

private:
    HostStorage storage_;
    std::vector<Slot> slots_;
    std::size_t turn_ = 0;
};

}  // namespace yoke::detail
