#include "memory/evictor.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include <fmt/core.h>

namespace yoke::detail {
namespace {

/// What the requests take once they are met.
std::uint64_t cost_of(const BufferManager& buffers, std::size_t device,
                      std::span<const BufferRequest> requests) {
    std::uint64_t cost = 0;
    for (const BufferRequest& request : requests) {
        const Allocation* const held = request.array->buffer_with(device, request.bytes);
        cost += held != nullptr ? held->cost() : buffers.growth(device, request);
    }
    return cost;
}

/// False if none asked for more than it needs.
bool narrow(std::span<BufferRequest> requests) {
    bool narrowed = false;
    for (BufferRequest& request : requests)
        narrowed |= std::exchange(request.room, request.bytes) != request.bytes;
    return narrowed;
}

void drop_ended(std::deque<Tasks>& leaving) {
    while (!leaving.empty() && std::ranges::all_of(leaving.front(), &Task::done))
        leaving.pop_front();
}

}  // namespace

void Evictor::evict(ArrayState& array, std::size_t device, Allocation& buffer, Tasks& saves) {
    const MemoryId memory = memory_of(device);
    const Interval bytes = buffer.bytes();
    transfers_->tracker().tidy(array);
    transfers_->make_current_on_host(
        array, array.directory.unfilled(array.directory.current(memory, bytes)), saves);
    drop_ended(leaving_[device]);
    leaving_[device].push_back(array.directory.users(memory, bytes));
    array.directory.forget(memory, bytes);
    array.drop_buffer(device, buffer);
    (*log_)(LogLevel::debug, "evicted bytes [{}, {}) of an array of {} from device {}", bytes.begin,
            bytes.end, array.size, device);
}

/// The saves are no job's: a failure in them belongs to whoever reads the array.
void Evictor::evict(ArrayState& array, std::size_t device, Allocation& buffer) {
    Tasks saves;
    evict(array, device, buffer, saves);
}

void Evictor::evict_overlapping(ArrayState& array, std::size_t device, Interval bytes) {
    for (const AllocationPtr& buffer : std::vector(array.devices[device].allocations)) {
        if (buffer->bytes().overlaps(bytes)) evict(array, device, *buffer);
    }
}

/// Evicts the requested arrays' own buffers that a new one would have to grow over and, if that is
/// not enough, those that are larger than they need be.
void Evictor::clear_way(std::size_t device, std::span<const BufferRequest> requests) {
    const std::uint64_t capacity = buffers_->memory(device).capacity();
    for (const bool spare_none : {false, true}) {
        for (const BufferRequest& request : requests) {
            const Interval exact = request.array->on_granule(request.bytes);
            const Allocation* const held = request.array->buffer_with(device, request.bytes);
            if (held == nullptr || (spare_none && held->cost() > exact.size()))
                evict_overlapping(*request.array, device, exact);
        }
        if (cost_of(*buffers_, device, requests) <= capacity) break;
    }
    const DeviceInfo& info = buffers_->backend(device)->info();
    std::uint64_t largest = 0;
    for (const BufferRequest& request : requests) {
        largest = std::max(largest, buffers_->growth(device, request));
        const std::optional<ImageShape> image = BufferManager::new_image(device, request);
        if (image && !buffers_->backend(device)->driver().images.can_make(*image))
            throw Error(fmt::format("{} can hold no {}", info.name, describe(*image)));
    }
    if (cost_of(*buffers_, device, requests) <= capacity && largest <= info.max_allocation) return;
    throw Error(fmt::format(
        "{} bytes are needed at once on {}, {} of them in one buffer, but it may hold {}, and {} "
        "in one",
        cost_of(*buffers_, device, requests), info.name, largest, capacity, info.max_allocation));
}

/// Pins only make transfers faster, so they go before any buffer does.
Wait Evictor::end_pins(std::size_t device, std::uint64_t wanted) {
    DeviceMemory& memory = buffers_->memory(device);
    std::uint64_t staying = memory.staying() + wanted;
    if (staying <= memory.capacity() || memory.pinned() == 0) return {};
    std::vector<PinPtr> ending;
    Tasks users;
    for (const PinPtr& pin : memory.pins()) {
        if (staying <= memory.capacity()) break;
        staying -= std::min(staying, pin->size());
        pin->is_retired = true;
        ending.push_back(pin);
        users.push_back(pin->locking);
        std::ranges::copy(pin->users, std::back_inserter(users));
    }
    return [executor = executor_, users, ending] {
        executor->wait(users);
        for (const PinPtr& pin : ending) pin->end();
    };
}

/// Until all that stays will fit beside what is wanted.
void Evictor::evict_others(std::size_t device, std::span<const BufferRequest> requests,
                           std::uint64_t wanted) {
    const DeviceMemory& memory = buffers_->memory(device);
    const auto fits = [&] { return memory.staying() + wanted <= memory.capacity(); };
    std::vector<BufferManager::Resident> kept;
    const auto relist = [&] {
        for (const BufferManager::Resident& each : kept) buffers_->list(device, each);
    };
    std::uint64_t external = 0;
    while (!fits()) {
        kept.push_back(buffers_->take_oldest(device));
        const BufferManager::Resident oldest = kept.back();
        if (!oldest.buffer) {
            kept.pop_back();
            break;
        }
        const auto is_met = [&](const BufferRequest& request) {
            return request.array->buffer_with(device, request.bytes) == oldest.buffer.get();
        };
        if (oldest.buffer->is_external) external += oldest.buffer->cost();
        if (oldest.buffer->is_external || std::ranges::any_of(requests, is_met)) continue;
        try {
            evict(*oldest.array, device, *oldest.buffer);
        } catch (const Error&) {
            relist();
            throw;
        }
        kept.pop_back();
    }
    relist();
    if (fits() || external == 0) return;
    throw Error(fmt::format("{} has no room while {} bytes of it are lent to OpenCL code",
                            buffers_->backend(device)->info().name, external));
}

Wait Evictor::await_room(std::size_t device) {
    drop_ended(leaving_[device]);
    if (!leaving_[device].empty())
        return
            [executor = executor_, oldest = leaving_[device].front()] { executor->wait(oldest); };
    // Tasks whose failure is pending keep their buffers.
    if (executor_->has_pending_failure() && executor_->expects_redo()) throw Blocked();
    // What is left belongs to arrays that have ended, or is being freed by another thread.
    return [executor = executor_] {
        executor->drain();
        std::this_thread::yield();
    };
}

Wait Evictor::make_room(std::size_t device, std::span<BufferRequest> requests) {
    if (buffers_->has_room(device, requests)) return {};
    if (narrow(requests) && buffers_->has_room(device, requests)) return {};
    clear_way(device, requests);
    std::uint64_t wanted = 0;
    for (const BufferRequest& request : requests) wanted += buffers_->growth(device, request);
    if (Wait wait = end_pins(device, wanted)) return wait;
    evict_others(device, requests, wanted);
    return buffers_->has_room(device, requests) ? Wait() : await_room(device);
}

Wait Evictor::move_in(std::size_t device, BufferRequest request, Tasks& tasks) {
    try {
        if (Wait wait = make_room(device, {&request, 1})) return wait;
    } catch (const Blocked&) {
        return {};
    }
    Allocation& buffer = buffers_->reserve(device, {&request, 1}, tasks);
    transfers_->make_current_on_device(*request.array, device, buffer, request.bytes, tasks);
    return {};
}

}  // namespace yoke::detail
