#include "check/scratch_run.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "issue/issuer.hpp"
#include "memory/merging.hpp"
#include "prepare/memory_fit.hpp"
#include "runtime/array_handle.hpp"

namespace yoke::detail {
namespace {

constexpr std::uint64_t min_padding = std::uint64_t{64} << 10;
constexpr std::uint64_t padding_divisor = 8;  ///< A large array gets this part of its size.

/// A CPU if there is one: copies cost it least, and it is the likeliest to repeat its results.
std::size_t choose_device(const Core& core, const Launch& launch) {
    std::optional<std::size_t> first;
    for (std::size_t device = 0; device < launch.eligible.size(); ++device) {
        if (!launch.eligible[device]) continue;
        if (core.devices[device].info().kind == DeviceKind::cpu) return device;
        if (!first) first = device;
    }
    return *first;
}

bool is_in_constant_memory(const Launch& launch, std::size_t use) {
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        const auto* pointer = std::get_if<Launch::Pointer>(&launch.slots[i]);
        if (pointer != nullptr && pointer->use == use &&
            launch.kernel->parameters[i].space == AddressSpace::constant) {
            return true;
        }
    }
    return false;
}

/// An empty array must stay a null pointer, and constant memory has no room to spare.
std::uint64_t padding_for(const Launch& launch, std::size_t use, const DeviceInfo& device) {
    const ArrayState& array = *launch.uses[use].array;
    if (array.size == 0 || is_in_constant_memory(launch, use)) return 0;
    const std::uint64_t wanted =
        divide_up(std::max(min_padding, array.size / padding_divisor), array.granule());
    const std::uint64_t room =
        (device.max_allocation - std::min(device.max_allocation, array.size)) / array.granule();
    return std::min(wanted, room) * array.granule();
}

/// Leaves out what a live view may be writing, which is outside the launch's footprint.
Region settled_bytes(const ArrayState& array) {
    Region bytes = array.all();
    for (const ArrayState::LiveView& view : array.views) {
        if (view.writes) bytes -= view.bytes;
    }
    return bytes;
}

void copy_out(TransferManager& transfers, ArrayState& array, const Region& region, std::byte* to,
              Tasks& tasks) {
    transfers.fetch(array, region, tasks);
    const TaskPtr task = transfers.host_task([from = array.host->data(), region, to] {
        for (const Interval run : region.runs()) {
            std::copy_n(from + run.begin, run.size(), to + run.begin);
        }
    });
    task->replica = true;
    TransferManager::reads(task, array, region);
    transfers.submit(task, tasks);
}

}  // namespace

ScratchRun::ScratchRun(Core& core, const Launch& launch)
    : core_(&core), launch_(&launch), device_(choose_device(core, launch)), stand_in_(launch) {
    for (std::size_t u = 0; u < launch.uses.size(); ++u) {
        const ArrayState& array = *launch.uses[u].array;
        const std::uint64_t size =
            array.size + padding_for(launch, u, core.devices[device_].info());
        Launch::Use& use = stand_in_.uses[u];
        use = {std::make_shared<ArrayState>(array.type, size, core.backends.size())};
        use.array->filled = {};
        use.footprint.reads = use.footprint.writes = {Pattern::fixed(use.array->all())};
        use.returned = use.array->all();
    }
}

bool ScratchRun::fits() const {
    return fit_of(*core_, stand_in_, device_).misfit.empty();
}

std::optional<Contents> ScratchRun::current_contents() const {
    Contents contents;
    for (const Launch::Use& use : stand_in_.uses) contents.emplace_back(use.array->size);

    Lock lock(core_->mutex);
    std::vector<Operation::Use> arrays;
    std::vector<Region> regions;
    for (const Launch::Use& use : launch_->uses) {
        const AccessRegions touch = use.footprint.touch(launch_->grid.whole());
        if (use.array->ended || conflicts_with_view(*use.array, touch.needed, touch.written)) {
            return std::nullopt;
        }
        arrays.push_back({use.array});
        regions.push_back(settled_bytes(*use.array));
    }
    const auto job = core_->submit(arrays, [&](Tasks& tasks) {
        for (std::size_t u = 0; u < arrays.size(); ++u) {
            copy_out(core_->transfers, *arrays[u].array, regions[u], contents[u].data(), tasks);
        }
    });
    core_->scheduler.wait_until_issued(lock, *job);
    lock.unlock();
    core_->executor.wait(job->tasks);
    // A failure is not raised here: it belongs to whatever depends on the lost bytes.
    if (job->failure || std::ranges::any_of(job->tasks, &Task::failed)) return std::nullopt;
    return contents;
}

Plan ScratchRun::plan_for(Interval units) const {
    Plan plan;
    plan.parts.resize(core_->backends.size());
    plan.parts[device_] = {.units = units, .max_piece = units.size()};
    return plan;
}

Contents ScratchRun::run(Interval units, const Contents& start, std::optional<std::size_t> merged) {
    // No other thread knows the stand-ins, and their tasks have all ended.
    for (std::size_t u = 0; u < start.size(); ++u) {
        ArrayState& array = *stand_in_.uses[u].array;
        std::ranges::copy(start[u], array.host->data());
        array.directory.tidy();
        array.directory.claim(MemoryId::host, array.all());
    }

    const auto job = std::make_shared<Job>();
    const auto launch = std::make_shared<Launch>(stand_in_);
    TransferManager& transfers = core_->transfers;
    Lock lock(core_->mutex);
    if (merged) {
        ArrayPtr& array = launch->uses[*merged].array;
        array = private_copy(transfers, *array, *launch_->uses[*merged].reduce, job->tasks);
    }
    Issuer issuer(*core_, launch, plan_for(units), job);
    issuer.issue(device_, units, &lock);
    issuer.finish();
    if (merged) {
        merge(transfers, *launch->uses[*merged].array, *stand_in_.uses[*merged].array,
              *launch_->uses[*merged].reduce, job->tasks);
    }
    job->issued = true;
    lock.unlock();
    core_->wait(*job);

    Contents end;
    for (const Launch::Use& use : stand_in_.uses) {
        const std::byte* const data = use.array->host->data();
        end.emplace_back(data, data + use.array->size);
    }
    return end;
}

}  // namespace yoke::detail
