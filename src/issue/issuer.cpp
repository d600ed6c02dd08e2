#include "issue/issuer.hpp"

#include <algorithm>
#include <utility>

#include <yoke/error.hpp>

#include "issue/launch_cost.hpp"
#include "issue/queue_choice.hpp"
#include "memory/merging.hpp"
#include "recovery/redo.hpp"

namespace yoke::detail {
namespace {

std::optional<std::size_t> find_sole_device(const Launch& launch, const Plan& plan) {
    const auto found =
        std::ranges::find(plan.parts, launch.grid.units(launch.cut), &Part::max_piece);
    if (plan.dealt || found == plan.parts.end()) return std::nullopt;
    return static_cast<std::size_t>(found - plan.parts.begin());
}

Piece ids_of(const Tile& tile) {
    Piece ids;
    for (std::size_t d = 0; d < 3; ++d) ids[d] = {tile.offset[d], tile.offset[d] + tile.size[d]};
    return ids;
}

}  // namespace

Issuer::Issuer(Core& core, std::shared_ptr<const Launch> launch, Plan plan,
               std::shared_ptr<Job> job, std::optional<Piece> only)
    : core_(&core),
      launch_(std::move(launch)),
      plan_(std::move(plan)),
      job_(std::move(job)),
      bounds_(only.value_or(launch_->grid.whole())),
      sole_device_(bounds_ == launch_->grid.whole() ? find_sole_device(*launch_, plan_)
                                                    : std::nullopt),
      stations_(plan_.parts.size()),
      items_(plan_.parts.size()),
      unreturned_(launch_->uses.size()),
      moved_(launch_->uses.size()) {}

Piece Issuer::piece_of(Interval units) const {
    Piece ids = launch_->grid.piece(launch_->cut, units);
    for (std::size_t d = 0; d < 3; ++d) ids[d] = ids[d].overlap(bounds_[d]);
    return ids;
}

template <class BoundLaunch>
void Issuer::guard(std::size_t device, BoundLaunch step) {
    try {
        if (!stations_[device].failure) step();
    } catch (const Error&) {
        if (!core_->transfers.journal().is_on()) throw;
        stations_[device].failure = std::current_exception();
    }
}

RunEncoder Issuer::encoder_for(std::size_t device) const {
    return {launch_->kernel->builds.range_use(), core_->backends[device]->behaviour(),
            launch_->grid, sole_device_.has_value()};
}

/// A rebased build serves for whole buffers too.
bool Issuer::find_build(std::size_t device, bool rebased) {
    Station& station = stations_[device];
    if (station.build && (station.rebased || !rebased)) return true;
    station.encoder = encoder_for(device);
    station.build = launch_->kernel->builds.find(device, station.encoder->variant(rebased));
    station.rebased = rebased;
    return station.build != nullptr;
}

/// There is still none afterwards if the kernel proves not to rebase, or to take no hidden
/// arguments.
void Issuer::make_build(std::size_t device, bool rebased, Lock& lock) {
    KernelState& kernel = *launch_->kernel;
    try {
        const Unlocked unlocked(lock);
        auto build = kernel.builds.build(device, stations_[device].encoder->variant(rebased));
        // A compiler may choose the size by the registers that the code needs.
        if (build && rebased && kernel.requirements.semantics[device].sub_groups &&
            build->sub_group_size(kernel.name, launch_->grid) !=
                kernel.sub_group_size(device, launch_->grid)) {
            throw BuildError("rewriting it changes its sub-group size");
        }
        stations_[device].build = std::move(build);
    } catch (const BuildError& error) {
        // A slice can give way to a buffer that starts at 0, but an offset argument cannot.
        if (!rebased || launch_->has_offset_argument()) throw;
        kernel.can_rebase = false;
        core_->log(LogLevel::warning, "kernel '{}' cannot work on slices: {}", kernel.name,
                   error.what());
    }
}

bool Issuer::needs_rebasing(const Seats& seats) const {
    return std::ranges::any_of(launch_->slots, [&](const Launch::Slot& slot) {
        const auto* pointer = std::get_if<Launch::Pointer>(&slot);
        if (pointer == nullptr) return false;
        const AllocationPtr& buffer = seats[pointer->use].buffer;
        return buffer && buffer->bytes().begin != pointer->bytes.begin;
    });
}

void Issuer::choose_arrays(std::size_t device) {
    std::vector<ArrayPtr>& arrays = stations_[device].arrays;
    for (std::size_t u = arrays.size(); u < launch_->uses.size(); ++u) {
        const Launch::Use& use = launch_->uses[u];
        arrays.push_back(use.reduce && plan_.shared()
                             ? private_copy(core_->transfers, *use.array, *use.reduce, job_->tasks)
                             : use.array);
    }
}

/// Seats that the station has a build for.
std::optional<Issuer::Seats> Issuer::seat(std::size_t device, Interval units, Lock* lock) {
    choose_arrays(device);
    const std::vector<ArrayPtr>& arrays = stations_[device].arrays;
    while (true) {
        auto seats = seat_piece(*core_, *launch_, plan_, arrays, device, units, job_->tasks, lock);
        if (!seats) return std::nullopt;
        const bool rebased = needs_rebasing(*seats);
        if (find_build(device, rebased)) return seats;
        if (lock == nullptr) return std::nullopt;
        see_off(device, *seats);
        seats->clear();
        make_build(device, rebased, *lock);
    }
}

bool Issuer::prepare(std::size_t device, Interval units, Lock* lock) {
    if (plan_.parts[device].streamed) return lock != nullptr;
    bool is_ready = true;
    guard(device, [&] { is_ready = seat(device, units, lock).has_value(); });
    return is_ready;
}

void Issuer::compile_ahead(std::size_t device, Lock& lock) {
    const KernelState& kernel = *launch_->kernel;
    const Part& part = plan_.parts[device];
    const bool starts_at_zero = !part.units.empty() && part.units.begin == 0;
    const bool has_slices = std::ranges::any_of(launch_->uses, [&](const Launch::Use& use) {
        const auto& held = use.array->devices[device].allocations;
        return !core_->works_in_place(*use.array, device, kernel.requirements.alignment) &&
               (held.empty() ? !starts_at_zero : held.front()->bytes().begin > 0);
    });
    const bool rebased = (has_slices || part.streamed) && kernel.can_rebase;
    try {
        if (!find_build(device, rebased)) make_build(device, rebased, lock);
    } catch (const Error&) {
        stations_[device].failure = std::current_exception();
    }
}

/// The pieces of a divided launch take the first queue, where their times are their own. So does a
/// program with global variables, which no directory keeps in order.
std::size_t Issuer::choose_queue(std::size_t device, const Seats& seats,
                                 std::span<const AccessRegions> touches) {
    if (!sole_device_ || launch_->kernel->features.program_state) return 0;
    QueueChoice choice(core_->executor, device);
    for (std::size_t u = 0; u < seats.size(); ++u)
        choice.consider(*seats[u].array, seats[u].place(device), touches[u]);
    const std::size_t queue = choice.best(false);
    had_company_ = choice.has_company(queue);
    return queue;
}

std::vector<Tile> Issuer::tiles(std::size_t device, const Piece& piece) const {
    return encoder_for(device).tiles(piece);
}

Run Issuer::command(std::size_t device, const Seats& seats, const Tile& tile) const {
    const Station& station = stations_[device];
    std::vector<KernelArgument> arguments;
    std::vector<std::int64_t> firsts;
    for (std::size_t i = 0; i < launch_->slots.size(); ++i) {
        const auto* pointer = std::get_if<Launch::Pointer>(&launch_->slots[i]);
        if (pointer == nullptr) {
            arguments.push_back(std::get<KernelArgument>(launch_->slots[i]));
            continue;
        }
        const AllocationPtr& buffer = seats[pointer->use].buffer;
        arguments.emplace_back(buffer ? buffer->id() : seats[pointer->use].placeholder);
        if (!station.rebased) continue;
        const auto ahead =
            buffer ? static_cast<std::int64_t>(buffer->bytes().begin - pointer->bytes.begin) : 0;
        const auto size = static_cast<std::int64_t>(launch_->kernel->parameters[i].type.size);
        firsts.push_back(ahead / size);
    }
    return station.encoder->encode(station.build->kernel(launch_->kernel->name)->id, tile,
                                   std::move(arguments), firsts);
}

/// The tiles of a piece can share a footprint, so each stands for those before it too.
void Issuer::run(std::size_t device, const Seats& seats, const Piece& piece, std::size_t queue) {
    const std::shared_ptr<const Build>& build = stations_[device].build;
    TaskPtr previous;
    for (const Tile& tile : tiles(device, piece)) {
        const TaskPtr task =
            core_->transfers.device_task(device, command(device, seats, tile), queue);
        task->role = Task::Role::kernel;
        task->amount = product(tile.size);
        task->kernel = build->kernel(launch_->kernel->name)->name;
        task->hold(build);
        if (previous) task->inputs.push_back(previous);
        const Piece ids = ids_of(tile);
        const std::vector<AccessRegions> touches = launch_->touches(ids);
        if (core_->transfers.journal().is_on()) {
            RedoLog::assign(
                enter_in_journal(*core_, {launch_, device, ids},
                                 deed_uses(*launch_, touches, stations_[device].arrays), job_),
                task);
        }
        for (std::size_t u = 0; u < seats.size(); ++u) {
            const Seat& seat = seats[u];
            if (!seat.buffer) continue;
            TransferManager::reads(task, *seat.array, touches[u].needed, seat.own_buffer());
            core_->transfers.writes(task, *seat.array, touches[u].written, seat.own_buffer());
            if (seat.passing && seat.in_place) task->hold(seat.buffer);
            task->in_place |= seat.in_place;
        }
        if (const ArrayPtr& baton = launch_->baton)
            core_->transfers.writes(task, *baton, baton->all());
        core_->transfers.submit(task, job_->tasks);
        items_[device] += static_cast<double>(task->amount);
        previous = task;
    }
}

void Issuer::gather(std::size_t device, Interval units) {
    const Piece piece = launch_->grid.piece(launch_->cut, units);
    for (std::size_t u = 0; u < launch_->uses.size(); ++u) {
        const Launch::Use& use = launch_->uses[u];
        if (use.reduce) continue;
        const Region needed = use.footprint.touch(piece).needed;
        if (core_->works_in_place(*use.array, device, launch_->kernel->requirements.alignment)) {
            moved_[u] += core_->transfers.fetch(*use.array, needed, job_->tasks);
        } else {
            core_->transfers.gather(*use.array, device, needed, job_->tasks);
        }
    }
}

Tasks Issuer::issue(std::size_t device, Interval units, Lock* lock) {
    std::deque<Tasks>& streaming = stations_[device].streaming;
    for (; streaming.size() >= Capacity::streamed_pieces; streaming.pop_front()) {
        const Unlocked unlocked(*lock);
        core_->executor.wait(streaming.front());
    }
    // A long stream would otherwise leave a record of every piece for the next to step over.
    if (!streaming.empty()) {
        for (const Launch::Use& use : launch_->uses) use.array->directory.tidy();
    }
    const Piece piece = piece_of(units);
    const std::vector<AccessRegions> touches = launch_->touches(piece);
    Seats seats;
    guard(device, [&] { seats = seat(device, units, lock).value(); });
    if (const std::exception_ptr& failure = stations_[device].failure) {
        if (!core_->transfers.journal().is_on()) std::rethrow_exception(failure);
        choose_arrays(device);
        forfeit(*core_, {launch_, device, piece},
                deed_uses(*launch_, touches, stations_[device].arrays), job_, failure);
        sole_device_.reset();
        return {job_->tasks.back()};
    }
    const std::size_t queue = choose_queue(device, seats, touches);
    const bool is_streamed = plan_.parts[device].streamed;

    Tasks& tasks = job_->tasks;
    const auto earlier = static_cast<std::ptrdiff_t>(tasks.size());
    for (std::size_t u = 0; u < seats.size(); ++u) {
        const Seat& seat = seats[u];
        const AccessRegions& touch = touches[u];
        seat.array->devices[device].queue = queue;
        seat.array->devices[device].watch = Tracking::times;
        moved_[u] += seat.in_place ? core_->transfers.fetch(*seat.array, touch.needed, tasks)
                                   : core_->transfers.send(*seat.array, device, seat.buffer,
                                                           touch.needed, tasks);
        if (!launch_->uses[u].reduce) unreturned_[u] |= touch.written;
    }
    run(device, seats, piece, queue);
    write_back();
    see_off(device, seats);
    Tasks issued(tasks.begin() + earlier, tasks.end());
    if (is_streamed) streaming.push_back(issued);
    return issued;
}

/// Results that the host is sure to want start on their way while later pieces run.
void Issuer::write_back() {
    for (std::size_t u = 0; u < unreturned_.size(); ++u) {
        if (unreturned_[u].empty()) continue;
        const Region wanted = unreturned_[u] & wanted_on_host(launch_->uses[u]);
        core_->transfers.fetch(*launch_->uses[u].array, wanted, job_->tasks);
        unreturned_[u] -= wanted;
    }
}

/// Sends a streamed piece's results to the host, and gives its buffers up.
void Issuer::see_off(std::size_t device, const Seats& seats) {
    for (const Seat& seat : seats) {
        if (!seat.passing || seat.in_place) continue;
        const Region held = seat.array->directory.current(memory_of(device), seat.buffer->bytes());
        core_->transfers.fetch(*seat.array, held - seat.array->filled, job_->tasks);
        core_->evictor.evict(*seat.array, device, seat.buffer);
    }
}

void Issuer::finish() {
    launch_->label_results();
    for (std::size_t u = 0; u < launch_->uses.size(); ++u) {
        const Launch::Use& use = launch_->uses[u];
        for (const Station& station : stations_) {
            if (u >= station.arrays.size() || station.arrays[u] == use.array) continue;
            merge(core_->transfers, *station.arrays[u], *use.array, *use.reduce, job_->tasks);
        }
        core_->transfers.fetch(*use.array, use.returned, job_->tasks);
        use.array->history.launched(!use.footprint.writes.empty(), moved_[u] > use.array->size / 4);
    }
}

std::shared_ptr<const Build> Issuer::plain_build(std::size_t device) const {
    const Station& station = stations_[device];
    return station.build && station.encoder->variant(station.rebased) == Variant{} ? station.build
                                                                                   : nullptr;
}

bool Issuer::moved_data() const {
    return std::ranges::any_of(moved_, [](std::uint64_t bytes) { return bytes > 0; });
}

}  // namespace yoke::detail
