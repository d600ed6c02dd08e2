#pragma once

#include <mpi.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/message_chunks.hpp"
#include "cluster/messages.hpp"

namespace yoke::detail::cluster {

/// One end of a transfer of array bytes.
struct TransferEnd {
    enum Direction : std::uint8_t { in, out };

    Direction direction = in;
    std::size_t peer = 0;
    std::uint64_t ticket = 0;
};

/// Carries messages and array bytes between ranks. Any thread may hand it work, but only the one in
/// poll() calls MPI, and callbacks run on that one.
///
/// MPI's own waits spin. This polls instead, and sleeps for longer the longer that nothing happens.
class Transport {
public:
    using Done = std::function<void()>;
    enum class Urgency : std::uint8_t { now, soon };

    /// While one lives, a device is idle for want of bytes, so polls are more frequent.
    class Stall {
    public:
        explicit Stall(Transport& transport) : transport_(&transport) { ++transport_->stalls_; }
        Stall(const Stall&) = delete;
        Stall& operator=(const Stall&) = delete;
        ~Stall() { --transport_->stalls_; }

    private:
        Transport* transport_;
    };

    /// The communicator is for it alone.
    explicit Transport(MPI_Comm communicator);

    /// Messages to a rank arrive in order. Those that are waiting go as one batch.
    void post(std::size_t rank, std::string_view message, Urgency urgency = Urgency::now);

    /// Comes before a transfer that is not small, and ends when the other end has come too. What
    /// follows can then be timed, and is worth a spin.
    void handshake(TransferEnd end, Done done);

    /// Moves a box of memory, which starts at `data` whatever its `begin`.
    void transfer(TransferEnd end, std::byte* data, const MessageChunks& chunks, Done done);

    // The same two, for a thread that will wait.
    [[nodiscard]] std::future<void> handshake(TransferEnd end);
    [[nodiscard]] std::future<void> transfer(TransferEnd end, std::byte* data,
                                             const MessageChunks& chunks);

    /// Waits until MPI has been given all that was handed over before.
    void flush();

    /// Runs until it has been stopped, and has nothing more to send.
    void poll(const std::function<void(std::string_view messages)>& deliver);
    void stop();

    /// By rank.
    [[nodiscard]] std::vector<Sent> sent();

private:
    using Clock = std::chrono::steady_clock;
    struct Stream;

    void defer(Done step);
    [[nodiscard]] int tag_of(const TransferEnd& end) const;
    MPI_Request* expect(Done done);
    void post_chunk(const std::shared_ptr<Stream>& stream);

    // Each says whether it found anything to do.
    bool dispatch();
    bool receive(const std::function<void(std::string_view)>& deliver);
    bool complete();

    [[nodiscard]] Clock::duration sleep_after(Clock::duration idle) const;

    MPI_Comm communicator_;
    std::uint64_t tags_ = 0;
    bool is_rank_0_ = false;
    std::atomic<std::size_t> stalls_ = 0;

    // The polling thread's.
    std::vector<MPI_Request> requests_;
    std::vector<Done> callbacks_;  ///< By request.
    std::vector<int> ended_;
    std::size_t large_chunks_ = 0;  ///< Chunks that need both ends to keep calling MPI.
    bool stopping_ = false;

    std::mutex mutex_;  ///< Guards what follows.
    std::condition_variable wake_;
    std::vector<Done> steps_;
    std::vector<std::string> outboxes_;  ///< By rank.
    std::vector<std::size_t> destinations_;
    std::vector<Sent> sent_;
    bool in_long_sleep_ = false;  ///< In a sleep too long for a message to wait.
};

}  // namespace yoke::detail::cluster
