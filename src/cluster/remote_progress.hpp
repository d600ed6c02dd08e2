#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "cluster/messages.hpp"

namespace yoke::detail::cluster {

/// Rank 0's record of how far the queues of other ranks have got. Any thread may use it.
///
/// Reports from different ranks come in any order. A command counts as ended only once all that it
/// came after does, so the runtime never sees an effect before its cause.
class RemoteProgress {
public:
    void open(DeviceId device);
    void close(DeviceId device);

    /// Numbers a command, in the form that the runtime gave it. An Upload or a Download does not
    /// end before note_transferred(). Throws DeviceError after drain().
    [[nodiscard]] Fence enter(DeviceId device, std::size_t queue, const Command& command,
                              std::span<const Fence> after);

    void note(Progress progress);
    /// Rank 0's end of a transfer is over.
    void note_transferred(DeviceId device, Fence fence);

    // As Backend's.
    [[nodiscard]] bool poll(DeviceId device, Fence fence);
    void wait(DeviceId device, Fence fence);
    [[nodiscard]] Progress collect(DeviceId device, Fence fence);

    /// Takes no more commands, but for the Receives of Sends that it has. Waits for all to end.
    void drain();

private:
    struct Queue;
    struct Dependency {
        std::shared_ptr<Queue> queue;
        std::uint64_t position = 0;
    };
    /// What a command needs, besides its report.
    struct Condition {
        std::uint64_t position = 0;
        std::vector<Dependency> after;
        bool is_transferring = false;
    };
    struct Queue {
        std::uint64_t entered = 0;
        std::uint64_t reported = 0;
        std::uint64_t ended = 0;
        std::deque<Condition> conditions;
        std::deque<Progress> reports;  ///< Until they are collected.
        std::condition_variable changed;
    };

    /// The queue whose report the command is waiting for, or null if it has ended.
    [[nodiscard]] static Queue* blocker(Queue& queue, std::uint64_t position);
    [[nodiscard]] const std::shared_ptr<Queue>& queue_of(DeviceId device, std::size_t queue);
    void count_arrivals(std::uint64_t count);

    std::mutex mutex_;
    std::map<DeviceId, std::array<std::shared_ptr<Queue>, Backend::max_queues>> devices_;
    std::map<std::uint64_t, Dependency> sends_;  ///< By ticket, until their Receives are entered.
    std::uint64_t outstanding_ = 0;  ///< Reports, transfers and Receives that are to come.
    std::condition_variable all_arrived_;
    bool is_draining_ = false;
};

/// Throws the DeviceError of work that comes too late.
[[noreturn]] void refuse_after_end();

}  // namespace yoke::detail::cluster
