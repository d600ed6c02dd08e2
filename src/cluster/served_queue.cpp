#include "cluster/served_queue.hpp"

#include <array>
#include <cstring>
#include <future>
#include <utility>

#include "cluster/codec.hpp"
#include "cluster/message_chunks.hpp"

namespace yoke::detail::cluster {
namespace {

/// Rank 0, or another queue, may be waiting for one of a long run of untracked commands.
constexpr std::uint64_t max_unreported = 256;
/// A smaller transfer gains nothing by a pin.
constexpr std::uint64_t min_pinned_bytes = std::uint64_t{256} << 10;

double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A box with its rows side by side, which is cut into the same chunks.
MessageChunks packed_chunks(const Box& box) {
    return MessageChunks({0, box.width, box.rows, box.width});
}

void copy_rows(const Box& box, std::byte* to, std::uint64_t to_pitch, const std::byte* from,
               std::uint64_t from_pitch) {
    for (std::uint64_t row = 0; row < box.rows; ++row)
        std::memcpy(to + row * to_pitch, from + row * from_pitch, box.width);
}

}  // namespace

void ServedQueue::accept(RemoteCommand remote, std::byte* memory, Fault fault) {
    PendingCommand pending{std::move(remote), memory, std::move(fault)};
    const auto* const inward = std::get_if<Receive>(&pending.remote.command);
    if (inward != nullptr && MessageChunks::is_small(inward->box)) {
        pending.packet =
            std::make_shared<Packet>(Packet{std::vector<std::byte>(inward->box.size())});
        pending.packet->arrival =
            shared_->transport->transfer({TransferEnd::in, inward->from, inward->ticket},
                                         pending.packet->bytes.data(), packed_chunks(inward->box));
    }
    const Fence fence{number_, ++accepted_};
    const auto* const outward = std::get_if<Send>(&pending.remote.command);
    if (outward != nullptr && MessageChunks::is_small(outward->box))
        shared_->progress.note_small_send(fence, pending.remote.after);
    worker_.post([this, pending = std::move(pending)]() mutable { run(std::move(pending)); });
}

void ServedQueue::run(PendingCommand pending) {
    ++position_;
    const RemoteCommand& remote = pending.remote;
    const bool is_transfer = std::holds_alternative<Send>(remote.command) ||
                             std::holds_alternative<Receive>(remote.command);
    if (is_transfer || !remote.after.empty()) await_and_report(position_ - 1);
    if (is_transfer) {
        shared_->progress.wait(remote.after);
    } else {
        wait_to_start(remote);
    }
    if (!pending.fault && shared_->abandoned)
        pending.fault = {Fault::Kind::other, "the work was abandoned"};
    if (!is_transfer) return start(remote, std::move(pending.fault), pending.accepted);
    const double seconds = transfer(pending);
    report(position_, {seconds_since(pending.accepted) - seconds, seconds}, pending.fault);
}

void ServedQueue::wait_to_start(const RemoteCommand& remote) {
    if (!shared_->progress.have_ended(remote.after)) {
        const Transport::Stall stall(*shared_->transport);
        shared_->progress.wait(remote.after);
    }
    // Once a CPU's kernel has every core, each thread that handles a halo may wait milliseconds for
    // one, and the rank that needs the halo waits with it.
    if (shared_->backend->info().kind == DeviceKind::cpu &&
        shared_->progress.wait_for_ready_sends())
        shared_->transport->flush();
}

double ServedQueue::transfer(PendingCommand& pending) {
    std::byte* const memory = pending.memory;
    if (const auto* const outward = std::get_if<Send>(&pending.remote.command)) {
        const TransferEnd end{TransferEnd::out, outward->to, outward->ticket};
        if (MessageChunks::is_small(outward->box))
            return send_small(end, *outward, memory, pending.fault);
        return memory != nullptr ? transfer_in_place(end, memory, outward->box)
                                 : send(end, *outward, pending.fault);
    }
    const auto& inward = std::get<Receive>(pending.remote.command);
    const TransferEnd end{TransferEnd::in, inward.from, inward.ticket};
    if (pending.packet) return receive_small(inward, *pending.packet, memory, pending.fault);
    return memory != nullptr ? transfer_in_place(end, memory, inward.box)
                             : receive(end, inward, pending.fault);
}

void ServedQueue::start(const RemoteCommand& remote, Fault fault, Clock::time_point accepted) {
    const double delay = seconds_since(accepted);
    try {
        if (!fault)
            latest_ = shared_->backend->submit(number_, remote.command, {}, remote.tracking);
    } catch (...) {
        fault = Fault::caught();
    }
    if (fault) {
        await_and_report(position_ - 1);
        report(position_, {}, fault);
    } else if (++unreported_ == max_unreported || remote.tracking >= Tracking::end ||
               position_ == accepted_) {
        await_and_report(position_, delay);
    }
}

/// Waits for what the backend has, which goes up to this position, and reports it.
void ServedQueue::await_and_report(std::uint64_t position, double delay) {
    if (std::exchange(unreported_, 0) == 0) return;
    shared_->backend->wait(latest_);
    Timing timing;
    Fault fault;
    try {
        timing = shared_->backend->collect(latest_);
    } catch (...) {
        fault = Fault::caught();
    }
    report(position, {delay + timing.delay, timing.seconds}, fault);
}

void ServedQueue::report(std::uint64_t position, Timing timing, const Fault& fault) {
    shared_->transport->post(
        0, encode<Response>(Progress{shared_->id, {number_, position}, timing, fault}));
    shared_->progress.note_ended({number_, position});
}

std::byte* ServedQueue::slot(std::uint64_t chunk, const Box& box) {
    if (!slots_) slots_.emplace(*shared_->backend);
    if (chunk == 0 && box.size() >= min_pinned_bytes) slots_->try_to_pin();
    return slots_->of_chunk(chunk);
}

double ServedQueue::copy(const Command& command, Fault& fault) {
    const Clock::time_point begun = Clock::now();
    try {
        if (fault) return 0;
        const Fence fence = shared_->backend->submit(number_, command, {}, Tracking::end);
        shared_->backend->wait(fence);
        shared_->backend->collect(fence);
    } catch (...) {
        fault = Fault::caught();
    }
    return seconds_since(begun);
}

double ServedQueue::send_small(TransferEnd end, const Send& send, std::byte* memory, Fault& fault) {
    const Box& box = send.box;
    const auto bytes = std::make_shared<std::vector<std::byte>>(box.size());
    double seconds = 0;
    if (memory != nullptr) {
        copy_rows(box, bytes->data(), box.width, memory + box.begin, box.pitch);
    } else {
        seconds = copy(Download{send.buffer, box, bytes->data(), true}, fault);
    }
    shared_->transport->transfer(end, bytes->data(), packed_chunks(box), [bytes] {});
    return seconds;
}

double ServedQueue::receive_small(const Receive& receive, Packet& packet, std::byte* memory,
                                  Fault& fault) {
    const Box& box = receive.box;
    packet.arrival.wait();
    if (memory == nullptr)
        return copy(Upload{receive.buffer, box, packet.bytes.data(), true}, fault);
    copy_rows(box, memory + box.begin, box.pitch, packet.bytes.data(), box.width);
    return 0;
}

double ServedQueue::transfer_in_place(TransferEnd end, std::byte* memory, const Box& box) {
    shared_->transport->handshake(end).wait();
    const Clock::time_point begun = Clock::now();
    shared_->transport->transfer(end, memory + box.begin, MessageChunks(box)).wait();
    return seconds_since(begun);
}

double ServedQueue::send(TransferEnd end, const Send& send, Fault& fault) {
    shared_->transport->handshake(end).wait();
    const Clock::time_point begun = Clock::now();
    const MessageChunks chunks(send.box);
    std::array<std::future<void>, 2> leaving;
    for (std::uint64_t i = 0; i < chunks.size(); ++i) {
        if (leaving[i % 2].valid()) leaving[i % 2].get();
        std::byte* const data = slot(i, send.box);
        copy(Download{send.buffer, chunks[i], data, true}, fault);
        leaving[i % 2] =
            shared_->transport->transfer(end, data, MessageChunks::single(chunks[i].size()));
    }
    for (const std::future<void>& chunk : leaving) {
        if (chunk.valid()) chunk.wait();
    }
    return seconds_since(begun);
}

double ServedQueue::receive(TransferEnd end, const Receive& receive, Fault& fault) {
    shared_->transport->handshake(end).wait();
    const Clock::time_point begun = Clock::now();
    const MessageChunks chunks(receive.box);
    const auto expect = [&](std::uint64_t i) {
        return shared_->transport->transfer(end, slot(i, receive.box),
                                            MessageChunks::single(chunks[i].size()));
    };
    std::future<void> coming = expect(0);
    for (std::uint64_t i = 0; i < chunks.size(); ++i) {
        std::exchange(coming, i + 1 < chunks.size() ? expect(i + 1) : std::future<void>()).wait();
        copy(Upload{receive.buffer, chunks[i], slot(i, receive.box), true}, fault);
    }
    return seconds_since(begun);
}

}  // namespace yoke::detail::cluster
