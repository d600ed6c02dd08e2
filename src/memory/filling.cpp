#include "memory/filling.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace yoke::detail {
namespace {

/// The shortest start of the element that, repeated, makes all of it.
Bytes shortest_pattern(std::span<const std::byte> element) {
    std::size_t period = 1;
    while (element.size() % period != 0 ||
           !std::ranges::equal(element.subspan(period), element.first(element.size() - period))) {
        ++period;
    }
    return {element.data(), element.data() + period};
}

}  // namespace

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

void fill(TransferManager& transfers, ArrayState& array, const Region& region,
          std::span<const std::byte> element, Tasks& tasks) {
    Bytes pattern = shortest_pattern(element);
    if (pattern != array.pattern) {
        // The old pattern is about to be forgotten, so some memory must hold what is left of it.
        Region unmade = array.directory.filled(array.all()) - region;
        for (std::size_t device = 0; device < array.devices.size(); ++device)
            unmade = array.directory.missing(memory_of(device), unmade);
        transfers.make_current_on_host(array, unmade, tasks);
        array.directory.forget_pattern();
        array.pattern = std::move(pattern);
    }
    transfers.tracker().fill(array, region);
}

void fill_on_host(TransferManager& transfers, ArrayState& array, const Region& region,
                  Tasks& tasks) {
    if (region.empty()) return;
    const TaskPtr task =
        transfers.executor().host_task([data = array.host_data(), region, pattern = array.pattern] {
            for (const Interval run : region.runs()) write_pattern(data, run, pattern);
        });
    task->replica = true;
    transfers.tracker().submit(task, std::array{ArrayAccess::on_host(array, {}, region)}, tasks);
}

Region fill_on_device(TransferManager& transfers, ArrayState& array, std::size_t device,
                      Allocation& buffer, const Region& region, Tasks& tasks) {
    const std::size_t period = array.pattern.size();
    if (region.empty() || !std::has_single_bit(period) || period > Fill::max_pattern) return {};
    const ArrayState::OnDevice& here = array.devices[device];
    Region done;
    for (const Box& box : region.boxes()) {
        if (box.rows > 1 || box.begin % period != 0 || box.width % period != 0) continue;
        // Drivers may fill one pattern at a time, so a short one is repeated as far as it can be.
        const std::uint64_t at = box.begin - buffer.bytes().begin;
        std::vector<std::byte> pattern(std::gcd(std::gcd(at, box.width), std::max(period, 16UL)));
        write_pattern(pattern.data(), {0, pattern.size()}, array.pattern);
        const TaskPtr task = transfers.executor().device_task(
            device, here.queue, Fill{buffer.id(), {at, at + box.width}, std::move(pattern)});
        task->tracking = here.tracking;
        task->replica = true;
        transfers.tracker().submit(
            task, std::array{ArrayAccess::on_device(array, device, buffer, {}, box.hull())}, tasks);
        done.append(box.hull());
    }
    return done;
}

}  // namespace yoke::detail
