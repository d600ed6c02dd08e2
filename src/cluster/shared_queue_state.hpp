#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "cluster/transport.hpp"

namespace yoke::detail::cluster {

/// How far each queue of a served device has got. Any thread may use it.
class QueueProgress {
public:
    /// The queue's commands have ended up to this one.
    void note_ended(Fence fence);

    [[nodiscard]] bool have_ended(std::span<const Fence> fences);
    void wait(std::span<const Fence> fences);

    /// Notes a small Send, with the commands of other queues that it comes after.
    void note_small_send(Fence send, std::vector<Fence> after);

    /// Waits for the small Sends that nothing holds back. Gives whether any small Send has ended
    /// since the last call.
    [[nodiscard]] bool wait_for_ready_sends();

private:
    struct SmallSend {
        std::uint64_t position = 0;
        std::vector<Fence> after;
    };
    struct Queue {
        std::uint64_t ended = 0;
        std::deque<SmallSend> small_sends;  ///< Those that have not ended.
        std::condition_variable advanced;
    };

    // These need the mutex.
    [[nodiscard]] bool all_ended(std::span<const Fence> fences) const;
    [[nodiscard]] bool has_ready_send(const Queue& queue) const;

    std::mutex mutex_;
    std::array<Queue, Backend::max_queues> queues_;
    bool has_sent_ = false;
};

/// What the queues of a served device share.
struct SharedQueueState {
    DeviceId id{};
    std::shared_ptr<Backend> backend;
    Transport* transport = nullptr;
    std::atomic<bool> abandoned = false;
    QueueProgress progress;
};

}  // namespace yoke::detail::cluster
