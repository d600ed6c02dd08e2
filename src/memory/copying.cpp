#include "memory/copying.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

Computation copy_of(TransferManager& transfers, const Region& read, const Region& written) {
    return {.reissue = [&transfers, read, written](std::span<const ArrayPtr> arrays, Tasks& tasks) {
        copy(transfers, *arrays[0], read, *arrays[1], written, tasks);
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

/// The region as one box with the given rows, if it is one.
std::optional<Box> as_rows(const Region& region, std::uint64_t width, std::uint64_t rows) {
    if (region.runs().size() == 1) return Box{region.hull().begin, width, rows, width};
    const auto boxes = region.boxes();
    return boxes.size() == 1 && boxes.front().rows == rows ? std::optional(boxes.front())
                                                           : std::nullopt;
}

/// Whether a driver takes the box as a rectangle of the array's whole buffer. NVIDIA's needs whole
/// rows.
bool is_rectangle(const ArrayShape& array, const Box& box, const ArrayShape& other) {
    const std::uint64_t start = box.begin;
    if (array.has_image_objects()) {
        const ImageShape& image = *array.image;
        return axes_of(image.kind) > 1 && box.pitch == image.pitch(1) &&
               start % box.pitch + box.width <= box.pitch &&
               start % image.pitch(2) + (box.rows - 1) * box.pitch < image.pitch(2);
    }
    if (other.has_image_objects()) return box.pitch == box.width;
    return start % box.pitch + box.width <= box.pitch &&
           start / box.pitch + box.rows <= array.size / box.pitch;
}

/// False if the device has no room for it, or no command.
bool copy_on_device(TransferManager& transfers, std::size_t device, ArrayState& from,
                    const Box& read, ArrayState& to, const Box& written, Tasks& tasks) {
    BufferManager& buffers = transfers.buffers();
    // A rectangle's last row must be in its buffer as far as the pitch.
    const auto request_for = [](ArrayState& array, const Box& box) {
        const Interval bytes = box.rows == 1 ? box.hull() : array.all();
        return BufferRequest{&array, bytes, bytes};
    };
    const std::array requests{request_for(from, read), request_for(to, written)};
    const bool has_command =
        read.rows == 1 || (is_rectangle(from, read, to) && is_rectangle(to, written, from) &&
                           (&from != &to || read.pitch == written.pitch));
    if (!has_command) return false;
    // Both are reserved before either is used, as within one array the second may move the first.
    for (const BufferRequest& request : requests) {
        if (!buffers.has_room(device, {&request, 1})) return false;
        try {
            buffers.reserve(device, {&request, 1}, tasks);
        } catch (const DeviceError&) {
            return false;
        }
    }
    Allocation& source = *from.buffer_with(device, read.hull());
    Allocation& destination = *to.buffer_with(device, written.hull());
    const std::uint64_t start = read.begin - source.bytes().begin;
    const TaskPtr task =
        transfers.executor().device_task(device, from.devices[device].queue,
                                         Copy{source.id(),
                                              {start, start + read.width},
                                              destination.id(),
                                              written.begin - destination.bytes().begin,
                                              read.rows,
                                              read.pitch,
                                              written.pitch});
    transfers.tracker().submit(
        task,
        std::array{ArrayAccess::on_device(from, device, source, Region(read)),
                   ArrayAccess::on_device(to, device, destination, {}, Region(written))},
        tasks, copy_of(transfers, Region(read), Region(written)));
    return true;
}

/// For regions with gaps. False unless one device could do all of it.
bool copy_rows_on_device(TransferManager& transfers, ArrayState& from, const Region& read,
                         ArrayState& to, const Region& written, Tasks& tasks) {
    const std::uint64_t rows = std::max(read.runs().size(), written.runs().size());
    const std::uint64_t width = read.size() / rows;
    const std::optional<Box> source = as_rows(read, width, rows);
    const std::optional<Box> target = as_rows(written, width, rows);
    if (!source || !target) return false;
    for (std::size_t device = 0; device < from.devices.size(); ++device) {
        if (from.directory.is_current(memory_of(device), read) &&
            copy_on_device(transfers, device, from, *source, to, *target, tasks))
            return true;
    }
    return false;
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
        const Interval run = here.hull();
        if (copy_on_device(transfers, device, from, {run.begin, run.size()}, to,
                           {target(run).begin, run.size()}, tasks))
            rest -= here;
    }
    transfers.make_current_on_host(from, rest, tasks);
    for (const Interval run : rest.runs()) {
        const TaskPtr task = transfers.executor().host_task(
            [&copier = transfers.copier(),
             source = std::span(from.host_data() + run.begin, run.size()),
             destination = to.host_data() + target(run).begin] {
                copier.copy(destination, source);
            });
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
    if (copy_rows_on_device(transfers, from, read, to, written, tasks)) return;
    transfers.make_current_on_host(from, read, tasks);
    const TaskPtr task =
        transfers.executor().host_task([source = from.host_data(), read, target = to.host_data(),
                                        written] { copy_runs(source, read, target, written); });
    transfers.tracker().submit(
        task, std::array{ArrayAccess::on_host(from, read), ArrayAccess::on_host(to, {}, written)},
        tasks, copy_of(transfers, read, written));
}

}  // namespace yoke::detail
