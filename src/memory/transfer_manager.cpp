#include "memory/transfer_manager.hpp"

#include <algorithm>
#include <utility>

#include <yoke/error.hpp>

#include "memory/fill_tasks.hpp"
#include "memory/routes.hpp"
#include "support/parallel_copy.hpp"

namespace yoke::detail {
namespace {

/// Until so much is pinned, pinning arrays of at least so much costs less than making the rings.
constexpr std::uint64_t max_pinned_for_first_trips = std::uint64_t{256} << 20;
constexpr std::uint64_t min_pinned_for_first_trip = std::uint64_t{4} << 20;

constexpr std::uint64_t max_unpinned_slot_size = std::uint64_t{1} << 20;

/// NVIDIA's driver takes a buffer as whole rows of the box's pitch. It refuses a box that wraps
/// around a row, or that has a row which the buffer ends in.
InlineVector<Box, 2> boxes_within_rows(const Region& region, Interval buffer) {
    InlineVector<Box, 2> boxes;
    const auto add = [&](Box box) {
        const std::uint64_t first_row = (box.begin - buffer.begin) / box.pitch;
        if (first_row + box.rows > buffer.size() / box.pitch) {
            --box.rows;
            boxes.push_back({box.begin + box.rows * box.pitch, box.width});
        }
        boxes.push_back(box);
    };
    for (const Box& box : region.boxes()) {
        if (box.rows == 1) {
            boxes.push_back(box);
            continue;
        }
        const std::uint64_t room = box.pitch - (box.begin - buffer.begin) % box.pitch;
        add({box.begin, std::min(room, box.width), box.rows, box.pitch});
        if (room < box.width) add({box.begin + room, box.width - room, box.rows, box.pitch});
    }
    return boxes;
}

Box within(const Allocation& buffer, Box box) {
    box.begin -= buffer.bytes().begin;
    return box;
}

}  // namespace

ArrayAccess TransferManager::Transfer::source(Region bytes) const {
    return direction == up ? ArrayAccess::on_host(array, std::move(bytes))
                           : ArrayAccess::on_device(array, device, buffer, std::move(bytes));
}

ArrayAccess TransferManager::Transfer::target(Region bytes) const {
    return direction == up ? ArrayAccess::on_device(array, device, buffer, {}, std::move(bytes))
                           : ArrayAccess::on_host(array, {}, std::move(bytes));
}

std::uint64_t TransferManager::make_current_on_host(ArrayState& array, const Region& region,
                                                    Tasks& tasks) {
    if (region.empty()) return 0;
    (void)array.host_data();
    Region missing = array.directory.missing(MemoryId::host, region);
    if (missing.empty()) return 0;
    fill_on_host(*executor_, *tracker_, array, array.directory.filled(missing), tasks);
    missing = array.directory.unfilled(missing);
    const std::uint64_t moved = missing.size();
    for (std::size_t device = 0; device < array.devices.size() && !missing.empty(); ++device) {
        // Each chunk of a launch comes back as soon as it is ready, beside the later ones' kernels.
        for (const auto& [writer, part] :
             array.directory.current_by_writer(memory_of(device), missing)) {
            for (const AllocationPtr& buffer : array.devices[device].allocations)
                move({array, device, *buffer, down}, part & buffer->bytes(), tasks);
        }
        missing = array.directory.missing(MemoryId::host, missing);
    }
    if (missing.empty()) return moved;
    if (!array.directory.last_failed_copy()) throw Error("part of an array is in no memory");
    tracker_->lose(array, missing, array.directory.last_failed_copy(), tasks);
    return moved;
}

std::uint64_t TransferManager::make_current_on_device(ArrayState& array, std::size_t device,
                                                      Allocation& buffer, const Region& region,
                                                      Tasks& tasks) {
    Region missing = array.directory.missing(memory_of(device), region);
    if (missing.empty()) return 0;
    if (buffer.packing() != nullptr) {
        // Each of its uploads also writes the holes between its runs, so all must go together.
        make_current_on_host(array, missing, tasks);
        move({array, device, buffer, up}, missing, tasks);
        return missing.size();
    }
    missing -= fill_on_device(*executor_, *tracker_, array, device, buffer,
                              array.directory.filled(missing), tasks);
    const std::uint64_t moved = missing.size();
    const Transfer upload{array, device, buffer, up};
    for (const Route& route : take_routes(*buffers_, array, device, missing)) {
        copy_from_peer(route.peer, route.region, upload, tasks);
        missing -= route.region;
    }
    make_current_on_host(array, missing, tasks);
    for (const auto& [writer, part] : array.directory.current_by_writer(MemoryId::host, missing))
        move(upload, part, tasks);
    return moved;
}

void TransferManager::gather(ArrayState& array, std::size_t device, const Region& region,
                             Tasks& tasks) {
    Region missing = array.directory.unfilled(array.directory.missing(memory_of(device), region));
    if (const Network* network = buffers_->backend(device)->driver().network) {
        for (std::size_t peer = 0; peer < array.devices.size() && !missing.empty(); ++peer) {
            if (buffers_->backend(peer)->driver().network == network)
                missing = array.directory.missing(memory_of(peer), missing);
        }
    }
    make_current_on_host(array, missing, tasks);
}

/// Both halves take the queues of large transfers whatever their size, as each waits for the other.
void TransferManager::copy_from_peer(std::size_t peer, const Region& region, const Transfer& to,
                                     Tasks& tasks) {
    const auto half = [&](std::size_t device, Command command, Direction direction,
                          const Box& box) {
        TaskPtr task =
            executor_->device_task(device, transfer_queue(device, direction), std::move(command));
        task->role = direction == up ? Task::Role::receive : Task::Role::send;
        task->amount = box.size();
        task->replica = true;
        return task;
    };
    const Backend& receiver = *buffers_->backend(to.device);
    const std::size_t from_rank = buffers_->backend(peer)->info().rank;
    for (const AllocationPtr& source : to.array.devices[peer].allocations) {
        const Transfer from{to.array, peer, *source, down};
        for (const Box& part : boxes_within_rows(region & source->bytes(), source->bytes())) {
            for (const Box& box : boxes_within_rows(Region(part), to.buffer.bytes())) {
                const std::uint64_t ticket = receiver.driver().network->fresh_ticket();
                const TaskPtr send = half(
                    peer, Send{source->id(), within(*source, box), receiver.info().rank, ticket},
                    down, box);
                const TaskPtr receive = half(
                    to.device, Receive{to.buffer.id(), within(to.buffer, box), from_rank, ticket},
                    up, box);
                receive->inputs.push_back(send);
                tracker_->submit(send, std::array{from.source(Region(box))}, tasks);
                tracker_->submit(receive, std::array{to.target(Region(box))}, tasks);
            }
        }
    }
}

/// One of the last two, which launches take last.
std::size_t TransferManager::transfer_queue(std::size_t device, Direction direction) const {
    const std::size_t queues = executor_->queues(device).size();
    return queues - (direction == up && queues > 2 ? 2 : 1);
}

void TransferManager::move(const Transfer& transfer, const Region& region, Tasks& tasks) {
    if (transfer.buffer.packing() != nullptr) return move_staged(transfer, region, tasks);
    if (transfer.array.host->is_being_unpinned()) {
        for (const Interval run : region.runs()) move_staged(transfer, run, tasks);
        return;
    }
    for (const Box& box : boxes_within_rows(region, transfer.buffer.bytes())) {
        if (needs_staging(transfer, box)) {
            move_staged(transfer, box.hull(), tasks);
        } else {
            move_directly(transfer, box, tasks);
        }
    }
}

/// Pinning costs more than staging an array once, so as a rule it waits for a sign of more trips.
bool TransferManager::is_worth_pinning(const Transfer& transfer) const {
    const ArrayState& array = transfer.array;
    if (array.kind == ArrayState::Kind::borrowed) return false;
    if (array.pin_eagerly || array.host->block()->is_reused ||
        array.devices[transfer.device].staged[transfer.direction] >= array.size) {
        return true;
    }
    return array.kind == ArrayState::Kind::owned && array.size >= min_pinned_for_first_trip &&
           buffers_->memory(transfer.device).pinned() + array.size <= max_pinned_for_first_trips;
}

void TransferManager::try_to_pin(ArrayState& array, std::size_t device) {
    HostBlock& block = *array.host->block();
    PinPtr& pin = block.pins[device];
    if (pin) return;
    pin = buffers_->memory(device).reserve_pin(block.memory());
    if (!pin) return array.host->pool()->drop_pinned(device);
    pin->users = array.directory.users(MemoryId::host, array.all());
    pin->locking = executor_->host_task([begun = pin.get()] { begun->begin(); });
    pin->locking->hold(array.host);
    executor_->submit(pin->locking);
    (*log_)(LogLevel::debug, "pinning {} bytes for {}", pin->size(),
            buffers_->backend(device)->info().name);
}

bool TransferManager::needs_staging(const Transfer& transfer, const Box& box) {
    ArrayState& array = transfer.array;
    const std::size_t device = transfer.device;
    if (box.size() < min_large_transfer || !buffers_->backend(device)->driver().wants_pinning)
        return false;
    if (array.host->pin(device) == nullptr && is_worth_pinning(transfer)) try_to_pin(array, device);
    if (array.host->pin(device) != nullptr) return false;
    array.devices[device].staged[transfer.direction] += box.size();
    return box.rows == 1 && buffers_->ring_size(device) > 0;
}

TaskPtr TransferManager::link_task(const Transfer& transfer, Box box, std::byte* host) {
    const bool is_upload = transfer.direction == up;
    const bool is_large = box.size() >= min_large_transfer;
    const ArrayState::OnDevice& here = transfer.array.devices[transfer.device];
    const std::size_t queue =
        is_large ? transfer_queue(transfer.device, transfer.direction) : here.queue;
    const BufferId id = transfer.buffer.id();
    TaskPtr task = executor_->device_task(
        transfer.device, queue,
        is_upload ? Command(Upload{id, box, host}) : Download{id, box, host});
    task->role = is_upload ? Task::Role::upload : Task::Role::download;
    task->amount = box.size();
    if (!is_large) task->tracking = here.tracking;
    task->replica = true;
    return task;
}

void TransferManager::move_directly(const Transfer& transfer, const Box& box, Tasks& tasks) {
    const TaskPtr task =
        link_task(transfer, within(transfer.buffer, box), transfer.array.host_data() + box.begin);
    // NVIDIA's driver uses one device's pin for any other's transfers, and faults if it ends
    // midway.
    for (const PinPtr& pin : transfer.array.host->block()->pins) {
        if (!pin || pin->has_ended()) continue;
        if (!pin->locking->done()) task->after.push_back(pin->locking);
        pin->users.erase_if([&](const TaskPtr& user) { return user->lane == task->lane; });
        pin->users.push_back(task);
    }
    const Region bytes(box);
    tracker_->submit(task, std::array{transfer.source(bytes), transfer.target(bytes)}, tasks);
}

StagingRing* TransferManager::ring(std::size_t device, Direction direction) {
    std::unique_ptr<StagingRing>& own = rings_[device][direction];
    if (const std::uint64_t size = buffers_->ring_size(device); !own && size > 0)
        own = std::make_unique<StagingRing>(buffers_->backend(device), *executor_, size,
                                            direction == up);
    return own.get();
}

/// Each part that lies within a slot's length in the buffer goes as one.
void TransferManager::move_staged(const Transfer& transfer, const Region& region, Tasks& tasks) {
    const StagingRing* const ring = this->ring(transfer.device, transfer.direction);
    const std::uint64_t slot_size = ring ? ring->slot_size() : max_unpinned_slot_size;

    Region part;
    std::uint64_t slot_end = 0;
    for (Interval rest : region.runs()) {
        while (!rest.empty()) {
            const std::uint64_t at = transfer.buffer.offset_of(rest.begin);
            if (at >= slot_end) {
                if (!part.empty()) move_through_slot(transfer, std::exchange(part, {}), tasks);
                slot_end = at + slot_size;
                // A part of a row would take a command of its own.
                const auto& image = transfer.buffer.image();
                if (image && image->pitch(1) < slot_size) slot_end -= slot_end % image->pitch(1);
            }
            const std::uint64_t size = std::min(rest.size(), slot_end - at);
            part.append({rest.begin, rest.begin + size});
            rest.begin += size;
        }
    }
    if (!part.empty()) move_through_slot(transfer, part, tasks);
}

/// A device that has no ring gets a slot of ordinary memory.
void TransferManager::move_through_slot(const Transfer& transfer, const Region& region,
                                        Tasks& tasks) {
    const Allocation& buffer = transfer.buffer;
    const std::uint64_t first = buffer.offset_of(region.hull().begin);
    const std::uint64_t size = buffer.offset_of(region.hull().end - 1) + 1 - first;
    const auto& ring = rings_[transfer.device][transfer.direction];
    const auto own = ring ? nullptr : std::make_shared<std::vector<std::byte>>(size);
    StagingRing::Slot unpinned{own ? own->data() : nullptr, nullptr,
                               own ? std::make_shared<ParallelCopier>(1) : nullptr, nullptr};
    StagingRing::Slot& slot = ring ? ring->next() : unpinned;

    const bool is_upload = transfer.direction == up;
    InlineVector<HostCopy, 1> copies;
    for (const Interval run : region.runs()) {
        std::byte* const in_array = transfer.array.host_data() + run.begin;
        std::byte* const in_slot = slot.data + (buffer.offset_of(run.begin) - first);
        copies.push_back(
            {is_upload ? in_slot : in_array, is_upload ? in_array : in_slot, run.size()});
    }
    const TaskPtr on_host = executor_->host_task(
        [copies = std::move(copies), copier = slot.copier] { copier->stream(copies); }, slot.lane);
    on_host->role = is_upload ? Task::Role::stage_in : Task::Role::stage_out;
    on_host->device = transfer.device;
    on_host->amount = region.size();
    on_host->replica = true;
    const TaskPtr on_link = link_task(transfer, {first, size}, slot.data);
    if (own) {
        on_host->hold(own);
        on_link->hold(own);
    }

    const TaskPtr& earlier = is_upload ? on_host : on_link;
    const TaskPtr& later = is_upload ? on_link : on_host;
    if (slot.last && !slot.last->done()) earlier->after.push_back(slot.last);
    tracker_->submit(earlier, std::array{transfer.source(region)}, tasks);
    later->inputs.push_back(earlier);
    tracker_->submit(later, std::array{transfer.target(region)}, tasks);
    slot.last = later;
}

TaskPtr TransferManager::upload_packing(std::size_t device, std::size_t queue, Allocation& buffer,
                                        const TaskPtr& after, Tasks& tasks) {
    const std::span<const std::byte> table = buffer.packing()->table();
    TaskPtr task =
        executor_->device_task(device, queue, Upload{buffer.id(), {0, table.size()}, table.data()});
    task->replica = true;
    task->hold(buffer.shared_from_this());
    if (after) task->inputs.push_back(after);
    tracker_->submit(task, {}, tasks);
    return task;
}

}  // namespace yoke::detail
