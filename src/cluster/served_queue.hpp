#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "cluster/shared_queue_state.hpp"
#include "cluster/staging_slots.hpp"
#include "support/worker.hpp"

namespace yoke::detail::cluster {

/// One of a device's queues, run for rank 0 by a thread of its own, as a driver would run it: in
/// order, and whatever became of earlier commands. Rank 0 decides which results a failure
/// invalidates.
class ServedQueue {
public:
    ServedQueue(SharedQueueState& shared, std::size_t number) : shared_(&shared), number_(number) {}

    /// The command's buffers are the backend's own. With a fault it fails, but a transfer still
    /// takes place, as the other end waits for it. `memory` is that of a transfer's buffer, if it
    /// is this process's own.
    void accept(RemoteCommand remote, std::byte* memory, Fault fault);

private:
    using Clock = std::chrono::steady_clock;

    /// The bytes of a small transfer, which travel while the queue does other work.
    struct Packet {
        std::vector<std::byte> bytes;
        std::future<void> arrival{};
    };
    struct PendingCommand {
        RemoteCommand remote;
        std::byte* memory = nullptr;
        Fault fault;
        Clock::time_point accepted = Clock::now();
        std::shared_ptr<Packet> packet{};
    };

    void run(PendingCommand pending);
    void wait_to_start(const RemoteCommand& remote);
    double transfer(PendingCommand& pending);
    void start(const RemoteCommand& remote, Fault fault, Clock::time_point accepted);
    void await_and_report(std::uint64_t position, double delay = 0);
    void report(std::uint64_t position, Timing timing, const Fault& fault);

    // These give the seconds that the bytes took, less any wait for the other end.
    double send_small(TransferEnd end, const Send& send, std::byte* memory, Fault& fault);
    double receive_small(const Receive& receive, Packet& packet, std::byte* memory, Fault& fault);
    double transfer_in_place(TransferEnd end, std::byte* memory, const Box& box);
    double send(TransferEnd end, const Send& send, Fault& fault);
    double receive(TransferEnd end, const Receive& receive, Fault& fault);
    double copy(const Command& command, Fault& fault);
    [[nodiscard]] std::byte* slot(std::uint64_t chunk, const Box& box);

    SharedQueueState* shared_;
    std::size_t number_;
    std::atomic<std::uint64_t> accepted_ = 0;

    // The worker's.
    std::uint64_t position_ = 0;
    std::uint64_t unreported_ = 0;  ///< Commands that the backend has, and rank 0 has no report of.
    Fence latest_;                  ///< The backend's, of the last of those.
    std::optional<StagingSlots> slots_;
    Worker worker_;
};

}  // namespace yoke::detail::cluster
