#pragma once

#include <mpi.h>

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

#include "cluster/messages.hpp"

namespace yoke::detail::cluster {

/// One end of a handover of array bytes.
struct Passage {
    enum Way : std::uint8_t { in, out };

    Way way = in;
    std::size_t peer = 0;
    std::uint64_t ticket = 0;
};

/// Carries letters and array bytes between ranks. Any thread may hand it work, but only the one in
/// pump() calls MPI, and callbacks run on that one.
///
/// MPI's own waits spin. This polls instead, and naps for longer the longer that nothing happens.
class Wire {
public:
    using Done = std::function<void()>;
    enum class Haste : std::uint8_t { now, soon };

    /// Both ends of a handover this large greet() each other first.
    static constexpr std::uint64_t min_greeted_bytes = std::uint64_t{64} << 10;

    /// The communicator is for it alone.
    explicit Wire(MPI_Comm communicator);

    /// Letters to a rank arrive in order. Those that are waiting go as one message.
    void post(std::size_t rank, std::string_view letter, Haste haste = Haste::now);

    /// Ends when the other end has come too. What follows can then be timed, and is worth a spin.
    void greet(Passage passage, Done done);

    /// Moves a box of memory, which starts at `data` whatever its `begin`.
    void carry(Passage passage, std::byte* data, Box box, Done done);

    // The same two, for a thread that will wait.
    [[nodiscard]] std::future<void> greet(Passage passage);
    [[nodiscard]] std::future<void> carry(Passage passage, std::byte* data, Box box);

    /// Runs until it has been stopped, and has nothing more to send.
    void pump(const std::function<void(std::string_view letters)>& deliver);
    void stop();

    /// By rank.
    [[nodiscard]] std::vector<Sent> sent();

private:
    using Clock = std::chrono::steady_clock;
    struct Stream;

    void defer(Done step);
    [[nodiscard]] int tag_of(const Passage& passage) const;
    MPI_Request* expect(Done done);
    void post_parcel(const std::shared_ptr<Stream>& stream);

    // Each says whether it found anything to do.
    bool dispatch();
    bool receive(const std::function<void(std::string_view)>& deliver);
    bool complete();

    [[nodiscard]] Clock::duration nap_after(Clock::duration quiet) const;

    MPI_Comm communicator_;
    std::uint64_t tags_ = 0;

    // The pump's.
    std::vector<MPI_Request> requests_;
    std::vector<Done> sequels_;  ///< By request.
    std::vector<int> ended_;
    std::size_t flowing_ = 0;  ///< Parcels that need both ends to keep calling MPI.
    bool stopping_ = false;

    std::mutex mutex_;  ///< Guards what follows.
    std::condition_variable wake_;
    std::vector<Done> steps_;
    std::vector<std::string> outboxes_;  ///< By rank.
    std::vector<std::size_t> addressed_;
    std::vector<Sent> sent_;
    bool dozing_ = false;  ///< In a nap too long for a letter to wait.
};

}  // namespace yoke::detail::cluster
