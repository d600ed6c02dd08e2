#include "memory/transfer_manager.hpp"

#include <algorithm>
#include <utility>

#include <yoke/error.hpp>

#include "memory/filling.hpp"
#include "memory/routes.hpp"
#include "support/bulk_copy.hpp"

namespace yoke::detail {
namespace {

/// A smaller transfer is over before a second queue, or a pin, could help it.
constexpr std::uint64_t min_large_transfer = std::uint64_t{256} << 10;
/// Each staging ring may take this part of a device's capacity.
constexpr std::uint64_t ring_divisor = 16;

MemoryId place_for(const Task& task, const AllocationPtr& buffer) {
    return buffer ? memory_of(task.device) : MemoryId::host;
}

RedoRecord move_of(ArrayState& array, const Region& region) {
    return {{{array.shared_from_this(), region, region}}};
}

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

}  // namespace

TransferManager::TransferManager(const std::vector<std::shared_ptr<Backend>>& backends,
                                 Executor& executor, const Options& options, const Log& log)
    : journal_(backends.size() > 1 ? RedoLog::State::on : RedoLog::State::off),
      executor_(&executor),
      log_(&log) {
    for (const auto& backend : backends) {
        // The driver, and perhaps a display, need some.
        const std::uint64_t all = backend->info().global_memory;
        const std::uint64_t capacity = std::min(all, options.memory_limit.value_or(all - all / 8));
        const std::uint64_t ring = backend->behaviour().wants_pinning
                                       ? StagingRing::size_within(capacity / ring_divisor)
                                       : 0;
        const std::uint64_t pins =
            options.pin_limit.value_or(std::min(capacity, host_memory_size()) / 4);
        links_.push_back(
            {backend, std::make_shared<DeviceMemory>(backend, capacity - 2 * ring, pins), ring});
    }
}

TaskPtr TransferManager::host_task(std::function<void()> chore) {
    auto task = std::make_shared<Task>();
    task->lane = &executor_->host_lane();
    task->work = std::move(chore);
    task->is_covered = journal_.is_on();
    return task;
}

TaskPtr TransferManager::device_task(std::size_t device, Command command, std::size_t queue) {
    auto task = std::make_shared<Task>();
    task->lane = executor_->queues(device)[queue].get();
    task->device = device;
    task->work = std::move(command);
    task->is_covered = journal_.is_on();
    return task;
}

void TransferManager::reads(const TaskPtr& task, ArrayState& array, const Region& region,
                            const AllocationPtr& buffer) {
    array.directory.read(place_for(*task, buffer), region, task);
    buffer ? task->hold(buffer) : task->hold(array.host);
}

void TransferManager::writes(const TaskPtr& task, ArrayState& array, const Region& region,
                             const AllocationPtr& buffer) {
    if (task->replica && !buffer) journal_.cover(task, [&] { return move_of(array, region); });
    journal_.note_write(array, region, buffer.get(), task, !task->replica);
    array.directory.write(place_for(*task, buffer), region, task);
    if (!task->replica && !array.filled.empty()) array.filled -= region;
    buffer ? task->hold(buffer) : task->hold(array.host);
}

void TransferManager::submit(const TaskPtr& task, Tasks& tasks) {
    executor_->submit(task);
    tasks.push_back(task);
}

std::vector<ArrayPtr> TransferManager::residents(std::size_t device) const {
    std::vector<ArrayPtr> arrays;
    for (const auto& resident : links_[device].residents) {
        if (ArrayPtr array = resident.lock()) arrays.push_back(std::move(array));
    }
    return arrays;
}

void TransferManager::list_resident(ArrayState& array, std::size_t device) {
    if (std::exchange(array.devices[device].listed, true)) return;
    auto& residents = links_[device].residents;
    if (residents.size() == residents.capacity()) {
        std::erase_if(residents, [](const auto& resident) { return resident.expired(); });
        residents.reserve(2 * residents.size());
    }
    residents.push_back(array.weak_from_this());
}

Interval TransferManager::growth(std::size_t device, const BufferRequest& want) {
    if (want.array->buffer_with(device, want.bytes)) return {};
    const Interval asked = want.array->on_granule(want.room);
    Interval grown = asked;
    for (const AllocationPtr& old : want.array->devices[device].allocations) {
        if (old->bytes().overlaps(asked)) grown = grown.hull(old->bytes());
    }
    return grown;
}

bool TransferManager::has_room(std::size_t device, std::span<const BufferRequest> wants) const {
    std::uint64_t total = 0;
    for (const BufferRequest& want : wants) {
        const std::uint64_t size = growth(device, want).size();
        if (size > backend(device).info().max_allocation) return false;
        total += size;
    }
    return total == 0 || total <= memory(device).room();
}

AllocationPtr TransferManager::reserve(std::size_t device, std::span<const BufferRequest> wants,
                                       Tasks& tasks) {
    const BufferRequest& want = wants.front();
    ArrayState& array = *want.array;
    if (AllocationPtr held = array.buffer_with(device, want.bytes)) {
        held->last_use = ++clock_;
        return held;
    }
    const Interval room = growth(device, want);
    std::uint64_t slack = memory(device).room();
    for (const BufferRequest& each : wants) slack -= std::min(slack, growth(device, each).size());
    AllocationPtr grown = want.transient || array.kind == ArrayState::Kind::lent
                              ? memory(device).borrow(room, slack)
                              : memory(device).allocate(room);
    grown->last_use = ++clock_;
    list_resident(array, device);
    (*log_)(LogLevel::debug, "allocated bytes [{}, {}) of an array of {} on {}", room.begin,
            room.end, array.size, backend(device).info().name);

    ArrayState::OnDevice& here = array.devices[device];
    const auto is_replaced = [&](const AllocationPtr& old) { return old->bytes().overlaps(room); };
    for (const AllocationPtr& old : here.allocations) {
        if (!is_replaced(old)) continue;
        const Region held = array.directory.current(memory_of(device), old->bytes());
        const Interval kept = held.hull();
        if (kept.empty()) continue;
        const std::uint64_t from = kept.begin - old->bytes().begin;
        const TaskPtr task = device_task(
            device,
            Copy{old->id(), {from, from + kept.size()}, grown->id(), kept.begin - room.begin},
            here.queue);
        task->holds = {old, grown};
        journal_.cover(task, [&] { return move_of(array, held); });
        array.directory.relocate(memory_of(device), kept, task);
        submit(task, tasks);
    }
    std::erase_if(here.allocations, is_replaced);
    here.allocations.push_back(grown);
    return grown;
}

std::uint64_t TransferManager::fetch(ArrayState& array, const Region& region, Tasks& tasks) {
    if (region.empty()) return 0;
    Region missing = region - array.directory.current(MemoryId::host, region);
    if (missing.empty()) return 0;
    fill_on_host(*this, array, missing & array.filled, tasks);
    missing -= array.filled;
    const std::uint64_t moved = missing.size();

    for (std::size_t device = 0; device < links_.size() && !missing.empty(); ++device) {
        // Each chunk of a launch comes back as soon as it is ready, beside the later ones' kernels.
        for (const auto& [writer, part] :
             array.directory.current_by_writer(memory_of(device), missing)) {
            for (const auto& buffer : array.devices[device].allocations) {
                transfer({array, device, buffer, down}, part & buffer->bytes(), tasks);
            }
            missing -= part;
        }
    }
    if (missing.empty()) return moved;
    if (!array.directory.last_failed_copy()) throw Error("part of an array is in no memory");
    lose(array, missing, array.directory.last_failed_copy(), tasks);
    return moved;
}

std::uint64_t TransferManager::send(ArrayState& array, std::size_t device,
                                    const AllocationPtr& buffer, const Region& region,
                                    Tasks& tasks) {
    Region missing = region - array.directory.current(memory_of(device), region);
    if (missing.empty()) return 0;
    missing -= fill_on_device(*this, array, device, buffer, missing & array.filled, tasks);
    const std::uint64_t moved = missing.size();
    for (const Route& route : take_routes(*this, array, device, missing)) {
        hand_over(route, {array, device, buffer, up}, tasks);
        missing -= route.region;
    }
    fetch(array, missing, tasks);
    for (const auto& [writer, part] : array.directory.current_by_writer(MemoryId::host, missing)) {
        transfer({array, device, buffer, up}, part, tasks);
    }
    return moved;
}

void TransferManager::gather(ArrayState& array, std::size_t device, const Region& region,
                             Tasks& tasks) {
    Region missing = region - array.directory.current(memory_of(device), region) - array.filled;
    if (const Network* network = backend(device).behaviour().network) {
        for (std::size_t peer = 0; peer < links_.size() && !missing.empty(); ++peer) {
            if (backend(peer).behaviour().network == network)
                missing -= array.directory.current(memory_of(peer), missing);
        }
    }
    fetch(array, missing, tasks);
}

/// Both halves take the queues of large transfers whatever their size, as each waits for the other.
void TransferManager::hand_over(const Route& route, const Transfer& trip, Tasks& tasks) {
    const auto half = [&](std::size_t device, Command command, Direction direction,
                          const Box& box) {
        TaskPtr task = device_task(device, std::move(command), transfer_queue(device, direction));
        task->role = direction == up ? Task::Role::receive : Task::Role::send;
        task->amount = box.size();
        task->replica = true;
        return task;
    };
    const auto within = [](const AllocationPtr& buffer, Box box) {
        box.begin -= buffer->bytes().begin;
        return box;
    };
    const std::size_t from = backend(route.peer).info().rank;
    const std::size_t to = backend(trip.device).info().rank;
    for (const AllocationPtr& source : trip.array.devices[route.peer].allocations) {
        for (const Box& part : boxes_within_rows(route.region & source->bytes(), source->bytes())) {
            for (const Box& box : boxes_within_rows(Region(part), trip.buffer->bytes())) {
                const std::uint64_t ticket =
                    backend(trip.device).behaviour().network->fresh_ticket();
                const TaskPtr send = half(
                    route.peer, Send{source->id(), within(source, box), to, ticket}, down, box);
                const TaskPtr receive = half(
                    trip.device, Receive{trip.buffer->id(), within(trip.buffer, box), from, ticket},
                    up, box);
                receive->inputs.push_back(send);
                reads(send, trip.array, Region(box), source);
                writes(receive, trip.array, Region(box), trip.buffer);
                submit(send, tasks);
                submit(receive, tasks);
            }
        }
    }
}

/// One of the last two, which launches take last.
std::size_t TransferManager::transfer_queue(std::size_t device, Direction direction) const {
    const std::size_t queues = executor_->queues(device).size();
    return queues - (direction == up && queues > 2 ? 2 : 1);
}

void TransferManager::transfer(const Transfer& trip, const Region& region, Tasks& tasks) {
    for (const Box& box : boxes_within_rows(region, trip.buffer->bytes())) {
        if (needs_staging(trip, box)) {
            Link& link = links_[trip.device];
            auto& ring = link.rings[trip.direction];
            if (!ring)
                ring = std::make_unique<StagingRing>(link.backend, *executor_, link.ring_size);
            const Interval bytes = box.hull();
            for (std::uint64_t at = bytes.begin; at < bytes.end; at += ring->slot_size()) {
                transfer_staged(trip, ring->next(), bytes.overlap({at, at + ring->slot_size()}),
                                tasks);
            }
            continue;
        }
        const TaskPtr task = transfer_task(trip, box, trip.array.host->data() + box.begin);
        const Region bytes(box);
        reads(task, trip.array, bytes, trip.direction == up ? nullptr : trip.buffer);
        writes(task, trip.array, bytes, trip.direction == up ? trip.buffer : nullptr);
        submit(task, tasks);
    }
}

/// Pinning costs more than staging an array once, so it waits until that much has been staged.
bool TransferManager::needs_staging(const Transfer& trip, const Box& box) {
    const Link& link = links_[trip.device];
    ArrayState& array = trip.array;
    if (!link.backend->behaviour().wants_pinning || box.size() < min_large_transfer ||
        array.host->is_pinned(trip.device)) {
        return false;
    }
    std::uint64_t& staged = array.devices[trip.device].staged[trip.direction];
    if (array.pin_eagerly || (staged >= array.size && array.kind != ArrayState::Kind::lent)) {
        array.host->try_to_pin(trip.device, *link.memory);
    }
    if (array.host->is_pinned(trip.device)) {
        (*log_)(LogLevel::debug, "pinned {} bytes for {}", array.size, link.backend->info().name);
        return false;
    }
    staged += box.size();
    return box.rows == 1 && link.ring_size > 0;
}

TaskPtr TransferManager::transfer_task(const Transfer& trip, Box box, std::byte* host) {
    const bool is_upload = trip.direction == up;
    const bool is_large = box.size() >= min_large_transfer;
    const ArrayState::OnDevice& here = trip.array.devices[trip.device];
    const std::size_t queue = is_large ? transfer_queue(trip.device, trip.direction) : here.queue;
    box.begin -= trip.buffer->bytes().begin;
    const BufferId id = trip.buffer->id();
    TaskPtr task = device_task(
        trip.device, is_upload ? Command(Upload{id, box, host}) : Download{id, box, host}, queue);
    task->role = is_upload ? Task::Role::upload : Task::Role::download;
    task->amount = box.size();
    if (!is_large) task->watch = here.watch;
    task->replica = true;
    return task;
}

void TransferManager::transfer_staged(const Transfer& trip, StagingRing::Slot& slot, Interval bytes,
                                      Tasks& tasks) {
    const bool is_upload = trip.direction == up;

    std::byte* const memory = trip.array.host->data() + bytes.begin;
    const TaskPtr on_host =
        host_task([to = is_upload ? slot.data : memory, from = is_upload ? memory : slot.data,
                   size = bytes.size()] { bulk_copy(to, from, size); });
    on_host->lane = slot.lane;
    on_host->role = is_upload ? Task::Role::stage_in : Task::Role::stage_out;
    on_host->device = trip.device;
    on_host->amount = bytes.size();
    on_host->replica = true;
    const TaskPtr on_link = transfer_task(trip, {bytes.begin, bytes.size()}, slot.data);

    const TaskPtr& first = is_upload ? on_host : on_link;
    const TaskPtr& second = is_upload ? on_link : on_host;
    if (slot.last) first->after.push_back(slot.last);
    reads(first, trip.array, bytes, is_upload ? nullptr : trip.buffer);
    submit(first, tasks);
    second->inputs.push_back(first);
    writes(second, trip.array, bytes, is_upload ? trip.buffer : nullptr);
    submit(second, tasks);
    slot.last = second;
}

void TransferManager::lose(ArrayState& array, const Region& region,
                           const std::shared_ptr<Failure>& failure, Tasks& tasks) {
    if (region.empty()) return;
    const TaskPtr task = host_task({});
    task->is_covered = false;
    task->failure = failure;
    writes(task, array, region);
    submit(task, tasks);
}

}  // namespace yoke::detail
