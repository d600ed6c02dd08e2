#include "cluster/served_queue.hpp"

#include <future>
#include <utility>

#include "cluster/codec.hpp"
#include "cluster/parcels.hpp"

namespace yoke::detail::cluster {
namespace {

/// Rank 0, or another queue, may be waiting for one of a long run of unwatched commands.
constexpr std::uint64_t most_unsettled = 256;
/// A smaller transfer gains nothing by a pin.
constexpr std::uint64_t least_pinned_bytes = std::uint64_t{256} << 10;

double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::future<void> carry_packed(Wire& wire, Passage passage, std::byte* data, const Box& parcel) {
    return wire.carry(passage, data, {0, parcel.size()});
}

/// False if the box is too small for that.
bool greet(Wire& wire, Passage passage, const Box& box) {
    if (box.size() < Wire::least_greeted_bytes) return false;
    wire.greet(passage).wait();
    return true;
}

}  // namespace

void ServedQueue::accept(Order order, std::byte* memory, Fault fault) {
    ++accepted_;
    worker_.post([this, order = std::move(order), memory, fault = std::move(fault),
                  now = Clock::now()] { run(order, memory, fault, now); });
}

void ServedQueue::run(const Order& order, std::byte* memory, Fault fault,
                      Clock::time_point accepted) {
    ++position_;
    const auto* const outward = std::get_if<Send>(&order.command);
    const auto* const inward = std::get_if<Receive>(&order.command);
    const bool is_handover = outward != nullptr || inward != nullptr;
    if (is_handover || !order.after.empty()) settle(position_ - 1);
    for (const Fence fence : order.after) {
        std::unique_lock lock(yard_->mutex);
        yard_->progress.wait(lock, [&] { return yard_->ended[fence.queue] >= fence.position; });
    }
    if (!fault && yard_->abandoned) fault = {Fault::Kind::other, "the work was abandoned"};
    if (!is_handover) return start(order, std::move(fault), accepted);

    double seconds = 0;
    if (outward != nullptr) {
        const Passage passage{Passage::out, outward->to, outward->ticket};
        seconds = memory != nullptr ? carry(passage, memory, outward->box)
                                    : send(passage, *outward, fault);
    } else {
        const Passage passage{Passage::in, inward->from, inward->ticket};
        seconds = memory != nullptr ? carry(passage, memory, inward->box)
                                    : receive(passage, *inward, fault);
    }
    report(position_, {seconds_since(accepted) - seconds, seconds}, fault);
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
    } else if (++unsettled_ == most_unsettled || order.watch >= Watch::end ||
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
    constexpr std::uint64_t size = 2 * Parcels::most_bytes;
    if (!slots_) slots_ = std::make_unique<HostStorage>(size, 1);
    if (parcel == 0 && box.size() >= least_pinned_bytes &&
        yard_->backend->behaviour().wants_pinning) {
        slots_->try_to_pin(0, *std::make_shared<DeviceMemory>(yard_->backend, size, size));
    }
    return slots_->data() + parcel % 2 * Parcels::most_bytes;
}

double ServedQueue::copy(const Command& command, Fault& fault) {
    const Clock::time_point begun = Clock::now();
    try {
        if (fault) return 0;
        const Fence fence = yard_->backend->submit(number_, command, {}, Watch::end);
        yard_->backend->wait(fence);
        yard_->backend->collect(fence);
    } catch (...) {
        fault = Fault::caught();
    }
    return seconds_since(begun);
}

double ServedQueue::carry(Passage passage, std::byte* memory, const Box& box) {
    const bool is_timed = greet(*yard_->wire, passage, box);
    const Clock::time_point begun = Clock::now();
    yard_->wire->carry(passage, memory + box.begin, box).wait();
    return is_timed ? seconds_since(begun) : 0;
}

double ServedQueue::send(Passage passage, const Send& send, Fault& fault) {
    const bool is_timed = greet(*yard_->wire, passage, send.box);
    const Clock::time_point begun = Clock::now();
    const Parcels parcels(send.box);
    double copying = 0;
    std::array<std::future<void>, 2> leaving;
    for (std::uint64_t i = 0; i < parcels.size(); ++i) {
        if (leaving[i % 2].valid()) leaving[i % 2].get();
        std::byte* const data = slot(i, send.box);
        copying += copy(Download{send.buffer, parcels[i], data, true}, fault);
        leaving[i % 2] = carry_packed(*yard_->wire, passage, data, parcels[i]);
    }
    for (const std::future<void>& parcel : leaving) {
        if (parcel.valid()) parcel.wait();
    }
    return is_timed ? seconds_since(begun) : copying;
}

double ServedQueue::receive(Passage passage, const Receive& receive, Fault& fault) {
    const bool is_timed = greet(*yard_->wire, passage, receive.box);
    const Clock::time_point begun = Clock::now();
    const Parcels parcels(receive.box);
    const auto expect = [&](std::uint64_t i) {
        return carry_packed(*yard_->wire, passage, slot(i, receive.box), parcels[i]);
    };
    double copying = 0;
    std::future<void> coming = expect(0);
    for (std::uint64_t i = 0; i < parcels.size(); ++i) {
        std::exchange(coming, i + 1 < parcels.size() ? expect(i + 1) : std::future<void>()).wait();
        copying += copy(Upload{receive.buffer, parcels[i], slot(i, receive.box), true}, fault);
    }
    return is_timed ? seconds_since(begun) : copying;
}

}  // namespace yoke::detail::cluster
