#include "issue/piece_issuer.hpp"

#include <yoke/error.hpp>

#include "issue/active_grid.hpp"
#include "issue/device_choice.hpp"
#include "issue/launch_cost.hpp"
#include "issue/queue_choice.hpp"
#include "prepare/image_fit.hpp"
#include "prepare/memory_fit.hpp"
#include "program/image_windows.hpp"

namespace yoke::detail {
namespace {

/// About what it costs a GPU to wait across queues.
constexpr double tiny_seconds = 25e-6;

Piece ids_of(const Tile& tile) {
    Piece ids;
    for (std::size_t d = 0; d < 3; ++d) ids[d] = {tile.offset[d], tile.offset[d] + tile.size[d]};
    return ids;
}

std::uint64_t items_in(const Piece& ids) {
    return ids[0].size() * ids[1].size() * ids[2].size();
}

/// Afterwards there is a build, or the kernel is known not to take this variant.
void build_variant(const PreparedLaunch& launch, std::size_t device, const Variant& variant,
                   const Log& log) {
    KernelState& kernel = *launch.kernel;
    try {
        const auto build = kernel.builds.build(device, variant);
        // A compiler may choose the size by the registers that the code needs.
        if (build && variant.rebased && kernel.requirements.semantics[device].sub_groups &&
            build->sub_group_size(kernel.name, launch.grid) !=
                kernel.sub_group_size(device, launch.grid)) {
            throw BuildError("rewriting it changes its sub-group size");
        }
    } catch (const BuildError& error) {
        // A slice can give way to a buffer that starts at 0, and an offset to a sub-buffer.
        const DriverTraits& driver = kernel.program.texts().backends()[device]->driver();
        if (!variant.rebased || variant.packed != 0 || variant.image_windows ||
            launch.has_unaligned_argument(driver.buffer_alignment))
            throw;
        kernel.can_rebase = false;
        log(LogLevel::warning, "kernel '{}' cannot work on slices: {}", kernel.name, error.what());
    }
}

/// The image object, and then where it lies if the kernel takes windows.
void add_image_arguments(const PreparedLaunch& launch, std::size_t parameter,
                         const BoundBuffers& bound, bool takes_windows, const ImageSupport& support,
                         std::vector<KernelArgument>& arguments) {
    const std::size_t use = launch.pointer(parameter)->use;
    const ImageShape& image = *launch.image(parameter);
    const BufferId buffer = bound.accesses[use].buffer->id();
    const PixelBox held = takes_windows ? bound.pixels_held(use) : image.all();
    if (launch.uses[use].has_image_objects()) {
        arguments.emplace_back(buffer);
    } else {
        arguments.emplace_back(ImageOnBuffer{buffer, image.cropped(held)});
    }
    if (!takes_windows) return;
    add_window_arguments(*launch.kernel->parameters[parameter].image, image, held,
                         window_sampling(launch, parameter).normalising, support, arguments);
}

KernelArgument value_argument(const PreparedLaunch& launch, std::size_t parameter) {
    if (launch.kernel->parameters[parameter].is_sampler) return launch.sampler(parameter);
    return std::get<KernelArgument>(launch.slots[parameter]);
}

}  // namespace

RunEncoder PieceIssuer::encoder_for(const PieceRequest& request, const Grid& grid) const {
    return {request.launch().kernel->builds.range_use(), table_->driver(request.device), grid,
            request.is_whole};
}

/// A rebased build serves for whole buffers too.
Wait PieceIssuer::find_build(const PieceRequest& request, const RunEncoder& encoder, bool rebased,
                             bool image_windows, Executable& found) const {
    KernelState& kernel = *request.launch().kernel;
    const std::uint64_t packed = packed_parameters(request.launch(), request.capacity());
    rebased = (rebased && kernel.builds.has_pointers()) || packed != 0;
    found.is_rebased = rebased;
    found.has_image_windows = image_windows;
    const Variant variant = encoder.variant(rebased, packed, image_windows);
    found.build = kernel.builds.find(request.device, variant);
    if (!found.build && !rebased && kernel.can_rebase) {
        found.build = kernel.builds.find(request.device, encoder.variant(true, 0, image_windows));
        found.is_rebased = true;
    }
    if (found.build) {
        found.kernel = found.build->kernel(kernel.name);
        return {};
    }
    return [job = request.job, device = request.device, variant, &failure = request.failure,
            log = log_] {
        try {
            build_variant(launch_of(*job), device, variant, *log);
        } catch (const Error&) {
            failure = std::current_exception();
        }
    };
}

Wait PieceIssuer::build_ahead(const PieceRequest& request) {
    const KernelState& kernel = *request.launch().kernel;
    const Piece all = request.launch().grid.whole();
    const bool starts_at_zero = std::ranges::equal(
        request.ids, all, [](Interval a, Interval b) { return !a.empty() && a.begin == b.begin; });
    const bool has_slices = std::ranges::any_of(request.arrays, [&](const ArrayPtr& array) {
        const auto& held = array->devices[request.device].allocations;
        return !array->image &&
               !transfers_->buffers().works_in_place(*array, request.device,
                                                     kernel.requirements.alignment) &&
               (held.empty() ? !starts_at_zero : held.front()->bytes().begin > 0);
    });
    Executable unused;
    return find_build(request, encoder_for(request, request.launch().grid),
                      (has_slices || request.is_streamed) && kernel.can_rebase,
                      request.capacity().windowed_uses != 0, unused);
}

/// Afterwards there is a wait, a failure, or buffers and a build that suit each other.
Wait PieceIssuer::bind(const PieceRequest& request, const RunEncoder& encoder, BoundBuffers& bound,
                       Executable& executable) {
    if (request.failure) return {};
    try {
        if (Wait wait = bind_buffers(*transfers_, *evictor_, request, bound)) return wait;
        Wait wait =
            find_build(request, encoder,
                       bound.needs_rebasing(request.launch(), table_->driver(request.device)),
                       bound.has_image_windows(request.launch()), executable);
        if (wait) evict_piece(*evictor_, request, bound);
        return wait;
    } catch (const Error&) {
        request.failure = std::current_exception();
        return {};
    }
}

Wait PieceIssuer::reserve(const PieceRequest& request) {
    BoundBuffers bound;
    Executable executable;
    Wait wait = bind(request, encoder_for(request, request.launch().grid), bound, executable);
    if (request.failure && !transfers_->executor().expects_redo())
        std::rethrow_exception(request.failure);
    return wait;
}

void PieceIssuer::fail(const PieceRequest& request) {
    Executor& executor = transfers_->executor();
    if (!executor.expects_redo()) std::rethrow_exception(request.failure);
    const PreparedLaunch& launch = request.launch();
    const TaskPtr task = executor.host_task({});
    task->device = request.device;
    task->kernel = launch.kernel->name;
    task->kernel_id = launch.kernel->id;
    task->hold(launch.kernel);
    task->after = request.job->after;
    executor.fail_unsubmitted(*task, request.failure);
    std::vector<ArrayAccess> accesses;
    for (std::size_t u = 0; u < request.arrays.size(); ++u) {
        auto [needed, written] = launch.regions(request.split, u, request.ids);
        accesses.push_back(
            ArrayAccess::on_host(*request.arrays[u], std::move(needed), std::move(written)));
    }
    transfers_->tracker().submit(task, accesses, request.job->tasks, {&request.job, request.ids});
}

void PieceIssuer::bring_inputs(const PieceRequest& request, const BoundBuffers& bound,
                               std::size_t queue) {
    for (const ArrayAccess& access : bound.accesses) {
        ArrayState& array = *access.array;
        array.devices[request.device].queue = queue;
        array.devices[request.device].tracking = request.tracking;
        if (access.buffer == nullptr || array.directory.is_current(access.memory, access.read))
            continue;
        if (request.is_whole) charge_for_analysis(array);
        Tasks& tasks = request.job->tasks;
        array.moved_bytes += access.memory == MemoryId::host
                                 ? transfers_->make_current_on_host(array, access.read, tasks)
                                 : transfers_->make_current_on_device(
                                       array, request.device, *access.buffer, access.read, tasks);
    }
}

/// Sets `command_`. Only an empty array is a null pointer.
void PieceIssuer::encode(const PieceRequest& request, const RunEncoder& encoder,
                         const BoundBuffers& bound, const Executable& executable,
                         const Tile& tile) {
    const PreparedLaunch& launch = request.launch();
    Run& run = std::get<Run>(command_);
    run.arguments.clear();
    InlineVector<std::int64_t, 8> first_bytes;
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        const auto* pointer = launch.pointer(i);
        if (pointer == nullptr) {
            run.arguments.push_back(value_argument(launch, i));
            continue;
        }
        if (launch.image(i) != nullptr) {
            add_image_arguments(launch, i, bound, executable.has_image_windows,
                                table_->driver(request.device).images, run.arguments);
            continue;
        }
        const Allocation* const buffer = bound.accesses[pointer->use].buffer;
        const std::optional<SubBuffer> part =
            bound.sub_buffer(launch, i, table_->driver(request.device));
        if (part) {
            run.arguments.emplace_back(*part);
        } else if (buffer != nullptr) {
            run.arguments.emplace_back(buffer->id());
        } else {
            run.arguments.emplace_back(
                launch.uses[pointer->use].size == 0
                    ? BufferId::none
                    : transfers_->buffers().memory(request.device).placeholder());
        }
        if (!executable.is_rebased) continue;
        // A packed buffer stands for the array from its first byte.
        std::int64_t ahead = 0;
        if (buffer != nullptr && !part) {
            const std::uint64_t first = buffer->packing() != nullptr ? 0 : buffer->bytes().begin;
            ahead = static_cast<std::int64_t>(first - pointer->bytes.begin);
        }
        first_bytes.push_back(ahead);
    }
    run = encoder.encode(executable.kernel->id, tile, std::move(run.arguments), first_bytes);
}

/// Submits `command_`, in the queue's batch if it can. The tiles of a piece can share a footprint,
/// so each stands for the `previous` too, which it then becomes.
void PieceIssuer::run(const PieceRequest& request, const Executable& executable,
                      ArrayAccesses accesses, const Piece& ids, std::uint64_t items,
                      std::size_t queue, TaskPtr& previous) {
    Job& job = *request.job;
    const KernelState& kernel = *request.launch().kernel;
    Executor& executor = transfers_->executor();
    // A program's global variables are on its one device alone, so no other could redo it.
    const Computation computation{kernel.features.program_state ? nullptr : &request.job, ids};
    const bool is_timed = request.tracking == Tracking::times;
    const double seconds = previous ? 0 : request.seconds;
    if (!is_timed) {
        if (!job.batched) job.batched = {.device = request.device, .seconds = seconds};
        job.batched->items += items;
        ++job.batched->pieces;
        job.batched->in_place = std::ranges::any_of(
            accesses, [](const ArrayAccess& access) { return access.memory == MemoryId::host; });
    }

    const TaskPtr& batch = executor.queues(request.device)[queue]->last;
    if (!is_timed && batch && batch->is_batch() && !batch->done() && job.after.empty() &&
        (!previous || previous == batch) &&
        transfers_->tracker().append(batch, {command_, items, seconds, request.tracking},
                                     executable.build, accesses, computation)) {
        if (!previous) job.tasks.push_back(previous = batch);
        return;
    }
    const TaskPtr task = executor.device_task(request.device, queue, command_);
    task->role = Task::Role::kernel;
    task->tracking = request.tracking;
    task->amount = items;
    task->seconds = seconds;
    task->kernel = executable.kernel->name;
    task->kernel_id = kernel.id;
    task->hold(executable.build);
    task->after = job.after;
    if (previous) task->inputs.push_back(previous);
    transfers_->tracker().submit(task, accesses, job.tasks, computation);
    previous = task;
}

/// Results that the host is sure to want start on their way while later pieces run.
void PieceIssuer::write_back(const PieceRequest& request, const BoundBuffers& bound) {
    const PreparedLaunch& launch = request.launch();
    for (std::size_t u = 0; u < bound.accesses.size(); ++u) {
        const ArrayAccess& access = bound.accesses[u];
        if (access.written.empty() || access.memory == MemoryId::host ||
            (request.sharers > 1 && request.split->uses[u].merge))
            continue;
        transfers_->make_current_on_host(*access.array,
                                         access.written & wanted_on_host(launch, u, *access.array),
                                         request.job->tasks);
    }
}

PieceIssuer::Issued PieceIssuer::issue(const PieceRequest& request) {
    const PreparedLaunch& launch = request.launch();
    const Grid grid =
        request.is_whole ? active_grid(launch, table_->driver(request.device)) : launch.grid;
    const RunEncoder encoder = encoder_for(request, grid);
    BoundBuffers bound;
    Executable executable;
    if (Wait wait = bind(request, encoder, bound, executable)) return {std::move(wait)};
    if (request.failure) return fail(request), Issued{};

    // The pieces of a divided launch take the first queue, where their times are their own. So does
    // a program with global variables, which no directory keeps in order. But a packed piece has
    // few items that each run for long, so it takes several to fill a device.
    const bool is_tiny = request.tracking != Tracking::times && request.seconds < tiny_seconds;
    const std::size_t queue =
        (request.is_whole || request.capacity().packed_uses != 0) &&
                !launch.kernel->features.program_state
            ? choose_queue(transfers_->executor(), request.device, bound.accesses, is_tiny)
            : 0;
    bring_inputs(request, bound, queue);

    // Idle items count as run.
    TaskPtr previous;
    for (const AllocationPtr& buffer : bound.transients) {
        if (buffer && buffer->packing() != nullptr && !buffer->image()) {
            previous = transfers_->upload_packing(request.device, queue, *buffer, previous,
                                                  request.job->tasks);
        }
    }
    if (encoder.is_unchanged()) {
        encode(request, encoder, bound, executable, {grid.offset, grid.size, grid.group});
        run(request, executable, bound.accesses, request.ids, launch.items(), queue, previous);
    } else {
        const Piece ids = request.is_whole ? grid.whole() : request.ids;
        const std::vector<Tile> tiles = encoder.tiles(ids);
        std::uint64_t idle = items_in(request.ids) - items_in(ids);
        auto accesses = bound.accesses;
        for (const Tile& tile : tiles) {
            for (std::size_t u = 0; u < accesses.size() && tiles.size() > 1; ++u) {
                auto [needed, written] = launch.regions(request.split, u, ids_of(tile));
                accesses[u].read = std::move(needed);
                accesses[u].written = std::move(written);
            }
            encode(request, encoder, bound, executable, tile);
            run(request, executable, accesses, ids_of(tile),
                product(tile.size) + std::exchange(idle, 0), queue, previous);
        }
    }
    write_back(request, bound);
    evict_piece(*evictor_, request, bound);
    return {{}, queue};
}

void PieceIssuer::finish(Job& job, std::span<const ArrayPtr> arrays, const SplitAnalysis* split) {
    job.after.clear();
    const PreparedLaunch& launch = launch_of(job);
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        const auto& label = launch.kernel->accesses[i].label;
        if (!label) continue;
        ArrayState& array = *arrays[launch.pointer(i)->use];
        if (array.label != label) array.label = label;
    }
    for (std::size_t u = 0; u < arrays.size(); ++u) {
        ArrayState& array = *arrays[u];
        const LaunchArguments::Use& use = launch.uses[u];
        if (!use.returned.empty()) transfers_->make_current_on_host(array, use.returned, job.tasks);
        if (split == nullptr) {
            array.spared_bytes = 0;
            array.directory.note_pass();
        }
        array.history.launched(
            split != nullptr ? !split->uses[u].footprint.writes.empty() : use.may_write,
            std::exchange(array.moved_bytes, 0) > array.size / 4);
    }
}

}  // namespace yoke::detail
