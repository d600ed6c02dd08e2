#include "runtime/array_commands.hpp"

#include <algorithm>
#include <utility>

#include "memory/copying.hpp"
#include "memory/filling.hpp"
#include "memory/host_copies.hpp"
#include "runtime/arrays.hpp"
#include "runtime/core.hpp"

namespace yoke::detail {
namespace {

/// Calls `visitor(in_array, in_host)` with as few pairs of boxes as make up a copy.
template <class Visitor>
void for_each_slice(const Box3& box, const Box3& host, Visitor visitor) {
    if (!box.has_gaps() && !host.has_gaps())
        return visitor(Box{box.first.begin, box.size()}, Box{host.first.begin, box.size()});
    for (std::uint64_t index = 0; index < box.slices; ++index)
        visitor(box.slice(index), host.slice(index));
}

template <class Function>
JobPtr submit_command(Core& core, const std::vector<Operation::Use>& uses, Jobs dependencies,
                      Function function) {
    const auto guard = core.scheduler.lock();
    return core.scheduler.submit(uses, std::move(function), std::move(dependencies));
}

}  // namespace

JobPtr write_box(Core& core, const ArrayPtr& array, const Box3& box, const std::byte* from,
                 const Box3& host, Jobs dependencies) {
    return submit_command(core, {{array, box.region()}}, std::move(dependencies),
                          [&core, &state = *array, box, from, host](Job& job) {
                              const bool is_first = state.history.is_new() &&
                                                    !state.awaits_first_device &&
                                                    box.size() >= min_large_transfer;
                              // A small part of an array does not tell that the rest will be used.
                              const auto device = is_first && box.size() > state.size / 4
                                                      ? predict_device(core, state)
                                                      : std::nullopt;
                              const Tasks after = std::exchange(job.after, {});
                              for_each_slice(box, host, [&](const Box& own, const Box& rows) {
                                  copy_in(core.transfers, {from + rows.begin, rows.pitch}, state,
                                          own, after, job.tasks, device);
                              });
                          });
}

JobPtr read_box(Core& core, const ArrayPtr& array, const Box3& box, std::byte* to, const Box3& host,
                Jobs dependencies) {
    return submit_command(core, {{.array = array, .only_reads = true}}, std::move(dependencies),
                          [&core, &state = *array, box, to, host](Job& job) {
                              const Tasks after = std::exchange(job.after, {});
                              for_each_slice(box, host, [&](const Box& own, const Box& rows) {
                                  copy_out(core.transfers, state, own,
                                           {to + rows.begin, rows.pitch}, after, job.tasks);
                              });
                          });
}

JobPtr copy_region(Core& core, const ArrayPtr& from, const Region& read, const ArrayPtr& to,
                   const Region& written, Jobs dependencies) {
    return submit_command(core, {{from}, {to, written}}, std::move(dependencies),
                          [&core, from, read, to, written](Job& job) {
                              if (!read.empty())
                                  copy(core.transfers, *from, read, *to, written, job.tasks);
                          });
}

JobPtr fill_region(Core& core, const ArrayPtr& array, const Region& region, Bytes pattern,
                   Jobs dependencies) {
    return submit_command(core, {{array, region}}, std::move(dependencies),
                          [&core, array, region, pattern = std::move(pattern)](Job& job) {
                              fill(core.transfers, *array, region, pattern, job.tasks);
                          });
}

JobPtr HostMap::begin(Core& core, const std::shared_ptr<HostMap>& map, Jobs dependencies) {
    Operation::Use use{map->array_};
    if (map->mode_ == ViewMode::read) use.fetched = map->region_.hull();
    return submit_command(core, {use}, std::move(dependencies), [&core, map](Job& job) {
        ArrayState& array = *map->array_;
        const Region& region = map->region_;
        if (map->mode_ != ViewMode::read)
            map->view_ = array.views.insert(
                array.views.end(), {.bytes = region.hull(), .writes = true, .is_map = true});

        if (map->mode_ == ViewMode::overwrite)
            return clear_for_host_write(core.transfers, array, region, std::exchange(job.after, {}),
                                        job.tasks);
        array.history.host_read(region.hull());
        job.tasks = array.directory.writers(MemoryId::host,
                                            array.directory.current(MemoryId::host, region));
        core.transfers.make_current_on_host(array, region, job.tasks);
        if (map->mode_ != ViewMode::read)
            follow_host_users(core.transfers, array, region, job.tasks);
    });
}

JobPtr HostMap::end(Core& core, const std::shared_ptr<HostMap>& map, Jobs dependencies) {
    const Region written = map->mode_ != ViewMode::read ? map->region_ : Region();
    return submit_command(
        core, {{map->array_, written}}, std::move(dependencies), [&core, map](Job& job) {
            ArrayState& array = *map->array_;
            const Tasks after = std::exchange(job.after, {});
            if (map->view_) {
                array.views.erase(*map->view_);
                return note_host_write(core.transfers, array, map->region_, after, job.tasks);
            }
            if (after.empty()) return;
            // What still reads the memory through the map must end before anything writes it.
            const TaskPtr task = core.executor.host_task([] {});
            task->after = after;
            core.tracker.submit(task, std::array{ArrayAccess::on_host(array, map->region_)},
                                job.tasks);
        });
}

std::byte* host_address(Core& core, ArrayState& array) {
    const auto guard = core.scheduler.lock();
    return array.host_data();
}

JobPtr once_settled(Core& core, const Jobs& earlier) {
    auto operation =
        std::make_unique<SimpleOperation>(std::vector<Operation::Use>(), [](Job& /*job*/) {});
    JobPtr job = operation->job();
    const auto guard = core.scheduler.lock();
    const auto count_down = [&core, held = core.scheduler.hold(std::move(operation)),
                             left = std::make_shared<std::size_t>(earlier.size())](
                                const std::exception_ptr& /*error*/) {
        const auto own_guard = core.scheduler.lock();
        if (--*left == 0) core.scheduler.release(held);
    };
    for (const JobPtr& each : earlier) core.notifier.add(each, count_down);
    return job;
}

JobPtr follow_all_work(Core& core, const ArrayPtr& array) {
    return submit_command(core, {{array}}, {}, [&state = *array](Job& job) {
        for (std::size_t memory = 0; memory <= state.devices.size(); ++memory)
            std::ranges::copy(state.directory.users(MemoryId{memory}, state.all()),
                              std::back_inserter(job.tasks));
    });
}

}  // namespace yoke::detail
