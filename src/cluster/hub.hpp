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

#include "cluster/ledger.hpp"
#include "cluster/muster.hpp"
#include "cluster/wire.hpp"

namespace yoke::detail::cluster {

/// Rank 0's end of the wire. Any thread may use it, while one is in pump().
class Hub : public Network {
public:
    explicit Hub(const Roster& roster);

    /// Runs until the hub is closed.
    void pump();

    /// Drops the kernels that have not started, waits for the rest, and stops the other ranks.
    void close(const Fault& fault);

    /// Waits for the answer. Throws the rank's failure, or DeviceError if the hub is closed.
    Result ask(std::size_t rank, DeviceId device, Question question);

    /// It is dropped if the hub is closed.
    void tell(std::size_t rank, const Request& request, Wire::Haste haste = Wire::Haste::now);

    /// Rank 0's end of a handover with another.
    void hand_over(Passage passage, std::byte* data, const Box& box, Wire::Done done);

    /// For a device, a module or a buffer.
    template <class Id>
    [[nodiscard]] Id fresh() {
        return Id{++last_id_};
    }

    [[nodiscard]] Ledger& ledger() { return ledger_; }
    [[nodiscard]] std::size_t ranks() const { return places_.size(); }
    /// See whereabouts().
    [[nodiscard]] const std::string& place_of(std::size_t rank) const { return places_[rank]; }
    /// By the rank that it went to.
    [[nodiscard]] std::vector<Sent> sent_by(std::size_t rank);

private:
    enum class State : std::uint8_t { open, closing, closed };

    void take(Answer answer);

    std::vector<std::string> places_;
    Wire wire_;
    Ledger ledger_;
    std::atomic<std::uint64_t> last_id_ = 0;

    std::mutex mutex_;  ///< Guards what follows.
    State state_ = State::open;
    std::map<std::uint64_t, std::optional<Answer>> calls_;
    std::condition_variable calls_changed_;
};

}  // namespace yoke::detail::cluster
