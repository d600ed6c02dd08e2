#include "memory/filling.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

namespace yoke::detail {
namespace {

/// The shortest start of the element that, repeated, makes all of it.
std::vector<std::byte> shortest_pattern(std::span<const std::byte> element) {
    std::size_t period = 1;
    while (element.size() % period != 0 ||
           !std::ranges::equal(element.subspan(period), element.first(element.size() - period))) {
        ++period;
    }
    return {element.begin(), element.begin() + static_cast<std::ptrdiff_t>(period)};
}

}  // namespace

void write_pattern(std::byte* array, Interval run, const std::vector<std::byte>& pattern) {
    std::byte* start = array + run.begin;
    std::uint64_t written = std::min<std::uint64_t>(pattern.size(), run.size());
    for (std::uint64_t i = 0; i < written; ++i)
        start[i] = pattern[(run.begin + i) % pattern.size()];
    for (; written < run.size(); written *= 2) {
        std::memcpy(start + written, start, std::min(written, run.size() - written));
    }
}

void fill(TransferManager& transfers, ArrayState& array, Interval bytes,
          std::span<const std::byte> element, Tasks& tasks) {
    std::vector<std::byte> pattern = shortest_pattern(element);
    if (pattern != array.pattern) {
        // The old pattern is about to be forgotten, so some place must hold what is left of it.
        Region unmade = array.filled - bytes;
        for (std::size_t device = 0; device < array.devices.size(); ++device) {
            unmade -= array.directory.current(memory_of(device), unmade);
        }
        transfers.fetch(array, unmade, tasks);
        array.filled = {};
        array.pattern = std::move(pattern);
    }
    transfers.journal().note_fill(array, bytes);
    array.directory.invalidate(bytes);
    array.filled |= bytes;
}

void fill_on_host(TransferManager& transfers, ArrayState& array, const Region& region,
                  Tasks& tasks) {
    if (region.empty()) return;
    const TaskPtr task =
        transfers.host_task([data = array.host->data(), region, pattern = array.pattern] {
            for (const Interval run : region.runs()) write_pattern(data, run, pattern);
        });
    task->replica = true;
    transfers.writes(task, array, region);
    transfers.submit(task, tasks);
}

Region fill_on_device(TransferManager& transfers, ArrayState& array, std::size_t device,
                      const AllocationPtr& buffer, const Region& region, Tasks& tasks) {
    const std::size_t period = array.pattern.size();
    if (region.empty() || !std::has_single_bit(period) || period > Fill::max_pattern) return {};
    Region done;
    for (const Box& box : region.boxes()) {
        if (box.rows > 1 || box.begin % period != 0 || box.width % period != 0) continue;
        // Drivers may fill one pattern at a time, so a short one is repeated as far as it can be.
        const std::uint64_t at = box.begin - buffer->bytes().begin;
        std::vector<std::byte> pattern(std::gcd(std::gcd(at, box.width), std::max(period, 16UL)));
        write_pattern(pattern.data(), {0, pattern.size()}, array.pattern);
        const TaskPtr task = transfers.device_task(
            device, Fill{buffer->id(), {at, at + box.width}, std::move(pattern)},
            array.devices[device].queue);
        task->replica = true;
        transfers.writes(task, array, box.hull(), buffer);
        transfers.submit(task, tasks);
        done.append(box.hull());
    }
    return done;
}

}  // namespace yoke::detail
