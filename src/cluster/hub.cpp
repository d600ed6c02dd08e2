#include "cluster/hub.hpp"

#include <utility>

#include "cluster/codec.hpp"

namespace yoke::detail::cluster {

Hub::Hub(const Roster& roster) : wire_(roster.communicator) {
    for (const Member& member : roster.members)
        places_.push_back(whereabouts(member.host, places_.size()));
}

void Hub::pump() {
    wire_.pump([this](std::string_view letters) {
        while (!letters.empty()) {
            auto reply = decode<Reply>(letters);
            if (auto* answer = std::get_if<Answer>(&reply)) {
                take(std::move(*answer));
            } else {
                ledger_.note(std::get<Progress>(std::move(reply)));
            }
        }
    });
}

void Hub::take(Answer answer) {
    const std::lock_guard lock(mutex_);
    const std::uint64_t call = answer.call;
    calls_.at(call) = std::move(answer);
    calls_changed_.notify_all();
}

void Hub::close(const Fault& fault) {
    const auto tell_all = [&](const Request& request) {
        const std::string letter = encode(request);
        for (std::size_t rank = 1; rank < ranks(); ++rank) wire_.post(rank, letter);
    };
    std::unique_lock lock(mutex_);
    state_ = State::closing;
    tell_all({DeviceId::none, Abandon{}});
    lock.unlock();
    ledger_.settle();
    lock.lock();
    calls_changed_.wait(lock, [&] { return calls_.empty(); });
    state_ = State::closed;
    tell_all({DeviceId::none, Stop{fault}});
    wire_.stop();
}

Result Hub::ask(std::size_t rank, DeviceId device, Question question) {
    const auto call = fresh<std::uint64_t>();
    const std::string letter = encode(Request{device, Ask{call, std::move(question)}});
    std::unique_lock lock(mutex_);
    if (state_ != State::open) refuse_after_end();
    const std::optional<Answer>& slot = calls_[call];
    wire_.post(rank, letter);
    calls_changed_.wait(lock, [&] { return slot.has_value(); });
    Answer answer = *std::move(calls_.extract(call).mapped());
    if (state_ == State::closing) calls_changed_.notify_all();
    if (answer.fault) answer.fault.raise(place_of(rank));
    return std::move(answer.result);
}

void Hub::tell(std::size_t rank, const Request& request, Wire::Haste haste) {
    const std::string letter = encode(request);
    const std::lock_guard lock(mutex_);
    if (state_ != State::closed) wire_.post(rank, letter, haste);
}

void Hub::hand_over(Passage passage, std::byte* data, const Box& box, Wire::Done done) {
    const auto carry = [this, passage, data, box, done = std::move(done)] {
        wire_.carry(passage, data, box, done);
    };
    box.size() >= Wire::min_greeted_bytes ? wire_.greet(passage, carry) : carry();
}

std::vector<Sent> Hub::sent_by(std::size_t rank) {
    if (rank == 0) return wire_.sent();
    return std::get<std::vector<Sent>>(ask(rank, DeviceId::none, CountTraffic{}));
}

}  // namespace yoke::detail::cluster
