#include "launch/issuer.hpp"

#include <algorithm>
#include <utility>

#include <yoke/error.hpp>

#include "launch/demand.hpp"
#include "launch/reduction.hpp"
#include "launch/scalar.hpp"
#include "program/rewrite.hpp"

namespace yoke::detail {
namespace {

/// A slice has room for this part of the array more on either side, as shares move.
constexpr std::uint64_t slack_divisor = 16;

bool is_one_command(const Launch& launch, const Plan& plan) {
    const std::uint64_t units = launch.grid.units(launch.cut);
    return !plan.dealt && launch.grid.tiles(launch.grid.whole(), false).size() == 1 &&
           std::ranges::any_of(plan.parts,
                               [&](const Part& part) { return part.most_piece == units; });
}

bool has_offset_argument(const Launch& launch) {
    return std::ranges::any_of(launch.slots, [](const Launch::Slot& slot) {
        const auto* pointer = std::get_if<Launch::Pointer>(&slot);
        return pointer != nullptr && pointer->bytes.begin != 0;
    });
}

Piece ids_of(const Tile& tile) {
    Piece ids;
    for (std::size_t d = 0; d < 3; ++d) ids[d] = {tile.offset[d], tile.offset[d] + tile.size[d]};
    return ids;
}

}  // namespace

Issuer::Issuer(Core& core, std::shared_ptr<const Launch> launch, Plan plan,
               std::shared_ptr<Job> job)
    : core_(&core),
      launch_(std::move(launch)),
      plan_(std::move(plan)),
      job_(std::move(job)),
      stations_(plan_.parts.size()),
      items_(plan_.parts.size()),
      unreturned_(launch_->uses.size()),
      moved_(launch_->uses.size()) {
    const Usage& usage = launch_->kernel->usage;
    if (usage.sees_range() && !is_one_command(*launch_, plan_)) {
        const Grid& grid = launch_->grid;
        prelude_ = id_prelude(usage.global_size ? &grid.size : nullptr,
                              usage.global_offset ? grid.offset : Sizes{});
    }
}

Interval Issuer::room_for(const ArrayState& array, Interval bytes) const {
    if (!plan_.shared()) return array.all();
    const std::uint64_t slack = array.size / slack_divisor;
    return array.all().overlap({bytes.begin - std::min(bytes.begin, slack), bytes.end + slack});
}

void Issuer::seat_arrays(std::size_t device, Interval units) {
    const KernelState& kernel = *launch_->kernel;
    std::vector<Seat>& seats = stations_[device].seats;
    for (std::size_t u = seats.size(); u < launch_->uses.size(); ++u) {
        const Launch::Use& use = launch_->uses[u];
        const ArrayPtr array = use.reduce && plan_.shared() ? private_copy(core_->mover, *use.array,
                                                                           *use.reduce, job_->tasks)
                                                            : use.array;
        seats.push_back({array, core_->works_in_place(*array, device, kernel.usage.alignment)});
    }
    const Piece piece = launch_->grid.piece(launch_->cut, units);
    for (std::size_t u = 0; u < seats.size(); ++u) {
        Seat& seat = seats[u];
        Interval bytes = launch_->uses[u].footprint.touch(piece).all().hull();
        if (bytes.empty()) {
            seat.buffer = nullptr;
        } else if (seat.in_place) {
            seat.buffer = seat.array->host->in_place(device, core_->backends[device]);
        } else {
            if (!kernel.can_rebase) bytes.begin = 0;
            seat.buffer = core_->mover.reserve(*seat.array, device, bytes,
                                               room_for(*seat.array, bytes), job_->tasks);
        }
    }
}

Variant Issuer::variant(bool rebased) const {
    return {prelude_, rebased ? launch_->kernel->name : std::string()};
}

/// False if there is no build yet: for want of the lock, or because the kernel proved not to
/// rebase.
bool Issuer::obtain_build(std::size_t device, bool rebased, Lock* lock) {
    Station& station = stations_[device];
    if (station.build && station.rebased == rebased) return true;
    KernelState& kernel = *launch_->kernel;
    auto build = kernel.program.find(device, variant(rebased));
    if (!build && lock == nullptr) return false;
    try {
        if (!build) {
            const Unlocked unlocked(*lock);
            build = kernel.program.build(device, variant(rebased));
        }
    } catch (const BuildError& error) {
        // A slice can give way to a buffer that starts at 0, but an offset argument cannot.
        if (!rebased || has_offset_argument(*launch_)) throw;
        kernel.can_rebase = false;
        core_->log(LogLevel::warning, "kernel '{}' cannot work on slices: {}", kernel.name,
                   error.what());
        return false;
    }
    station.build = std::move(build);
    station.rebased = rebased;
    return true;
}

bool Issuer::prepare(std::size_t device, Interval units, Lock* lock) {
    while (true) {
        seat_arrays(device, units);
        const bool rebased = std::ranges::any_of(launch_->slots, [&](const Launch::Slot& slot) {
            const auto* pointer = std::get_if<Launch::Pointer>(&slot);
            if (pointer == nullptr) return false;
            const auto& buffer = stations_[device].seats[pointer->use].buffer;
            return buffer && buffer->bytes().begin != pointer->bytes.begin;
        });
        if (obtain_build(device, rebased, lock)) return true;
        if (lock == nullptr) return false;
    }
}

void Issuer::compile_ahead(std::size_t device, Lock& lock) {
    const KernelState& kernel = *launch_->kernel;
    const Interval units = plan_.parts[device].units;
    const bool starts_at_zero = !units.empty() && units.begin == 0;
    const bool has_slices = std::ranges::any_of(launch_->uses, [&](const Launch::Use& use) {
        const auto& held = use.array->devices[device].allocations;
        return !core_->works_in_place(*use.array, device, kernel.usage.alignment) &&
               (held.empty() ? !starts_at_zero : held.front()->bytes().begin > 0);
    });
    obtain_build(device, has_slices && kernel.can_rebase, &lock);
}

std::vector<KernelArgument> Issuer::arguments(const Station& station) const {
    std::vector<KernelArgument> arguments;
    std::vector<KernelArgument> firsts;
    for (std::size_t i = 0; i < launch_->slots.size(); ++i) {
        const auto* pointer = std::get_if<Launch::Pointer>(&launch_->slots[i]);
        if (pointer == nullptr) {
            arguments.push_back(std::get<KernelArgument>(launch_->slots[i]));
            continue;
        }
        const auto& buffer = station.seats[pointer->use].buffer;
        arguments.emplace_back(buffer ? buffer->id() : BufferId::none);
        if (!station.rebased) continue;
        const auto ahead =
            buffer ? static_cast<std::int64_t>(buffer->bytes().begin - pointer->bytes.begin) : 0;
        const auto size = static_cast<std::int64_t>(launch_->kernel->parameters[i].type.size);
        firsts.emplace_back(bytes_of<std::int64_t>(ahead / size));
    }
    arguments.insert(arguments.end(), firsts.begin(), firsts.end());
    return arguments;
}

/// The tiles of a piece can share a footprint, so each stands for those before it too.
TaskPtr Issuer::run_tile(std::size_t device, const Tile& tile, const TaskPtr& previous) {
    const Station& station = stations_[device];
    const KernelState& kernel = *launch_->kernel;
    const BuiltKernel& built = *station.build->kernel(kernel.name);
    TaskPtr task = core_->mover.device_task(
        device, Run{built.id, launch_->grid.dimensions, tile, arguments(station)});
    task->role = Task::Role::kernel;
    task->amount = product(tile.size);
    task->kernel = built.name;
    task->holds.push_back(station.build);
    if (previous) task->inputs.push_back(previous);

    for (std::size_t u = 0; u < station.seats.size(); ++u) {
        const Seat& seat = station.seats[u];
        if (!seat.buffer) continue;
        const Touch touch = launch_->uses[u].footprint.touch(ids_of(tile));
        const auto own_copy = seat.in_place ? nullptr : seat.buffer;
        Mover::reads(task, *seat.array, touch.needed, own_copy);
        Mover::writes(task, *seat.array, touch.written, own_copy);
        task->in_place |= seat.in_place;
    }
    core_->mover.submit(task, job_->tasks);
    return task;
}

Tasks Issuer::issue(std::size_t device, Interval units) {
    Tasks& tasks = job_->tasks;
    const auto earlier = static_cast<std::ptrdiff_t>(tasks.size());
    const Piece piece = launch_->grid.piece(launch_->cut, units);
    const std::vector<Seat>& seats = stations_[device].seats;
    for (std::size_t u = 0; u < seats.size(); ++u) {
        const Seat& seat = seats[u];
        const Touch touch = launch_->uses[u].footprint.touch(piece);
        moved_[u] += seat.in_place
                         ? core_->mover.fetch(*seat.array, touch.needed, tasks)
                         : core_->mover.send(*seat.array, device, seat.buffer, touch.needed, tasks);
        if (!launch_->uses[u].reduce) unreturned_[u] |= touch.written;
    }
    const bool thin_tails = core_->backends[device]->behaviour().compiles_per_group_size;
    TaskPtr previous;
    for (const Tile& tile : launch_->grid.tiles(piece, thin_tails)) {
        previous = run_tile(device, tile, previous);
        items_[device] += static_cast<double>(product(tile.size));
    }
    write_back(tasks);
    return {tasks.begin() + earlier, tasks.end()};
}

/// Results that the host is sure to want start on their way while later pieces run.
void Issuer::write_back(Tasks& tasks) {
    for (std::size_t u = 0; u < unreturned_.size(); ++u) {
        if (unreturned_[u].empty()) continue;
        const Region wanted = unreturned_[u] & wanted_on_host(launch_->uses[u]);
        core_->mover.fetch(*launch_->uses[u].array, wanted, tasks);
        unreturned_[u] -= wanted;
    }
}

void Issuer::finish() {
    for (std::size_t u = 0; u < launch_->uses.size(); ++u) {
        const Launch::Use& use = launch_->uses[u];
        for (const Station& station : stations_) {
            if (u >= station.seats.size() || station.seats[u].array == use.array) continue;
            merge(core_->mover, *station.seats[u].array, *use.array, *use.reduce, job_->tasks);
        }
        core_->mover.fetch(*use.array, use.returned, job_->tasks);
        use.array->habits.launched(!use.footprint.writes.empty(), moved_[u] > use.array->size / 4);
    }
}

}  // namespace yoke::detail
