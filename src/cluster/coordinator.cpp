#include "cluster/coordinator.hpp"

#include <utility>

#include "cluster/codec.hpp"

namespace yoke::detail::cluster {

Coordinator::Coordinator(const Membership& membership) : transport_(membership.communicator) {
    for (const Member& member : membership.members)
        locations_.push_back(location_of(member.host, locations_.size()));
}

void Coordinator::poll() {
    transport_.poll([this](std::string_view messages) {
        while (!messages.empty()) {
            auto response = decode<Response>(messages);
            if (auto* reply = std::get_if<Reply>(&response)) {
                take(std::move(*reply));
            } else {
                progress_.note(std::get<Progress>(std::move(response)));
            }
        }
    });
}

void Coordinator::take(Reply reply) {
    const std::lock_guard lock(mutex_);
    const std::uint64_t call = reply.call;
    calls_.at(call) = std::move(reply);
    calls_changed_.notify_all();
}

void Coordinator::close(const Fault& fault) {
    const auto send_to_all = [&](const Request& request) {
        const std::string message = encode(request);
        for (std::size_t rank = 1; rank < ranks(); ++rank) transport_.post(rank, message);
    };
    std::unique_lock lock(mutex_);
    state_ = State::closing;
    send_to_all({DeviceId::none, Abandon{}});
    lock.unlock();
    progress_.drain();
    lock.lock();
    calls_changed_.wait(lock, [&] { return calls_.empty(); });
    state_ = State::closed;
    send_to_all({DeviceId::none, Stop{fault}});
    transport_.stop();
}

Result Coordinator::query(std::size_t rank, DeviceId device, QueryBody body) {
    const auto call = fresh<std::uint64_t>();
    const std::string message = encode(Request{device, Query{call, std::move(body)}});
    std::unique_lock lock(mutex_);
    if (state_ != State::open) refuse_after_end();
    const std::optional<Reply>& slot = calls_[call];
    transport_.post(rank, message);
    calls_changed_.wait(lock, [&] { return slot.has_value(); });
    Reply reply = *std::move(calls_.extract(call).mapped());
    if (state_ == State::closing) calls_changed_.notify_all();
    if (reply.fault) reply.fault.raise(rank_location(rank));
    return std::move(reply.result);
}

void Coordinator::send(std::size_t rank, const Request& request, Transport::Urgency urgency) {
    const std::string message = encode(request);
    const std::lock_guard lock(mutex_);
    if (state_ != State::closed) transport_.post(rank, message, urgency);
}

void Coordinator::transfer(TransferEnd end, std::byte* data, const Box& box, Transport::Done done) {
    const auto start = [this, end, data, box, done = std::move(done)] {
        transport_.transfer(end, data, MessageChunks(box), done);
    };
    MessageChunks::is_small(box) ? start() : transport_.handshake(end, start);
}

std::vector<Sent> Coordinator::sent_by(std::size_t rank) {
    if (rank == 0) return transport_.sent();
    return std::get<std::vector<Sent>>(query(rank, DeviceId::none, CountTraffic{}));
}

}  // namespace yoke::detail::cluster
