#include "issue/routine.hpp"

#include <algorithm>
#include <utility>

#include "issue/bound_buffers.hpp"
#include "issue/launch_cost.hpp"
#include "issue/queue_choice.hpp"
#include "prepare/argument_use.hpp"
#include "recovery/manifest.hpp"
#include "runtime/array_handle.hpp"

namespace yoke::detail {
namespace {

/// One launch in so many is timed, which keeps the balancer's figures fresh.
constexpr std::uint64_t launches_per_plan = 4096;
/// More than this to move, and chunks or another device may do better.
constexpr std::uint64_t max_moved_bytes = std::uint64_t{256} << 10;
/// About what it costs a GPU to wait across queues.
constexpr double tiny_seconds = 25e-6;

template <class... Words>
void add(RoutineKey& key, Words... words) {
    (key.push_back(static_cast<std::uint64_t>(words)), ...);
}

void add_declaration(RoutineKey& key, const Declaration& said) {
    add(key, said.kind);
    if (said.kind == Declaration::Kind::none) return;
    const Stride& stride = said.stride;
    add(key, said.elements.has_value(), said.elements.value_or(0), said.radius, said.reduction,
        said.overwrite);
    add(key, stride.offset, stride.stride, stride.extent, stride.rows, stride.pitch,
        stride.dimension.value_or(3));
}

void add_value(RoutineKey& key, const Bytes& value) {
    std::uint64_t word = 0;
    for (std::size_t at = 0; at < value.size(); ++at) {
        word = word << 8 | std::to_integer<std::uint64_t>(value[at]);
        if (at % 8 == 7 || at + 1 == value.size()) add(key, word);
    }
}

/// A routine's kernel is not rebased, so its buffers start where its arrays do.
Interval span_of(const AccessRegions& touch) {
    return {0, std::max(touch.needed.hull().end, touch.written.hull().end)};
}

std::shared_ptr<const Launch> pattern_of(const Launch& launch) {
    auto pattern = std::make_shared<Launch>(launch);
    pattern->kernel = nullptr;
    for (Launch::Use& use : pattern->uses) use.array = nullptr;
    return pattern;
}

}  // namespace

void write_routine_key(const Call& call, const Launch& launch, RoutineKey& key) {
    const Range& range = call.range;
    key.clear();
    add(key, range.dimensions(), range.rounds_up(), range.group_sizes()[0], range.group_sizes()[1],
        range.group_sizes()[2]);
    for (std::size_t d = 0; d < 3; ++d) add(key, range.sizes()[d], range.offsets()[d]);
    for (const bool allowed : call.allowed) add(key, allowed);
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        if (const auto* pointer = std::get_if<Launch::Pointer>(&launch.slots[i])) {
            const ArrayState& array = *launch.uses[pointer->use].array;
            const auto& argument = std::get<ArrayArgument>(call.bindings[i]);
            add(key, pointer->use, pointer->bytes.begin, pointer->bytes.end, array.size,
                array.type.size, array.kind == ArrayState::Kind::lent,
                is_read_only(launch, argument, *pointer));
            add_declaration(key, argument.declaration);
        } else if (const auto& given = std::get<KernelArgument>(launch.slots[i]);
                   std::holds_alternative<LocalBytes>(given)) {
            key.push_back(std::get<LocalBytes>(given).size);
        } else if (call.kernel->divisions.matters(i)) {
            add_value(key, std::get<Bytes>(given));
        }
    }
}

Routine::Routine(const Core& core, const Launch& launch, Recipe recipe)
    : recipe_(std::move(recipe)),
      pattern_(pattern_of(launch)),
      touches_(launch.touches(launch.grid.whole())),
      items_(product(launch.grid.size)),
      surprises_(core.executor.surprises()),
      health_(core.health.revision()) {
    const KernelId kernel = recipe_.build->kernel(launch.kernel->name)->id;
    for (const Tile& tile : recipe_.tiles) {
        runs_.emplace_back(Run{kernel, launch.grid.dimensions, tile,
                               std::vector<KernelArgument>(launch.slots.size())});
    }
}

bool Routine::has_lapsed(const Core& core) const {
    return launches_ >= launches_per_plan || surprises_ != core.executor.surprises() ||
           health_ != core.health.revision();
}

bool Routine::in_place(const Core& core, const Launch& launch, std::size_t use) const {
    return core.works_in_place(*launch.uses[use].array, recipe_.device,
                               launch.kernel->requirements.alignment);
}

bool Routine::is_clear(const Launch& launch) const {
    for (std::size_t u = 0; u < touches_.size(); ++u) {
        const ArrayState& array = *launch.uses[u].array;
        if (!array.deferred.empty()) return false;
        if (!array.views.empty() &&
            conflicts_with_view(array, touches_[u].needed, touches_[u].written))
            return false;
    }
    return true;
}

/// Pointers take their buffers from their arrays' berths.
void Routine::set_arguments(const Launch& launch) {
    for (Command& run : runs_) {
        std::vector<KernelArgument>& arguments = std::get<Run>(run).arguments;
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            if (const auto* pointer = std::get_if<Launch::Pointer>(&launch.slots[i])) {
                arguments[i] =
                    launch.uses[pointer->use].array->devices[recipe_.device].berth.buffer;
            } else {
                arguments[i] = std::get<KernelArgument>(launch.slots[i]);
            }
        }
    }
}

void Routine::describe(Job& job, const Launch& launch) const {
    const auto is_in_place = [&](const Launch::Use& use) {
        return use.array->devices[recipe_.device].berth.in_place;
    };
    job.account = recipe_.account;
    job.ride = {recipe_.device, items_, runs_.size(), recipe_.seconds,
                std::ranges::any_of(launch.uses, is_in_place)};
}

void Routine::note(Core& core, const Launch& launch) {
    ++launches_;
    if (core.latest != recipe_.account) core.latest = recipe_.account;
    if (launch.kernel->latest != recipe_.latest) launch.kernel->latest = recipe_.latest;
}

JobPtr Routine::rejoin(Core& core, const Launch& launch,
                       const std::shared_ptr<KernelState>& kernel) {
    const std::size_t device = recipe_.device;
    const std::size_t queue = launch.uses[0].array->devices[device].queue;
    const TaskPtr& train = core.executor.queues(device)[queue]->last;
    for (std::size_t u = 0; u < touches_.size(); ++u) {
        const ArrayState& array = *launch.uses[u].array;
        const ArrayState::Berth& berth = array.devices[device].berth;
        if (!train || berth.train != train->serial ||
            berth.revision != array.directory.revision() ||
            !berth.read.contains(touches_[u].needed) ||
            !berth.written.contains(touches_[u].written) ||
            berth.in_place != in_place(core, launch, u) || !launch.uses[u].returned.empty()) {
            return nullptr;
        }
    }
    const bool is_aboard = shared_job_ && shared_job_->tasks.back() == train;
    set_arguments(launch);
    if (!core.executor.join(*train, runs_, recipe_.seconds, watch(), [&] {
            if (!is_aboard) {
                train->hold(recipe_.build);
                shared_job_ = std::make_shared<Job>(Job{.tasks = {train}, .issued = true});
            }
            if (core.transfers.journal().is_on() && !train->has_stowaways)
                Manifest::enter(core, train, {pattern_, kernel, shared_job_}, launch);
        })) {
        return nullptr;
    }
    if (is_aboard) {
        core.backlog.add_launch(*shared_job_);
    } else {
        describe(*shared_job_, launch);
        core.backlog.add(shared_job_);
    }
    for (std::size_t u = 0; u < touches_.size(); ++u) {
        launch.uses[u].array->history.launched(!touches_[u].written.empty(), false);
    }
    note(core, launch);
    return shared_job_;
}

std::vector<Operation::Use> Routine::uses(const Launch& launch) const {
    std::vector<Operation::Use> uses;
    uses.reserve(touches_.size());
    for (std::size_t u = 0; u < touches_.size(); ++u)
        uses.push_back({launch.uses[u].array, touches_[u].written});
    return uses;
}

bool Routine::suits(const Core& core, const Launch& launch) const {
    const std::size_t device = recipe_.device;
    std::uint64_t missing = 0;
    std::uint64_t to_allocate = 0;
    for (std::size_t u = 0; u < touches_.size(); ++u) {
        const ArrayState& array = *launch.uses[u].array;
        const Region& needed = touches_[u].needed;
        const bool is_in_place = in_place(core, launch, u);
        if (array.size > core.backends[device]->info().max_allocation) return false;
        missing +=
            (needed -
             array.directory.current(is_in_place ? MemoryId::host : memory_of(device), needed) -
             array.filled)
                .size();
        const Interval span = span_of(touches_[u]);
        if (!is_in_place && !span.empty() && !array.buffer_with(device, span))
            to_allocate += array.size;
    }
    return missing <= (recipe_.moved ? max_moved_bytes : 0) &&
           (to_allocate == 0 || to_allocate <= core.transfers.memory(device).room());
}

std::size_t Routine::choose_queue(const Core& core, const Launch& launch) const {
    QueueChoice choice(core.executor, recipe_.device);
    for (std::size_t u = 0; u < touches_.size(); ++u) {
        choice.consider(*launch.uses[u].array,
                        in_place(core, launch, u) ? MemoryId::host : memory_of(recipe_.device),
                        touches_[u]);
    }
    return choice.best(recipe_.seconds < tiny_seconds);
}

/// A train that has left cannot begin to wait for another queue, and must not be spoiled by a
/// failure that is known already.
bool Routine::may_join(const Core& core, const Launch& launch, const Task& train) const {
    bool may = train.is_train() && !train.done();
    for (std::size_t u = 0; u < touches_.size() && may; ++u) {
        launch.uses[u].array->directory.visit_conflicts(
            in_place(core, launch, u) ? MemoryId::host : memory_of(recipe_.device),
            touches_[u].needed, touches_[u].written, [&](const TaskPtr& earlier) {
                may = may && earlier->lane == train.lane && !earlier->failed();
            });
    }
    return may;
}

/// Runs one tile, in the queue's train or in a new one, and gives that.
TaskPtr Routine::board(Core& core, const Launch& launch, const Seats& seats, const Command& run,
                       std::size_t queue, const TaskPtr& previous, const RedoRecordPtr& deed) {
    TaskPtr train = core.executor.queues(recipe_.device)[queue]->last;
    const auto declare = [&] {
        train->hold(recipe_.build);
        RedoLog::assign(deed, train);
        train->has_stowaways |= !deed;
        if (previous && previous != train) train->inputs.push_back(previous);
        for (std::size_t u = 0; u < touches_.size(); ++u) {
            if (span_of(touches_[u]).empty()) continue;
            TransferManager::reads(train, *launch.uses[u].array, touches_[u].needed,
                                   seats[u].buffer);
            core.transfers.writes(train, *launch.uses[u].array, touches_[u].written,
                                  seats[u].buffer);
            train->in_place |= !seats[u].buffer;
        }
    };
    const double seconds = recipe_.seconds / static_cast<double>(runs_.size());
    if (train && may_join(core, launch, *train) &&
        core.executor.join(*train, {&run, 1}, seconds, watch(), declare))
        return train;

    train = core.transfers.device_task(recipe_.device, run, queue);
    train->role = Task::Role::kernel;
    train->watch = watch();
    train->amount = product(std::get<Run>(run).tile.size);
    train->seconds = seconds;
    train->kernel = recipe_.build->kernel(launch.kernel->name)->name;
    declare();
    core.executor.submit(train);
    return train;
}

/// Brings the launch's data to its device.
Routine::Seats Routine::seat(Core& core, const Launch& launch, std::size_t queue,
                             Tasks& tasks) const {
    const std::size_t device = recipe_.device;
    InlineVector<BufferRequest, 8> wants;
    for (std::size_t u = 0; u < touches_.size(); ++u) {
        ArrayState& array = *launch.uses[u].array;
        const Interval span = span_of(touches_[u]);
        array.devices[device].queue = queue;
        array.devices[device].watch = watch();
        if (!span.empty() && !in_place(core, launch, u))
            wants.push_back({&array, span, array.all()});
    }
    for (std::size_t w = 0; w < wants.size(); ++w)
        core.transfers.reserve(device, std::span(wants.begin() + w, wants.end()), tasks);

    Seats seats(touches_.size());
    for (std::size_t u = 0; u < touches_.size(); ++u) {
        ArrayState& array = *launch.uses[u].array;
        const AccessRegions& touch = touches_[u];
        ArrayState::Berth& berth = array.devices[device].berth;
        const bool is_in_place = in_place(core, launch, u);
        std::uint64_t moved = 0;
        BufferId buffer = BufferId::none;
        if (span_of(touch).empty()) {
            buffer = placeholder_for(core, array, device);
        } else if (is_in_place) {
            buffer = array.host->in_place(device, core.transfers.memory(device))->id();
            moved = core.transfers.fetch(array, touch.needed, tasks);
        } else {
            seats[u].buffer = array.buffer_with(device, span_of(touch));
            buffer = seats[u].buffer->id();
            moved = core.transfers.send(array, device, seats[u].buffer, touch.needed, tasks);
        }
        if (berth.revision != array.directory.revision() || berth.buffer != buffer)
            berth = {.buffer = buffer};
        berth.in_place = is_in_place;
        seats[u].has_moved = moved > array.size / 4;
    }
    return seats;
}

LaunchPiece Routine::piecework(const Launch& launch) const {
    return {pattern_, recipe_.device, pattern_->grid.whole(), launch.kernel, launch.slots};
}

void Routine::issue(Core& core, const Launch& launch, const JobPtr& job) {
    const std::size_t device = recipe_.device;
    const std::size_t queue = choose_queue(core, launch);
    const bool is_journalled = core.transfers.journal().is_on();
    launch.label_results();
    Seats seats;
    try {
        seats = seat(core, launch, queue, job->tasks);
    } catch (const DeviceError&) {
        if (!is_journalled) throw;
        job->account = recipe_.account;
        forfeit(core, piecework(launch), deed_uses(launch, touches_), job,
                std::current_exception());
        for (const Launch::Use& use : launch.uses)
            core.transfers.fetch(*use.array, use.returned, job->tasks);
        return;
    }
    const RedoRecordPtr deed =
        is_journalled ? enter_in_journal(core, piecework(launch), deed_uses(launch, touches_), job)
                      : nullptr;
    set_arguments(launch);
    TaskPtr train;
    for (const Command& run : runs_) {
        train = board(core, launch, seats, run, queue, train, deed);
        if (job->tasks.empty() || job->tasks.back() != train) job->tasks.push_back(train);
    }
    describe(*job, launch);
    note(core, launch);

    for (std::size_t u = 0; u < touches_.size(); ++u) {
        const Launch::Use& use = launch.uses[u];
        const AccessRegions& touch = touches_[u];
        ArrayState::Berth& berth = use.array->devices[device].berth;
        if (std::exchange(berth.train, train->serial) != train->serial)
            berth.read = berth.written = {};
        berth.revision = use.array->directory.revision();
        berth.read |= touch.all();
        berth.written |= touch.written;
        core.transfers.fetch(*use.array, (touch.written & wanted_on_host(use)) | use.returned,
                             job->tasks);
        use.array->history.launched(!touch.written.empty(), seats[u].has_moved);
    }
}

Routine* find_routine(const Core& core, const Launch& launch) {
    const auto* found = launch.kernel->routines.find(launch.key);
    return found != nullptr && !(*found)->has_lapsed(core) ? found->get() : nullptr;
}

}  // namespace yoke::detail
