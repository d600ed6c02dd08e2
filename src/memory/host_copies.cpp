#include "memory/host_copies.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <yoke/error.hpp>

#include "memory/wraps.hpp"

namespace yoke::detail {
namespace {

using Transfer = TransferManager::Transfer;

/// So much is copied in about the time that another thread takes to wake.
constexpr std::uint64_t max_copied_at_once = std::uint64_t{256} << 10;
/// A smaller part of a staged copy would take the driver longer to start than to move.
constexpr std::uint64_t min_staged_part = std::uint64_t{1} << 20;

/// A wrap may be copied to or from its own memory, so the rows may overlap.
void copy_rows(ParallelCopier& copier, HostRows<const std::byte> from, HostRows<std::byte> to,
               const Box& box) {
    for (std::uint64_t row = 0; row < box.rows; ++row) {
        const std::span source(from.first + row * from.pitch, box.width);
        std::byte* const target = to.first + row * to.pitch;
        if (!addresses_of(source).overlaps(addresses_of({target, box.width}))) {
            copier.copy(target, source);
        } else if (target != source.data()) {
            std::memmove(target, source.data(), box.width);
        }
    }
}

/// Does some work on an array's host memory: here and now if it is small and its turn has come.
template <class Work, class Describe>
void work_on_host(TransferManager& transfers, const ArrayAccess& access, std::uint64_t size,
                  const Tasks& after, Tasks& tasks, Work work, Describe computation) {
    bool is_free =
        size <= max_copied_at_once && after.empty() && !transfers.executor().has_pending_failure();
    access.array->directory.visit_conflicts(MemoryId::host, access.read, access.written,
                                            [&](const TaskPtr& /*earlier*/) { is_free = false; });
    if (is_free) {
        work();
        if (!access.written.empty())
            transfers.tracker().claim_on_host(*access.array, access.written);
        return;
    }
    const TaskPtr task = transfers.executor().host_task(std::move(work));
    task->after = after;
    transfers.tracker().submit(task, {&access, 1}, tasks, computation());
}

Computation redo_of_copy_in(TransferManager& transfers, HostRows<const std::byte> from,
                            const Box& box) {
    return {.reissue = [&transfers, from, box](std::span<const ArrayPtr> arrays, Tasks& tasks) {
        copy_in(transfers, from, *arrays[0], box, {}, tasks);
    }};
}

Computation redo_of_copy_out(TransferManager& transfers, const Box& box, HostRows<std::byte> to) {
    return {.reissue = [&transfers, box, to](std::span<const ArrayPtr> arrays, Tasks& tasks) {
        copy_out(transfers, *arrays[0], box, to, {}, tasks);
    }};
}

/// The device's half of a transfer. It is no replica: nothing else would make up for its failure.
TaskPtr device_half(TransferManager& transfers, const Transfer& transfer, Interval bytes,
                    std::byte* host) {
    TaskPtr task =
        transfers.link_task(transfer, {transfer.buffer.offset_of(bytes.begin), bytes.size()}, host);
    task->replica = false;
    return task;
}

/// Calls `visitor(Interval, StagingRing::Slot&)` with parts of the bytes that keep all of a ring's
/// threads busy.
template <class Visitor>
void for_each_slot(StagingRing& ring, Interval bytes, Visitor visitor) {
    const std::uint64_t even =
        divide_up(bytes.size(), 2 * StagingRing::threads() * min_staged_part) * min_staged_part;
    const std::uint64_t part = std::min(even, ring.slot_size());
    for (std::uint64_t at = bytes.begin; at < bytes.end; at += part)
        visitor(Interval{at, std::min(at + part, bytes.end)}, ring.next());
}

TaskPtr host_half(TransferManager& transfers, const Transfer& transfer,
                  const StagingRing::Slot& slot, HostCopy copy) {
    TaskPtr task = transfers.executor().host_task(
        [copy, copier = slot.copier] {
            copier->stream({&copy, 1});
        },
        slot.lane);
    task->role =
        transfer.direction == TransferManager::up ? Task::Role::stage_in : Task::Role::stage_out;
    task->device = transfer.device;
    task->amount = copy.size;
    task->replica = true;
    return task;
}

void follow_slot(Task& task, const StagingRing::Slot& slot) {
    if (slot.last && !slot.last->done()) task.after.push_back(slot.last);
}

void stage_in(TransferManager& transfers, const Transfer& upload, const std::byte* from,
              Interval bytes, const Tasks& after, Tasks& tasks) {
    for_each_slot(*transfers.ring(upload.device, TransferManager::up), bytes,
                  [&](Interval part, StagingRing::Slot& slot) {
                      const std::byte* const source = from + (part.begin - bytes.begin);
                      const TaskPtr first =
                          host_half(transfers, upload, slot, {slot.data, source, part.size()});
                      first->after = after;
                      follow_slot(*first, slot);
                      transfers.tracker().submit(first, {}, tasks);
                      slot.last = device_half(transfers, upload, part, slot.data);
                      slot.last->inputs.push_back(first);
                      transfers.tracker().submit(
                          slot.last, std::array{upload.target(part)}, tasks,
                          redo_of_copy_in(transfers, {source}, {part.begin, part.size()}));
                  });
}

void download(TransferManager& transfers, const Transfer& transfer, Interval bytes, std::byte* to,
              const Tasks& after, Tasks& tasks) {
    const auto submit = [&](const TaskPtr& task, Interval part) {
        transfers.tracker().submit(task, std::array{transfer.source(part)}, tasks,
                                   redo_of_copy_out(transfers, {part.begin, part.size()},
                                                    {to + (part.begin - bytes.begin)}));
    };
    StagingRing* const ring = bytes.size() >= min_large_transfer
                                  ? transfers.ring(transfer.device, TransferManager::down)
                                  : nullptr;
    if (ring == nullptr) {
        const TaskPtr task = device_half(transfers, transfer, bytes, to);
        task->after = after;
        return submit(task, bytes);
    }
    for_each_slot(*ring, bytes, [&](Interval part, StagingRing::Slot& slot) {
        const TaskPtr first = device_half(transfers, transfer, part, slot.data);
        follow_slot(*first, slot);
        submit(first, part);
        slot.last = host_half(transfers, transfer, slot,
                              {to + (part.begin - bytes.begin), slot.data, part.size()});
        slot.last->after = after;
        slot.last->inputs.push_back(first);
        transfers.tracker().submit(slot.last, {}, tasks);
    });
}

/// A wrap's or a mapped array's own memory is pinned, or is wanted in any case.
bool may_bypass_host(const ArrayState& array) {
    return array.kind == ArrayState::Kind::owned && array.views.empty();
}

/// The only device with a buffer for the array, if that holds the bytes; or else the likely one.
std::optional<std::size_t> device_to_write(const ArrayState& array, Interval bytes,
                                           std::optional<std::size_t> likely) {
    const auto has_buffers = [](const ArrayState::OnDevice& device) {
        return !device.allocations.empty();
    };
    const auto first = std::ranges::find_if(array.devices, has_buffers);
    if (first == array.devices.end()) return likely;
    const auto device = static_cast<std::size_t>(first - array.devices.begin());
    const bool is_only = std::none_of(first + 1, array.devices.end(), has_buffers);
    return is_only && array.buffer_with(device, bytes) != nullptr ? std::optional(device)
                                                                  : std::nullopt;
}

/// Null if the bytes had better go to the host.
Allocation* buffer_to_write(BufferManager& buffers, ArrayState& array, std::size_t device,
                            Interval bytes, Tasks& tasks) {
    const std::array<BufferRequest, 1> request{{{&array, bytes, array.all()}}};
    if (buffers.ring_size(device) == 0 || !buffers.has_room(device, request)) return nullptr;
    try {
        return &buffers.reserve(device, request, tasks);
    } catch (const DeviceError&) {
        return nullptr;
    }
}

void copy_out_by_host(TransferManager& transfers, ArrayState& from, const Box& box,
                      HostRows<std::byte> to, const Tasks& after, Tasks& tasks) {
    transfers.make_current_on_host(from, Region(box), tasks);
    const HostRows<const std::byte> source{from.host_data() + box.begin, box.pitch};
    work_on_host(
        transfers, ArrayAccess::on_host(from, Region(box)), box.size(), after, tasks,
        [&copier = transfers.copier(), source, to, box] { copy_rows(copier, source, to, box); },
        [&] { return redo_of_copy_out(transfers, box, to); });
}

}  // namespace

void copy_in(TransferManager& transfers, HostRows<const std::byte> from, ArrayState& to,
             const Box& box, const Tasks& after, Tasks& tasks,
             std::optional<std::size_t> likely_device) {
    if (box.rows == 1 && box.width >= min_large_transfer && may_bypass_host(to)) {
        const std::optional<std::size_t> device = device_to_write(to, box.hull(), likely_device);
        if (Allocation* const buffer =
                device ? buffer_to_write(transfers.buffers(), to, *device, box.hull(), tasks)
                       : nullptr)
            return stage_in(transfers, {to, *device, *buffer, TransferManager::up}, from.first,
                            box.hull(), after, tasks);
    }
    if (box.size() > to.size / 4) to.history.host_wrote();
    const HostRows<std::byte> target{to.host_data() + box.begin, box.pitch};
    work_on_host(
        transfers, ArrayAccess::on_host(to, {}, Region(box)), box.size(), after, tasks,
        [&copier = transfers.copier(), from, target, box] { copy_rows(copier, from, target, box); },
        [&] { return redo_of_copy_in(transfers, from, box); });
}

void copy_out(TransferManager& transfers, ArrayState& from, const Box& box, HostRows<std::byte> to,
              const Tasks& after, Tasks& tasks) {
    if (box.rows > 1 || from.kind != ArrayState::Kind::owned)
        return copy_out_by_host(transfers, from, box, to, after, tasks);
    const auto place_of = [&](Interval run) { return to.first + (run.begin - box.begin); };
    Region rest = box.hull();
    for (std::size_t device = 0; device < from.devices.size(); ++device) {
        for (const AllocationPtr& buffer : from.devices[device].allocations) {
            const Region here = from.directory.current(
                memory_of(device), from.directory.missing(MemoryId::host, rest & buffer->bytes()));
            // Many runs go as rectangles, which only the array's own memory takes.
            if (here.runs().size() != 1) continue;
            download(transfers, {from, device, *buffer, TransferManager::down}, here.hull(),
                     place_of(here.hull()), after, tasks);
            rest -= here;
        }
    }
    for (const Interval run : rest.runs())
        copy_out_by_host(transfers, from, {run.begin, run.size()}, {place_of(run)}, after, tasks);
}

// Both tasks can be redone, so a failure before them holds them up. Its redo may need the bytes.

void follow_host_users(TransferManager& transfers, ArrayState& array, const Region& region,
                       Tasks& tasks) {
    Tasks users = array.directory.users(MemoryId::host, region);
    users.erase_if([&](const TaskPtr& user) { return std::ranges::count(tasks, user) > 0; });
    if (users.empty()) return;
    const TaskPtr task = transfers.executor().host_task([] {});
    task->after = std::move(users);
    task->replica = true;
    transfers.tracker().submit(task, {}, tasks);
}

void clear_for_host_write(TransferManager& transfers, ArrayState& array, const Region& region,
                          const Tasks& after, Tasks& tasks) {
    work_on_host(
        transfers, ArrayAccess::on_host(array, {}, region), 0, after, tasks, [] {},
        [] {
            return Computation{.reissue = [](std::span<const ArrayPtr> arrays, Tasks& /*tasks*/) {
                (void)arrays[0]->host_data();
            }};
        });
}

void note_host_write(TransferManager& transfers, ArrayState& array, const Region& region,
                     const Tasks& after, Tasks& tasks) {
    if (region.size() > array.size / 4) array.history.host_wrote();
    work_on_host(
        transfers, ArrayAccess::on_host(array, {}, region), 0, after, tasks, [] {},
        [] { return Computation(); });
}

}  // namespace yoke::detail
