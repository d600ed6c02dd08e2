#include "issue/bound_buffers.hpp"

#include <algorithm>
#include <span>

#include "prepare/memory_fit.hpp"

namespace yoke::detail {
namespace {

/// As shares move, a slice has room on either side for this part of the array, or of an even share
/// if that is less.
constexpr std::uint64_t array_slack_divisor = 16;
constexpr std::uint64_t share_slack_divisor = 4;

Interval room_for(const ArrayState& array, Interval bytes, const Plan& plan, std::size_t device) {
    if (plan.parts[device].streamed) return bytes;
    if (!plan.shared()) return array.all();
    const auto shares = static_cast<std::uint64_t>(
        std::ranges::count_if(plan.parts, [](const Part& part) { return part.max_piece > 0; }));
    const std::uint64_t slack =
        array.size / std::max(array_slack_divisor, share_slack_divisor * shares);
    return array.all().overlap({bytes.begin - std::min(bytes.begin, slack), bytes.end + slack});
}

/// A passing buffer must not grow over what an earlier launch left.
void evict_around(Core& core, const BufferRequest& want, std::size_t device) {
    if (want.array->buffer_with(device, want.bytes)) return;
    for (const AllocationPtr& buffer : std::vector(want.array->devices[device].allocations)) {
        if (buffer->bytes().overlaps(want.array->on_granule(want.bytes))) {
            core.evictor.evict(*want.array, device, buffer);
        }
    }
}

}  // namespace

std::optional<std::vector<Seat>> seat_piece(Core& core, const Launch& launch, const Plan& plan,
                                            const std::vector<ArrayPtr>& arrays, std::size_t device,
                                            Interval units, Tasks& tasks, Lock* lock) {
    const Piece piece = launch.grid.piece(launch.cut, units);
    std::vector<Seat> seats;
    std::vector<BufferRequest> wants;
    for (std::size_t u = 0; u < arrays.size(); ++u) {
        ArrayState& array = *arrays[u];
        Seat& seat = seats.emplace_back(Seat{
            arrays[u], core.works_in_place(array, device, launch.kernel->requirements.alignment)});
        const Interval bytes = window_of(launch, launch.uses[u], piece);
        if (bytes.empty()) {
            seat.placeholder = placeholder_for(core, array, device);
            continue;
        }
        if (seat.in_place) {
            const DeviceMemory& memory = core.transfers.memory(device);
            seat.passing = array.size > core.backends[device]->info().max_allocation;
            seat.buffer = seat.passing ? memory.adopt(array.host->data(), array.on_granule(bytes))
                                       : array.host->in_place(device, memory);
            continue;
        }
        const bool moves_on = plan.parts[device].streamed &&
                              bytes != window_of(launch, launch.uses[u], launch.grid.whole());
        wants.push_back({&array, bytes, room_for(array, bytes, plan, device), moves_on});
        if (moves_on) evict_around(core, wants.back(), device);
    }
    if (!core.evictor.make_room(device, wants, lock)) return std::nullopt;

    for (std::span<const BufferRequest> rest = wants; !rest.empty(); rest = rest.subspan(1)) {
        const BufferRequest& want = rest.front();
        Seat& seat = *std::ranges::find_if(
            seats, [&](const Seat& s) { return s.array.get() == want.array; });
        seat.passing = want.transient && !want.array->buffer_with(device, want.bytes);
        seat.buffer = core.transfers.reserve(device, rest, tasks);
    }
    return seats;
}

}  // namespace yoke::detail
