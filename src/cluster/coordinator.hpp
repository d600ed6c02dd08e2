#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cluster/membership.hpp"
#include "cluster/remote_progress.hpp"
#include "cluster/transport.hpp"

namespace yoke::detail::cluster {

/// Rank 0's side of a cluster. Any thread may use it, while one is in poll().
class Coordinator : public Network {
public:
    explicit Coordinator(const Membership& membership);

    /// Runs until the coordinator is closed.
    void poll();

    /// Drops the kernels that have not started, waits for the rest, and stops the other ranks.
    void close(const Fault& fault);

    /// Waits for the reply. Throws the rank's failure, or DeviceError if the coordinator is closed.
    Result query(std::size_t rank, DeviceId device, QueryBody body);

    /// It is dropped if the coordinator is closed.
    void send(std::size_t rank, const Request& request,
              Transport::Urgency urgency = Transport::Urgency::now);

    /// Rank 0's end of a transfer with another.
    void transfer(TransferEnd end, std::byte* data, const Box& box, Transport::Done done);

    /// For a device, a module or a buffer.
    template <class Id>
    [[nodiscard]] Id fresh() {
        return Id{++last_id_};
    }

    [[nodiscard]] RemoteProgress& progress() { return progress_; }
    [[nodiscard]] std::size_t ranks() const { return locations_.size(); }
    /// See location_of().
    [[nodiscard]] const std::string& rank_location(std::size_t rank) const {
        return locations_[rank];
    }
    /// By the rank that it went to.
    [[nodiscard]] std::vector<Sent> sent_by(std::size_t rank);

private:
    enum class State : std::uint8_t { open, closing, closed };

    void take(Reply reply);

    std::vector<std::string> locations_;
    Transport transport_;
    RemoteProgress progress_;
    std::atomic<std::uint64_t> last_id_ = 0;

    std::mutex mutex_;  ///< Guards what follows.
    State state_ = State::open;
    std::map<std::uint64_t, std::optional<Reply>> calls_;
    std::condition_variable calls_changed_;
};

}  // namespace yoke::detail::cluster
