#include "check/scratch_run.hpp"

#include <algorithm>

#include "memory/host_copies.hpp"
#include "memory/merging.hpp"

namespace yoke::detail {
namespace {

constexpr std::uint64_t min_padding = std::uint64_t{64} << 10;
constexpr std::uint64_t padding_divisor = 8;  ///< A large array gets this part of its size.

/// A CPU if there is one: copies cost it least, and it is the likeliest to repeat its results.
std::size_t choose_device(const DeviceTable& table, const PreparedLaunch& launch) {
    std::optional<std::size_t> first;
    for (std::size_t device = 0; device < launch.devices->eligible.size(); ++device) {
        if (!launch.devices->eligible[device]) continue;
        if (table.info(device).kind == DeviceKind::cpu) return device;
        if (!first) first = device;
    }
    return *first;
}

bool is_in_constant_memory(const PreparedLaunch& launch, std::size_t use) {
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        const auto* pointer = launch.pointer(i);
        if (pointer != nullptr && pointer->use == use &&
            launch.kernel->parameters[i].space == AddressSpace::constant) {
            return true;
        }
    }
    return false;
}

/// An empty array must stay a null pointer, an image must keep its size, and constant memory has no
/// room to spare.
std::uint64_t padding_for(const PreparedLaunch& launch, std::size_t use, const DeviceInfo& device) {
    const ArrayShape& array = launch.uses[use];
    if (array.size == 0 || array.image || is_in_constant_memory(launch, use)) return 0;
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

}  // namespace

ScratchRun::ScratchRun(Scheduler& scheduler, PieceIssuer& pieces, Launcher& launcher,
                       const LaunchOnArrays& real)
    : scheduler_(&scheduler),
      transfers_(&pieces.transfers()),
      launcher_(&launcher),
      real_(&real),
      device_(choose_device(pieces.table(), *real.launch)) {
    PreparedLaunch launch = *real.launch;
    const auto split = std::make_shared<SplitAnalysis>(*launch.analysis);
    launch.analysis = split;
    launch.active = launch.grid.whole();
    for (std::size_t u = 0; u < launch.uses.size(); ++u) {
        LaunchArguments::Use& use = launch.uses[u];
        use.size += padding_for(*real.launch, u, pieces.table().info(device_));
        use.returned = use.all();
        split->uses[u] = {{{Pattern::fixed(use.all())}, {Pattern::fixed(use.all())}, {}}};
        scratch_.arrays.push_back(
            std::make_shared<ArrayState>(use.type, use.size, real.arrays[u]->host->pool()));
        scratch_.arrays.back()->image = use.image;
    }
    scratch_.launch = launcher.confine(launch, scratch_.arrays, {&device_, 1});
}

std::optional<Contents> ScratchRun::current_contents() const {
    const PreparedLaunch& launch = *real_->launch;
    const ArrayList& arrays = real_->arrays;
    Contents contents;
    for (const ArrayPtr& array : scratch_.arrays) contents.emplace_back(array->size);

    JobPtr job;
    std::vector<Region> regions;
    {
        const auto guard = scheduler_->lock();
        std::vector<Operation::Use> uses;
        for (std::size_t u = 0; u < arrays.size(); ++u) {
            const auto [needed, written] =
                launch.regions(launch.analysis.get(), u, launch.grid.whole());
            if (arrays[u]->ended || arrays[u]->conflicts_with_view(needed, written))
                return std::nullopt;
            uses.push_back({arrays[u]});
            regions.push_back(settled_bytes(*arrays[u]));
        }
        job = scheduler_->submit(uses, [&](Job& own) {
            for (std::size_t u = 0; u < arrays.size(); ++u) {
                for (const Box& box : regions[u].boxes())
                    copy_out(*transfers_, *arrays[u], box, {&contents[u][box.begin], box.pitch}, {},
                             own.tasks);
            }
        });
    }
    scheduler_->await(*job);
    // A failure is not raised here: it belongs to whatever depends on the lost bytes.
    if (job->first_failure()) return std::nullopt;
    return contents;
}

Contents ScratchRun::run(Interval units, const Contents& start, std::optional<std::size_t> merged) {
    const ArrayList& arrays = scratch_.arrays;
    LaunchOnArrays trial = scratch_;
    Job job;
    job.issued = true;
    {
        const auto guard = scheduler_->lock();
        for (const ArrayPtr& array : arrays)
            transfers_->tracker().claim_on_host(*array, array->all());
    }
    // With nothing on a device, no eviction can touch them.
    for (std::size_t u = 0; u < start.size(); ++u)
        std::ranges::copy(start[u], arrays[u]->host_data());
    const auto policy = [&] { return *real_->launch->analysis->uses[*merged].merge; };
    PrivateCopy own;
    if (merged) {
        const auto guard = scheduler_->lock();
        ArrayState& array = *arrays[*merged];
        trial.arrays[*merged] = own.array = array.make_alike(array.size);
        extend_private_copy(*transfers_, array, policy(), {array.all(), array.all()},
                            MemoryId::host, own, job.tasks);
    }
    job.parts.push_back(
        {launcher_->issue_directly(trial, device_, scratch_.launch->analysis->piece(units))});
    if (merged) {
        const auto guard = scheduler_->lock();
        merge(*transfers_, {&own, 1}, *arrays[*merged], policy(), job.tasks);
    }
    scheduler_->await(job);
    if (const auto failure = job.first_failure()) failure->raise();

    Contents end;
    for (const ArrayPtr& array : arrays)
        end.emplace_back(array->host_data(), array->host_data() + array->size);
    return end;
}

}  // namespace yoke::detail
