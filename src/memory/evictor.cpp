#include "memory/evictor.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

/// What the wants take once they are met.
std::uint64_t cost_of(std::size_t device, std::span<const BufferRequest> wants) {
    std::uint64_t cost = 0;
    for (const BufferRequest& want : wants) {
        const AllocationPtr held = want.array->buffer_with(device, want.bytes);
        cost += held ? held->cost() : TransferManager::growth(device, want).size();
    }
    return cost;
}

/// False if none asked for more than it needs.
bool narrow(std::span<BufferRequest> wants) {
    bool narrowed = false;
    for (BufferRequest& want : wants)
        narrowed |= std::exchange(want.room, want.bytes) != want.bytes;
    return narrowed;
}

bool are_done(const Tasks& tasks) {
    return std::ranges::all_of(tasks, &Task::done);
}

}  // namespace

void Evictor::evict(ArrayState& array, std::size_t device, const AllocationPtr& buffer) {
    const MemoryId place = memory_of(device);
    const Interval bytes = buffer->bytes();
    Tasks saves;  // They are no job's: a failure in them belongs to whoever reads the array.
    transfers_->fetch(array, array.directory.current(place, bytes) - array.filled, saves);

    std::deque<Tasks>& leaving = leaving_[device];
    while (!leaving.empty() && are_done(leaving.front())) leaving.pop_front();
    leaving.push_back(array.directory.users(place, bytes));
    array.directory.forget(place, bytes);
    std::erase(array.devices[device].allocations, buffer);
    (*log_)(LogLevel::debug, "evicted bytes [{}, {}) of an array of {} from device {}", bytes.begin,
            bytes.end, array.size, device);
}

/// Evicts the wanted arrays' own buffers that a new one would have to grow over and, if that is not
/// enough, those that are larger than they need be.
void Evictor::clear_way(std::size_t device, std::span<const BufferRequest> wants) {
    const DeviceMemory& memory = transfers_->memory(device);
    for (const bool spare_none : {false, true}) {
        for (const BufferRequest& want : wants) {
            const Interval exact = want.array->on_granule(want.bytes);
            const AllocationPtr held = want.array->buffer_with(device, want.bytes);
            if (held && (!spare_none || held->cost() <= exact.size())) continue;
            for (const AllocationPtr& buffer :
                 std::vector(want.array->devices[device].allocations)) {
                if (buffer->bytes().overlaps(exact)) evict(*want.array, device, buffer);
            }
        }
        if (cost_of(device, wants) <= memory.capacity()) break;
    }
    std::uint64_t largest = 0;
    for (const BufferRequest& want : wants)
        largest = std::max(largest, TransferManager::growth(device, want).size());
    const DeviceInfo& info = transfers_->backend(device).info();
    if (cost_of(device, wants) <= memory.capacity() && largest <= info.max_allocation) return;
    throw Error(fmt::format(
        "{} bytes are needed at once on {}, {} of them in one buffer, but it may hold {}, and {} "
        "in one",
        cost_of(device, wants), info.name, largest, memory.capacity(), info.max_allocation));
}

/// Until all that stays will fit: first pins, which only make transfers faster, then buffers.
/// The caller ends the pins that it is given, and calls again. If it takes none, they stay.
void Evictor::evict_others(std::size_t device, std::span<const BufferRequest> wants, Pins* pins) {
    const std::uint64_t capacity = transfers_->memory(device).capacity();
    const std::vector<ArrayPtr> residents = transfers_->residents(device);
    std::uint64_t staying = cost_of(device, wants);
    std::uint64_t lent = 0;
    std::vector<std::pair<ArrayState*, AllocationPtr>> others;
    for (const ArrayPtr& array : residents) {
        if (array->host->is_pinned(device)) staying += array->size;
        for (const AllocationPtr& buffer : array->devices[device].allocations) {
            const auto is_met = [&](const BufferRequest& want) {
                return want.array == array.get() && buffer->bytes().contains(want.bytes);
            };
            if (std::ranges::any_of(wants, is_met)) continue;
            staying += buffer->cost();
            if (buffer->is_lent) {
                lent += buffer->cost();
            } else {
                others.emplace_back(array.get(), buffer);
            }
        }
    }
    for (const ArrayPtr& array : residents) {
        if (staying <= capacity || !array->host->is_pinned(device)) continue;
        Tasks users = array->directory.users(MemoryId::host, array->all());
        if (!are_done(users)) {
            leaving_[device].push_back(std::move(users));
        } else if (pins != nullptr) {
            pins->push_back(array->host->unpin(device));
        }
        staying -= array->size;
    }
    if (pins != nullptr && !pins->empty()) return;
    std::ranges::sort(others, {}, [](const auto& other) { return other.second->last_use; });
    for (const auto& [array, buffer] : others) {
        if (staying <= capacity) break;
        staying -= buffer->cost();
        evict(*array, device, buffer);
    }
    if (staying <= capacity || lent == 0) return;
    throw Error(fmt::format("{} has no room while {} bytes of it are lent to OpenCL code",
                            transfers_->backend(device).info().name, lent));
}

/// True if it had to wait for all work.
bool Evictor::await_room(std::size_t device, Lock& lock) {
    std::deque<Tasks>& leaving = leaving_[device];
    while (!leaving.empty() && are_done(leaving.front())) leaving.pop_front();
    const Tasks oldest = leaving.empty() ? Tasks() : leaving.front();
    const Unlocked unlocked(lock);
    executor_->wait(oldest);
    if (!oldest.empty()) return false;
    // What is left belongs to arrays that have ended, or is being freed by another thread.
    executor_->drain();
    std::this_thread::yield();
    return true;
}

bool Evictor::make_room(std::size_t device, std::span<BufferRequest> wants, Lock* lock) {
    for (bool has_drained = false; !transfers_->has_room(device, wants);) {
        if (narrow(wants)) continue;
        clear_way(device, wants);
        Pins pins;
        evict_others(device, wants, lock != nullptr ? &pins : nullptr);
        if (!pins.empty()) {
            const Unlocked unlocked(*lock);
            for (const auto& pin : pins) pin->end();
            continue;
        }
        if (transfers_->has_room(device, wants)) break;
        if (lock == nullptr) return false;
        // Failed tasks keep their buffers until recovery, which suspends the journal.
        if (has_drained && executor_->is_troubled() && transfers_->journal().is_on())
            throw Blocked();
        has_drained = await_room(device, *lock);
    }
    return true;
}

std::optional<AllocationPtr> Evictor::move_in(ArrayState& array, std::size_t device, Interval bytes,
                                              Tasks& tasks, Lock* lock) {
    BufferRequest want{&array, bytes, bytes};
    try {
        if (!make_room(device, {&want, 1}, lock)) return std::nullopt;
    } catch (const Blocked&) {
        return AllocationPtr();
    }
    AllocationPtr buffer = transfers_->reserve(device, {&want, 1}, tasks);
    transfers_->send(array, device, buffer, bytes, tasks);
    return buffer;
}

}  // namespace yoke::detail
