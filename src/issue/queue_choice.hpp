#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "exec/executor.hpp"
#include "memory/array_state.hpp"
#include "plan/footprint.hpp"

namespace yoke::detail {

/// Picks the queue for a launch on one device: that of the latest launch which it must wait for,
/// since a wait across queues is dear; or else one where it can overlap the others.
/// The runtime's mutex must be held.
class QueueChoice {
public:
    QueueChoice(const Executor& executor, std::size_t device)
        : lanes_(executor.queues(device)), is_idle_(executor.is_idle()) {}

    void consider(const ArrayState& array, MemoryId place, const AccessRegions& touch);

    /// A tiny launch is over before the next could start, so it gains nothing by a queue of its
    /// own.
    [[nodiscard]] std::size_t best(bool is_tiny) const;

    /// Whether another of the device's queues may be running a kernel.
    [[nodiscard]] bool has_company(std::size_t queue) const;

private:
    std::span<const std::unique_ptr<Lane>> lanes_;
    bool is_idle_;
    const Task* followed_ = nullptr;
};

}  // namespace yoke::detail
