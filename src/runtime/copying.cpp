#include "runtime/copying.hpp"

#include <array>
#include <cstring>

#include <yoke/error.hpp>

namespace yoke::detail {
namespace {

void enter_in_journal(Mover& mover, const TaskPtr& task, ArrayState& from, Interval bytes,
                      ArrayState& to, Interval target) {
    mover.journal().cover(task, [&] {
        return Deed{{{from.shared_from_this(), bytes}, {to.shared_from_this(), {}, target}},
                    [&mover, bytes, target](Retry& retry) {
                        copy(mover, *retry.arrays[0], bytes, *retry.arrays[1], target.begin,
                             retry.tasks);
                        return true;
                    }};
    });
}

/// False if the device has no room for it.
bool copy_on_device(Mover& mover, std::size_t device, ArrayState& from, Interval bytes,
                    ArrayState& to, Interval target, Tasks& tasks) {
    const std::array<Want, 2> wants{{{&from, bytes, bytes}, {&to, target, target}}};
    // Both are reserved before either is used, as within one array the second may move the first.
    for (const Want& want : wants) {
        if (!mover.has_room(device, {&want, 1})) return false;
        try {
            mover.reserve(device, {&want, 1}, tasks);
        } catch (const DeviceError&) {
            return false;
        }
    }
    const AllocationPtr source = from.buffer_with(device, bytes);
    const AllocationPtr destination = to.buffer_with(device, target);
    const std::uint64_t start = bytes.begin - source->bytes().begin;
    const TaskPtr task = mover.device_task(device,
                                           Copy{source->id(),
                                                {start, start + bytes.size()},
                                                destination->id(),
                                                target.begin - destination->bytes().begin},
                                           from.devices[device].queue);
    enter_in_journal(mover, task, from, bytes, to, target);
    Mover::reads(task, from, bytes, source);
    mover.writes(task, to, target, destination);
    mover.submit(task, tasks);
    return true;
}

}  // namespace

void copy(Mover& mover, ArrayState& from, Interval bytes, ArrayState& to, std::uint64_t at,
          Tasks& tasks) {
    const auto target = [&](Interval run) {
        return Interval{run.begin - bytes.begin + at, run.end - bytes.begin + at};
    };
    Region rest = bytes;
    for (std::size_t device = 0; device < from.devices.size(); ++device) {
        const Region here = from.directory.current(place_of(device), rest);
        if (here.runs().size() != 1) continue;
        if (copy_on_device(mover, device, from, here.hull(), to, target(here.hull()), tasks))
            rest -= here;
    }
    mover.fetch(from, rest, tasks);
    for (const Interval run : rest.runs()) {
        const TaskPtr task =
            mover.host_task([destination = to.host->data() + target(run).begin,
                             source = from.host->data() + run.begin,
                             size = run.size()] { std::memcpy(destination, source, size); });
        enter_in_journal(mover, task, from, run, to, target(run));
        Mover::reads(task, from, run);
        mover.writes(task, to, target(run));
        mover.submit(task, tasks);
    }
}

}  // namespace yoke::detail
