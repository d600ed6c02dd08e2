#include "memory/fill_tasks.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace yoke::detail {

void write_pattern(std::byte* array, Interval run, const Bytes& pattern) {
    std::byte* start = array + run.begin;
    if (pattern.size() == 1) return (void)std::fill_n(start, run.size(), pattern[0]);
    std::uint64_t written = std::min<std::uint64_t>(pattern.size(), run.size());
    for (std::uint64_t i = 0; i < written; ++i)
        start[i] = pattern[(run.begin + i) % pattern.size()];
    for (; written < run.size(); written *= 2) {
        std::memcpy(start + written, start, std::min(written, run.size() - written));
    }
}

void fill_on_host(Executor& executor, AccessTracker& tracker, ArrayState& array,
                  const Region& region, Tasks& tasks) {
    if (region.empty()) return;
    const TaskPtr task =
        executor.host_task([data = array.host_data(), region, pattern = array.pattern] {
            for (const Interval run : region.runs()) write_pattern(data, run, pattern);
        });
    task->replica = true;
    tracker.submit(task, std::array{ArrayAccess::on_host(array, {}, region)}, tasks);
}

Region fill_on_device(Executor& executor, AccessTracker& tracker, ArrayState& array,
                      std::size_t device, Allocation& buffer, const Region& region, Tasks& tasks) {
    const std::size_t period = array.pattern.size();
    if (region.empty() || !std::has_single_bit(period) || period > Fill::max_pattern) return {};
    // OpenCL fills an image with a colour, from which not every pixel's bits can be had.
    if (buffer.image() && array.pattern != Bytes(1)) return {};
    const ArrayState::OnDevice& here = array.devices[device];
    Region done;
    for (const Box& box : region.boxes()) {
        if (box.rows > 1 || box.begin % period != 0 || box.width % period != 0) continue;
        // Drivers may fill one pattern at a time, so a short one is repeated as far as it can be.
        const std::uint64_t at = box.begin - buffer.bytes().begin;
        std::vector<std::byte> pattern(std::gcd(std::gcd(at, box.width), std::max(period, 16UL)));
        write_pattern(pattern.data(), {0, pattern.size()}, array.pattern);
        const TaskPtr task = executor.device_task(
            device, here.queue, Fill{buffer.id(), {at, at + box.width}, std::move(pattern)});
        task->tracking = here.tracking;
        task->replica = true;
        tracker.submit(
            task, std::array{ArrayAccess::on_device(array, device, buffer, {}, box.hull())}, tasks);
        done.append(box.hull());
    }
    return done;
}

}  // namespace yoke::detail
