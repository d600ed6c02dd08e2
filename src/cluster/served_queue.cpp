#include "cluster/served_queue.hpp"

#include <cstring>
#include <future>
#include <utility>

#include "cluster/codec.hpp"
#include "cluster/parcels.hpp"

namespace yoke::detail::cluster {
namespace {

/// Rank 0, or another queue, may be waiting for one of a long run of unwatched commands.
constexpr std::uint64_t max_unsettled = 256;
/// A smaller transfer gains nothing by a pin.
constexpr std::uint64_t min_pinned_bytes = std::uint64_t{256} << 10;

double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::future<void> carry_packed(Wire& wire, Passage passage, std::byte* data, const Box& parcel) {
    return wire.carry(passage, data, {0, parcel.size()});
}

bool is_small(const Box& box) {
    return box.size() < Wire::min_greeted_bytes;
}

void copy_rows(const Box& box, std::byte* to, std::uint64_t to_pitch, const std::byte* from,
               std::uint64_t from_pitch) {
    for (std::uint64_t row = 0; row < box.rows; ++row)
        std::memcpy(to + row * to_pitch, from + row * from_pitch, box.width);
}

}  // namespace

void ServedQueue::accept(Order order, std::byte* memory, Fault fault) {
    Errand errand{std::move(order), memory, std::move(fault)};
    const auto* const inward = std::get_if<Receive>(&errand.order.command);
    if (inward != nullptr && is_small(inward->box)) {
        errand.packet =
            std::make_shared<Packet>(Packet{std::vector<std::byte>(inward->box.size())});
        errand.packet->arrival =
            carry_packed(*yard_->wire, {Passage::in, inward->from, inward->ticket},
                         errand.packet->bytes.data(), inward->box);
    }
    ++accepted_;
    worker_.post([this, errand = std::move(errand)]() mutable { run(std::move(errand)); });
}

void ServedQueue::run(Errand errand) {
    ++position_;
    const Order& order = errand.order;
    const bool is_handover = std::holds_alternative<Send>(order.command) ||
                             std::holds_alternative<Receive>(order.command);
    if (is_handover || !order.after.empty()) settle(position_ - 1);
    for (const Fence fence : order.after) {
        std::unique_lock lock(yard_->mutex);
        yard_->progress.wait(lock, [&] { return yard_->ended[fence.queue] >= fence.position; });
    }
    if (!errand.fault && yard_->abandoned)
        errand.fault = {Fault::Kind::other, "the work was abandoned"};
    if (!is_handover) return start(order, std::move(errand.fault), errand.accepted);
    const double seconds = hand_over(errand);
    report(position_, {seconds_since(errand.accepted) - seconds, seconds}, errand.fault);
}

double ServedQueue::hand_over(Errand& errand) {
    std::byte* const memory = errand.memory;
    if (const auto* const outward = std::get_if<Send>(&errand.order.command)) {
        const Passage passage{Passage::out, outward->to, outward->ticket};
        if (is_small(outward->box)) return send_small(passage, *outward, memory, errand.fault);
        return memory != nullptr ? carry(passage, memory, outward->box)
                                 : send(passage, *outward, errand.fault);
    }
    const auto& inward = std::get<Receive>(errand.order.command);
    const Passage passage{Passage::in, inward.from, inward.ticket};
    if (errand.packet) return receive_small(inward, *errand.packet, memory, errand.fault);
    return memory != nullptr ? carry(passage, memory, inward.box)
                             : receive(passage, inward, errand.fault);
}

void ServedQueue::start(const Order& order, Fault fault, Clock::time_point accepted) {
    const double delay = seconds_since(accepted);
    try {
        if (!fault) latest_ = yard_->backend->submit(number_, order.command, {}, order.watch);
    } catch (...) {
        fault = Fault::caught();
    }
    if (fault) {
        settle(position_ - 1);
        report(position_, {}, fault);
    } else if (++unsettled_ == max_unsettled || order.watch >= Tracking::end ||
               position_ == accepted_) {
        settle(position_, delay);
    }
}

/// Waits for what the backend has, which goes up to this position, and reports it.
void ServedQueue::settle(std::uint64_t position, double delay) {
    if (std::exchange(unsettled_, 0) == 0) return;
    yard_->backend->wait(latest_);
    Timing timing;
    Fault fault;
    try {
        timing = yard_->backend->collect(latest_);
    } catch (...) {
        fault = Fault::caught();
    }
    report(position, {delay + timing.delay, timing.seconds}, fault);
}

void ServedQueue::report(std::uint64_t position, Timing timing, const Fault& fault) {
    yard_->wire->post(0, encode<Reply>(Progress{yard_->id, {number_, position}, timing, fault}));
    {
        const std::lock_guard lock(yard_->mutex);
        yard_->ended[number_] = position;
    }
    yard_->progress.notify_all();
}

std::byte* ServedQueue::slot(std::uint64_t parcel, const Box& box) {
    constexpr std::uint64_t size = 2 * Parcels::max_bytes;
    if (!slots_) slots_ = std::make_unique<HostStorage>(size, 1);
    if (parcel == 0 && box.size() >= min_pinned_bytes &&
        yard_->backend->behaviour().wants_pinning) {
        slots_->try_to_pin(0, *std::make_shared<DeviceMemory>(yard_->backend, size, size));
    }
    return slots_->data() + parcel % 2 * Parcels::max_bytes;
}

double ServedQueue::copy(const Command& command, Fault& fault) {
    const Clock::time_point begun = Clock::now();
    try {
        if (fault) return 0;
        const Fence fence = yard_->backend->submit(number_, command, {}, Tracking::end);
        yard_->backend->wait(fence);
        yard_->backend->collect(fence);
    } catch (...) {
        fault = Fault::caught();
    }
    return seconds_since(begun);
}

double ServedQueue::send_small(Passage passage, const Send& send, std::byte* memory, Fault& fault) {
    const Box& box = send.box;
    const auto bytes = std::make_shared<std::vector<std::byte>>(box.size());
    double seconds = 0;
    if (memory != nullptr) {
        copy_rows(box, bytes->data(), box.width, memory + box.begin, box.pitch);
    } else {
        seconds = copy(Download{send.buffer, box, bytes->data(), true}, fault);
    }
    yard_->wire->carry(passage, bytes->data(), {0, box.size()}, [bytes] {});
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

double ServedQueue::carry(Passage passage, std::byte* memory, const Box& box) {
    yard_->wire->greet(passage).wait();
    const Clock::time_point begun = Clock::now();
    yard_->wire->carry(passage, memory + box.begin, box).wait();
    return seconds_since(begun);
}

double ServedQueue::send(Passage passage, const Send& send, Fault& fault) {
    yard_->wire->greet(passage).wait();
    const Clock::time_point begun = Clock::now();
    const Parcels parcels(send.box);
    std::array<std::future<void>, 2> leaving;
    for (std::uint64_t i = 0; i < parcels.size(); ++i) {
        if (leaving[i % 2].valid()) leaving[i % 2].get();
        std::byte* const data = slot(i, send.box);
        copy(Download{send.buffer, parcels[i], data, true}, fault);
        leaving[i % 2] = carry_packed(*yard_->wire, passage, data, parcels[i]);
    }
    for (const std::future<void>& parcel : leaving) {
        if (parcel.valid()) parcel.wait();
    }
    return seconds_since(begun);
}

double ServedQueue::receive(Passage passage, const Receive& receive, Fault& fault) {
    yard_->wire->greet(passage).wait();
    const Clock::time_point begun = Clock::now();
    const Parcels parcels(receive.box);
    const auto expect = [&](std::uint64_t i) {
        return carry_packed(*yard_->wire, passage, slot(i, receive.box), parcels[i]);
    };
    std::future<void> coming = expect(0);
    for (std::uint64_t i = 0; i < parcels.size(); ++i) {
        std::exchange(coming, i + 1 < parcels.size() ? expect(i + 1) : std::future<void>()).wait();
        copy(Upload{receive.buffer, parcels[i], slot(i, receive.box), true}, fault);
    }
    return seconds_since(begun);
}

}  // namespace yoke::detail::cluster
