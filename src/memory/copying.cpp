#include "memory/copying.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

Computation copy_of(TransferManager& transfers, Interval bytes, Interval target) {
    return {.reissue = [&transfers, bytes, target](std::span<const ArrayPtr> arrays, Tasks& tasks) {
        copy(transfers, *arrays[0], bytes, *arrays[1], target.begin, tasks);
    }};
}

/// OpenCL copies between image objects only boxes of one format.
bool can_copy_on_device(const ArrayShape& from, std::uint64_t first, const ArrayShape& to,
                        std::uint64_t at) {
    if (!from.has_image_objects() || !to.has_image_objects()) return true;
    ImageShape alike = *from.image;
    const std::size_t outer = axes_of(alike.kind) - 1;
    alike.extent[outer] = to.image->extent[outer];
    return alike == *to.image && first % alike.outer_pitch() == at % alike.outer_pitch();
}

/// False if the device has no room for it.
bool copy_on_device(TransferManager& transfers, std::size_t device, ArrayState& from,
                    Interval bytes, ArrayState& to, Interval target, Tasks& tasks) {
    BufferManager& buffers = transfers.buffers();
    const std::array<BufferRequest, 2> requests{{{&from, bytes, bytes}, {&to, target, target}}};
    // Both are reserved before either is used, as within one array the second may move the first.
    for (const BufferRequest& request : requests) {
        if (!buffers.has_room(device, {&request, 1})) return false;
        try {
            buffers.reserve(device, {&request, 1}, tasks);
        } catch (const DeviceError&) {
            return false;
        }
    }
    Allocation& source = *from.buffer_with(device, bytes);
    Allocation& destination = *to.buffer_with(device, target);

    const std::uint64_t start = bytes.begin - source.bytes().begin;
    const TaskPtr task =
        transfers.executor().device_task(device, from.devices[device].queue,
                                         Copy{source.id(),
                                              {start, start + bytes.size()},
                                              destination.id(),
                                              target.begin - destination.bytes().begin});
    transfers.tracker().submit(
        task,
        std::array{ArrayAccess::on_device(from, device, source, bytes),
                   ArrayAccess::on_device(to, device, destination, {}, target)},
        tasks, copy_of(transfers, bytes, target));
    return true;
}

TaskPtr row_copy(Executor& executor, HostRows<const std::byte> from, HostRows<std::byte> to,
                 const Box& box, const Tasks& after) {
    TaskPtr task = executor.host_task([from, to, width = box.width, rows = box.rows] {
        for (std::uint64_t row = 0; row < rows; ++row)
            std::memcpy(to.first + row * to.pitch, from.first + row * from.pitch, width);
    });
    task->after = after;
    return task;
}

void copy_runs(const std::byte* from, const Region& read, std::byte* to, const Region& written) {
    auto next = written.runs().begin();
    Interval room;
    for (Interval rest : read.runs()) {
        while (!rest.empty()) {
            if (room.empty()) room = *next++;
            const std::uint64_t size = std::min(rest.size(), room.size());
            std::memcpy(to + room.begin, from + rest.begin, size);
            rest.begin += size;
            room.begin += size;
        }
    }
}

void submit_copy_in(TransferManager& transfers, HostRows<const std::byte> from, ArrayState& to,
                    const Box& box, const Tasks& after, Tasks& tasks) {
    transfers.tracker().submit(
        row_copy(transfers.executor(), from, {to.host_data() + box.begin, box.pitch}, box, after),
        std::array{ArrayAccess::on_host(to, {}, Region(box))}, tasks,
        {.reissue = [&transfers, from, box](std::span<const ArrayPtr> arrays, Tasks& redone) {
            submit_copy_in(transfers, from, *arrays[0], box, {}, redone);
        }});
}

void submit_copy_out(TransferManager& transfers, ArrayState& from, const Box& box,
                     HostRows<std::byte> to, const Tasks& after, Tasks& tasks) {
    transfers.make_current_on_host(from, Region(box), tasks);
    transfers.tracker().submit(
        row_copy(transfers.executor(), {from.host_data() + box.begin, box.pitch}, to, box, after),
        std::array{ArrayAccess::on_host(from, Region(box))}, tasks,
        {.reissue = [&transfers, box, to](std::span<const ArrayPtr> arrays, Tasks& redone) {
            submit_copy_out(transfers, *arrays[0], box, to, {}, redone);
        }});
}

}  // namespace

void copy(TransferManager& transfers, ArrayState& from, Interval bytes, ArrayState& to,
          std::uint64_t at, Tasks& tasks, std::optional<MemoryId> preferred) {
    const auto target = [&](Interval run) {
        return Interval{run.begin - bytes.begin + at, run.end - bytes.begin + at};
    };
    Region rest = bytes;
    for (std::size_t device = 0; device < from.devices.size(); ++device) {
        // What another memory has must pass the host in any case.
        if (preferred.value_or(memory_of(device)) != memory_of(device)) continue;
        const Region here = from.directory.current(memory_of(device), rest);
        if (here.runs().size() != 1 || !can_copy_on_device(from, bytes.begin, to, at)) continue;
        if (copy_on_device(transfers, device, from, here.hull(), to, target(here.hull()), tasks))
            rest -= here;
    }
    transfers.make_current_on_host(from, rest, tasks);
    for (const Interval run : rest.runs()) {
        const TaskPtr task = row_copy(transfers.executor(), {from.host_data() + run.begin},
                                      {to.host_data() + target(run).begin}, {0, run.size()}, {});
        transfers.tracker().submit(
            task,
            std::array{ArrayAccess::on_host(from, run), ArrayAccess::on_host(to, {}, target(run))},
            tasks, copy_of(transfers, run, target(run)));
    }
}

void copy(TransferManager& transfers, ArrayState& from, const Region& read, ArrayState& to,
          const Region& written, Tasks& tasks) {
    if (read.runs().size() == 1 && written.runs().size() == 1)
        return copy(transfers, from, read.hull(), to, written.hull().begin, tasks);
    transfers.make_current_on_host(from, read, tasks);
    const TaskPtr task =
        transfers.executor().host_task([source = from.host_data(), read, target = to.host_data(),
                                        written] { copy_runs(source, read, target, written); });
    transfers.tracker().submit(
        task, std::array{ArrayAccess::on_host(from, read), ArrayAccess::on_host(to, {}, written)},
        tasks,
        {.reissue = [&transfers, read, written](std::span<const ArrayPtr> arrays, Tasks& redone) {
            copy(transfers, *arrays[0], read, *arrays[1], written, redone);
        }});
}

void copy_in(TransferManager& transfers, HostRows<const std::byte> from, ArrayState& to,
             const Box& box, Job& job) {
    if (box.size() == 0) return;
    submit_copy_in(transfers, from, to, box, job.after, job.tasks);
    job.after.clear();
}

void copy_out(TransferManager& transfers, ArrayState& from, const Box& box, HostRows<std::byte> to,
              Job& job) {
    if (box.size() == 0) return;
    submit_copy_out(transfers, from, box, to, job.after, job.tasks);
    job.after.clear();
}

}  // namespace yoke::detail
