#include "memory/copying.hpp"

#include <array>
#include <cstring>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

void enter_in_journal(TransferManager& transfers, const TaskPtr& task, ArrayState& from,
                      Interval bytes, ArrayState& to, Interval target) {
    transfers.journal().cover(task, [&] {
        return RedoRecord{{{from.shared_from_this(), bytes}, {to.shared_from_this(), {}, target}},
                          [&transfers, bytes, target](Retry& retry) {
                              copy(transfers, *retry.arrays[0], bytes, *retry.arrays[1],
                                   target.begin, retry.tasks);
                              return true;
                          }};
    });
}

/// False if the device has no room for it.
bool copy_on_device(TransferManager& transfers, std::size_t device, ArrayState& from,
                    Interval bytes, ArrayState& to, Interval target, Tasks& tasks) {
    const std::array<BufferRequest, 2> wants{{{&from, bytes, bytes}, {&to, target, target}}};
    // Both are reserved before either is used, as within one array the second may move the first.
    for (const BufferRequest& want : wants) {
        if (!transfers.has_room(device, {&want, 1})) return false;
        try {
            transfers.reserve(device, {&want, 1}, tasks);
        } catch (const DeviceError&) {
            return false;
        }
    }
    const AllocationPtr source = from.buffer_with(device, bytes);
    const AllocationPtr destination = to.buffer_with(device, target);
    const std::uint64_t start = bytes.begin - source->bytes().begin;
    const TaskPtr task = transfers.device_task(device,
                                               Copy{source->id(),
                                                    {start, start + bytes.size()},
                                                    destination->id(),
                                                    target.begin - destination->bytes().begin},
                                               from.devices[device].queue);
    enter_in_journal(transfers, task, from, bytes, to, target);
    TransferManager::reads(task, from, bytes, source);
    transfers.writes(task, to, target, destination);
    transfers.submit(task, tasks);
    return true;
}

}  // namespace

void copy(TransferManager& transfers, ArrayState& from, Interval bytes, ArrayState& to,
          std::uint64_t at, Tasks& tasks) {
    const auto target = [&](Interval run) {
        return Interval{run.begin - bytes.begin + at, run.end - bytes.begin + at};
    };
    Region rest = bytes;
    for (std::size_t device = 0; device < from.devices.size(); ++device) {
        const Region here = from.directory.current(memory_of(device), rest);
        if (here.runs().size() != 1) continue;
        if (copy_on_device(transfers, device, from, here.hull(), to, target(here.hull()), tasks))
            rest -= here;
    }
    transfers.fetch(from, rest, tasks);
    for (const Interval run : rest.runs()) {
        const TaskPtr task =
            transfers.host_task([destination = to.host->data() + target(run).begin,
                                 source = from.host->data() + run.begin,
                                 size = run.size()] { std::memcpy(destination, source, size); });
        enter_in_journal(transfers, task, from, run, to, target(run));
        TransferManager::reads(task, from, run);
        transfers.writes(task, to, target(run));
        transfers.submit(task, tasks);
    }
}

}  // namespace yoke::detail
