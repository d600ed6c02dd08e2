#include "runtime/arrays.hpp"

#include <cstring>

#include <fmt/core.h>

#include "issue/host_access.hpp"
#include "memory/copying.hpp"
#include "support/float_mode.hpp"
#include "support/fork.hpp"
#include "support/internals.hpp"

namespace yoke::detail {
namespace {

/// A smaller array is copied and uploaded in about the time that planning that takes.
constexpr std::uint64_t min_predicted_bytes = std::uint64_t{64} << 10;
/// An array is uploaded in so many parts while it is being copied, unless they would be smaller.
constexpr std::uint64_t upload_parts = 16;
constexpr std::uint64_t min_upload_part = std::uint64_t{2} << 20;

void require_no_views(const ArrayState& array, std::string_view what) {
    if (array.views.empty()) return;
    throw ArgumentError(fmt::format("an array cannot be {} while a view of it is live", what));
}

/// Waits for every task on a wrap's memory, and ends all that devices have made of it.
void detach_memory(Core& core, const ArrayPtr& array) {
    std::vector<PinPtr> pins;
    when_unused_on_host(core.scheduler, core.executor, array, array->all(), [&] {
        core.tracker.open_to_caller(*array);
        array->drop_buffers();  // So that no eviction writes to the memory.
        pins = array->host->detach();
    });
    for (const PinPtr& pin : pins) pin->end();
}

/// Ends a wrap, once its memory is current. Gives what went wrong with its contents, if anything
/// did.
std::shared_ptr<Failure> write_back(Core& core, const ArrayPtr& array) {
    const DefaultFloatMode floats;
    const JobPtr job = [&] {
        const auto guard = core.scheduler.lock();
        return fetch_for_host(core.scheduler, core.transfers, array, array->all());
    }();
    core.scheduler.await_issue(*job);
    detach_memory(core, array);
    const auto guard = core.scheduler.lock();
    core.wraps.remove(*array);
    const auto failure = job->first_failure();
    return failure ? as_loss_of(*array, *failure) : nullptr;
}

class HandleInRuntime final : public ArrayHandle {
public:
    HandleInRuntime(std::shared_ptr<Core> owner, ArrayPtr array)
        : ArrayHandle(std::move(array)), core(std::move(owner)) {}
    HandleInRuntime(const std::shared_ptr<ArrayHandle>& of, ElementType type, Interval bytes)
        : ArrayHandle(of->whole() ? of->whole() : of, type, bytes), core(core_of(*of)) {}
    HandleInRuntime(const HandleInRuntime&) = delete;
    HandleInRuntime& operator=(const HandleInRuntime&) = delete;

    // NOLINTNEXTLINE(bugprone-exception-escape): it sees a bad_weak_ptr that cannot be.
    ~HandleInRuntime() {
        if (whole()) return;
        const ArrayPtr array = replace_state(nullptr);
        if (!array) return;
        if (array->kind != ArrayState::Kind::wrapped) {
            const auto guard = core->scheduler.lock();
            core->scheduler.abandon_array(array->size);
        } else if (const auto failure = write_back(*core, array)) {
            core->executor.note(failure);
        }
    }

    const std::shared_ptr<Core> core;
};

/// Rounds a count of an image's bytes down to whole rows or slices.
std::uint64_t whole_rows(const ArrayShape& array, std::uint64_t bytes) {
    return array.has_image_objects() ? bytes - bytes % array.granule() : bytes;
}

/// Other positions and types would have to be pixels of the same objects.
void require_parts(const ArrayHandle& handle) {
    if (!handle.state()->has_image_objects()) return;
    throw ArgumentError("an image has no parts and no other types; copy its pixels to an array");
}

/// If that fails, the launch that needs the bytes will try again, and tell.
void upload_ahead(Core& core, const ArrayPtr& array, std::size_t device, Interval bytes) {
    const auto guard = core.scheduler.lock();
    core.scheduler.submit({{array}}, [&core, &state = *array, device, bytes](Job& job) {
        const std::array<BufferRequest, 1> whole{{{&state, state.all(), state.all()}}};
        if (!core.buffers.has_room(device, whole)) return;
        try {
            Allocation& buffer = core.buffers.reserve(device, whole, job.tasks);
            core.transfers.make_current_on_device(state, device, buffer, bytes, job.tasks);
        } catch (const DeviceError&) {
            return;
        }
    });
}

}  // namespace

AnyArray handle_to(const std::shared_ptr<Core>& core, ArrayPtr state) {
    return Internals::array(make_fork_safe<HandleInRuntime>(core, std::move(state)));
}

const std::shared_ptr<Core>& core_of(const ArrayHandle& handle) {
    return static_cast<const HandleInRuntime&>(handle).core;
}

ArrayPtr make_array(const Core& core, ElementType type, std::uint64_t count) {
    return std::make_shared<ArrayState>(type, array_bytes(type, count), core.host_pool);
}

ArrayPtr make_wrap(Core& core, ElementType type, const HostMemory& memory,
                   const std::optional<ImageShape>& image) {
    const std::span bytes(static_cast<std::byte*>(memory.data), memory.count * memory.type.size);
    auto array = std::make_shared<ArrayState>(type, bytes, ArrayState::Kind::wrapped,
                                              memory.read_only, core.host_pool);
    array->image = image;
    const auto guard = core.scheduler.lock();
    if (core.wraps.overlapping(bytes)) {
        throw ArgumentError(
            "this memory overlaps memory that is already wrapped; use that array, or release it "
            "first");
    }
    core.wraps.add(array);
    return array;
}

std::optional<std::size_t> predict_device(Core& core, ArrayState& array) {
    array.awaits_first_device = true;
    const std::optional<std::size_t> device = core.predictor.guess();
    if (!device || !core.table.shares.empty() || !core.table.driver(*device).wants_pinning ||
        core.health.is_retired(*device))
        return std::nullopt;
    // A guess must not crowd out what is known to be needed.
    const DeviceMemory& memory = core.buffers.memory(*device);
    return 2 * array.size + memory.capacity() / 2 <= memory.room() ? device : std::nullopt;
}

void initialise(Core& core, const ArrayPtr& array, std::span<const std::byte> values) {
    if (values.empty()) return;
    std::optional<std::size_t> device;
    if (values.size() >= min_predicted_bytes) {
        const auto guard = core.scheduler.lock();
        device = predict_device(core, *array);
    }
    // Zeros stay a fill, which a device makes far sooner than it could be sent them.
    std::uint64_t zeros = device ? core.copier.leading_zeros(values) : 0;
    if (zeros == values.size()) return;
    zeros = zeros < min_upload_part ? 0 : whole_rows(*array, zeros);

    // No other thread knows the array before its first upload.
    array->directory.claim(MemoryId::host, Interval{zeros, values.size()});
    std::byte* const data = array->host_data();
    if (!device) return core.copier.copy(data, values);
    const std::uint64_t part = std::max(min_upload_part, values.size() / upload_parts);
    std::uint64_t uploaded = zeros;
    core.copier.copy(data + zeros, values.subspan(zeros), [&](std::uint64_t copied) {
        const std::uint64_t ready = whole_rows(*array, zeros + copied);
        if (ready - uploaded < part) return;
        upload_ahead(core, array, *device, {uploaded, ready});
        uploaded = ready;
    });
    if (uploaded < values.size()) upload_ahead(core, array, *device, {uploaded, values.size()});
}

Interval bytes_of_elements(const ArrayHandle& handle, std::uint64_t first, std::uint64_t count) {
    const Interval all = handle.bytes();
    const std::uint64_t each = handle.type().size;
    const std::uint64_t size = all.size() / each;
    if (first <= size && count == to_end) count = size - first;
    if (first > size || count > size - first) {
        throw ArgumentError(fmt::format("{}elements from index {} do not fit an array of {}",
                                        count == to_end ? "" : fmt::format("{} ", count), first,
                                        size));
    }
    return {all.begin + first * each, all.begin + (first + count) * each};
}

AnyArray part_of(const std::shared_ptr<ArrayHandle>& handle, std::uint64_t first,
                 std::uint64_t count) {
    const auto guard = core_of(*handle)->scheduler.lock();
    require_parts(*handle);
    const Interval bytes = bytes_of_elements(*handle, first, count);
    return Internals::array(make_fork_safe<HandleInRuntime>(handle, handle->type(), bytes));
}

AnyArray as_type(const std::shared_ptr<ArrayHandle>& handle, ElementType type,
                 std::size_t alignment) {
    (void)array_bytes(type, 1);
    const auto guard = core_of(*handle)->scheduler.lock();
    require_parts(*handle);
    const Interval bytes = handle->bytes();
    const auto refuse = [&](std::string_view why) {
        throw ArgumentError(fmt::format("an array of {} {} cannot be taken as {}: {}",
                                        handle->count(), handle->type().name(), type.name(), why));
    };
    if (bytes.size() % type.size != 0)
        refuse(fmt::format("its {} bytes are not a multiple of {}", bytes.size(), type.size));
    if (bytes.begin % type.size != 0) {
        refuse(fmt::format("it starts at byte {} of the whole array, which is not a multiple of {}",
                           bytes.begin, type.size));
    }
    ArrayState& array = *handle->state();
    if (array.kind == ArrayState::Kind::wrapped && !bytes.empty() &&
        Wraps::addresses(array).begin % alignment != 0)
        refuse(fmt::format("the memory that it wraps is not aligned to {} bytes", alignment));
    return Internals::array(make_fork_safe<HandleInRuntime>(handle, type, bytes));
}

void resize(ArrayHandle& handle, std::uint64_t count) {
    if (handle.whole()) {
        throw ArgumentError(
            "an array from part() or as() cannot be resized; resize the one that it came from");
    }
    Core& core = *core_of(handle);
    ArrayPtr old;  // It may end here, without the lock.
    const auto guard = core.scheduler.lock();
    old = handle.state();
    if (old->image) throw ArgumentError("an image cannot be resized; make another");
    if (old->kind != ArrayState::Kind::owned) {
        throw ArgumentError(
            "a wrapped array cannot be resized; release it, resize the memory, and wrap it again");
    }
    require_no_views(*old, "resized");
    const std::uint64_t size = array_bytes(old->type, count);
    if (size == old->size) return;

    const ArrayPtr resized = old->make_alike(size);
    // A host that has no room must say so while the old elements are still there.
    (void)resized->host_data();
    const Interval kept = old->all().overlap(resized->all());
    core.scheduler.submit({{old}, {resized, kept}},
                          [&transfers = core.transfers, old, resized, kept](Job& job) {
                              copy(transfers, *old, kept, *resized, 0, job.tasks);
                          });
    old->ended = true;
    handle.replace_state(resized);
}

void release(ArrayHandle& handle) {
    Core& core = *core_of(handle);
    ArrayPtr array;
    {
        const auto guard = core.scheduler.lock();
        if (handle.is_released()) return;
        if (!handle.has_all_bytes()) {
            throw ArgumentError(
                "a part cannot be released alone; release the whole array, or let every handle "
                "end");
        }
        require_no_views(*handle.state(), "released");
        array = handle.replace_state(nullptr);
        array->ended = true;
        // Whoever asks for this wants the memory for something else.
        array->host->is_reusable = false;
        for (const ArrayState::OnDevice& device : array->devices) {
            for (const AllocationPtr& buffer : device.allocations) buffer->is_reusable = false;
        }
        if (array->kind != ArrayState::Kind::wrapped)
            return core.scheduler.abandon_array(array->size);
    }
    if (const auto failure = write_back(core, array)) failure->raise();
}

void discard(ArrayHandle& handle) {
    Core& core = *core_of(handle);
    const ArrayPtr array = [&] {
        const auto guard = core.scheduler.lock();
        return handle.replace_state(nullptr);
    }();
    detach_memory(core, array);
}

}  // namespace yoke::detail
