#include <yoke/array.hpp>

#include <algorithm>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "memory/copying.hpp"
#include "memory/filling.hpp"
#include "runtime/api_scope.hpp"
#include "runtime/array_handle.hpp"
#include "support/internals.hpp"

namespace yoke {
namespace detail {
namespace {

ArrayHandle& checked(const std::shared_ptr<ArrayHandle>& handle) {
    if (!handle) throw ArgumentError("this Array is a handle to nothing; Runtime makes arrays");
    return *handle;
}

/// An array with its runtime's mutex held.
struct Locked {
    enum Purpose : std::uint8_t { to_look, to_queue };

    explicit Locked(const std::shared_ptr<ArrayHandle>& handle, Purpose purpose = to_look)
        : core(checked(handle).core()), lock(core->mutex) {
        if (purpose == to_queue) core->admit(lock);
        array = handle->state();
    }

    [[nodiscard]] Event event(std::shared_ptr<Job> job) const {
        return Internals::event(core, std::move(job));
    }

    ApiScope scope;
    const std::shared_ptr<Core>& core;
    Lock lock;
    ArrayPtr array;
};

Interval bytes_of(const ArrayState& array, std::uint64_t first, std::uint64_t count) {
    const std::uint64_t size = array.size / array.type.size;
    if (first <= size && count == to_end) count = size - first;
    if (first > size || count > size - first) {
        throw ArgumentError(fmt::format("{}elements from index {} do not fit an array of {}",
                                        count == to_end ? "" : fmt::format("{} ", count), first,
                                        size));
    }
    return {first * array.type.size, (first + count) * array.type.size};
}

void require_writable(const ArrayState& array) {
    if (array.read_only) throw ArgumentError("the array wraps const memory, so it is read-only");
}

void require_free(const ArrayState& array, Interval read, Interval written, std::string_view what) {
    if (!conflicts_with_view(array, read, written)) return;
    throw ArgumentError(
        fmt::format("{} conflicts with a live view of the array; let the view end first", what));
}

/// Keeps work that would conflict with a view away for as long as it lives.
class ViewHold {
public:
    /// The mutex must be held, but not when this ends.
    ViewHold(std::shared_ptr<ArrayHandle> handle, ArrayState::LiveView view)
        : handle_(std::move(handle)),
          array_(handle_->state()),
          entry_(array_->views.insert(array_->views.end(), view)) {}
    ViewHold(const ViewHold&) = delete;
    ViewHold& operator=(const ViewHold&) = delete;
    ~ViewHold() {
        if (is_forked_child()) return;
        const Lock lock(handle_->core()->mutex);
        array_->views.erase(entry_);
    }

private:
    std::shared_ptr<ArrayHandle> handle_;
    ArrayPtr array_;
    std::list<ArrayState::LiveView>::iterator entry_;
};

/// Blocks until the bytes are valid on the host, or throws why they are not.
void bring_to_host(Locked& held, Interval bytes) {
    ArrayState& array = *held.array;
    Directory& directory = array.directory;
    directory.tidy();
    const auto await = [&](const Job& job) {
        {
            const Unlocked unlocked(held.lock);
            held.core->await(job);
        }
        if (const auto failure = job.first_failure()) as_loss_of(array, *failure)->raise();
    };
    if (!array.deferred.empty() || !directory.current(MemoryId::host, bytes).contains(bytes))
        return await(*fetch_for_host(*held.core, held.array, bytes));
    // They are there, or on their way, so there is nothing to schedule.
    array.history.host_read(bytes);
    const Job arrival{.tasks = directory.writers(MemoryId::host, bytes), .issued = true};
    if (!arrival.tasks.empty()) await(arrival);
}

/// Waits for all that uses the bytes on the host, then makes the host's the only copy.
void claim(Locked& held, Interval bytes) {
    await_host_users(*held.core, held.array, bytes, held.lock);
    ArrayState& array = *held.array;
    held.core->transfers.journal().note_claim(array, bytes);
    array.directory.claim(MemoryId::host, bytes);
    array.filled -= bytes;
    if (bytes.size() > array.size / 4) array.history.host_wrote();
}

}  // namespace

void throw_bad_index(std::size_t index, std::size_t size) {
    throw ArgumentError(fmt::format("index {} is past the end of a view of {}", index, size));
}

}  // namespace detail

using namespace detail;

std::size_t AnyArray::size() const {
    const Locked held(handle_);
    return held.array->size / held.array->type.size;
}

ElementType AnyArray::element_type() const {
    return checked(handle_).type();
}

Mapping AnyArray::map(ViewMode mode, Count first, Count count) const {
    Mapping mapping;  // Its hold must end after the lock.
    Locked held(handle_);
    const Interval bytes = bytes_of(*held.array, first, count);
    const bool writes = mode != ViewMode::read;
    if (writes) require_writable(*held.array);
    if (bytes.empty()) return mapping;
    if (std::ranges::any_of(held.array->views, &ArrayState::LiveView::is_loan))
        throw ArgumentError("the array is lent to OpenCL code; let the loan end first");

    mapping.data = held.array->host->data() + bytes.begin;
    mapping.bytes = bytes.size();
    mapping.hold = std::make_shared<ViewHold>(handle_, ArrayState::LiveView{bytes, writes});
    if (mode != ViewMode::overwrite) bring_to_host(held, bytes);
    if (writes) claim(held, bytes);
    return mapping;
}

Event AnyArray::fill_with(const void* element, Count first, Count count) const {
    const Locked held(handle_, Locked::to_queue);
    const Interval bytes = bytes_of(*held.array, first, count);
    require_writable(*held.array);
    require_free(*held.array, {}, bytes, "a fill");
    const auto* start = static_cast<const std::byte*>(element);
    return held.event(held.core->submit(
        {{held.array, bytes}},
        [&transfers = held.core->transfers, array = held.array, bytes,
         value = std::vector(start, start + held.array->type.size)](Tasks& tasks) {
            detail::fill(transfers, *array, bytes, value, tasks);
        }));
}

Event AnyArray::copy_from(const AnyArray& source) const {
    if (source.size() != size()) {
        throw ArgumentError(fmt::format(
            "an array of {} cannot be copied to one of {}; give the positions and the count",
            source.size(), size()));
    }
    return copy_from(source, 0, 0, to_end);
}

Event AnyArray::copy_from(const AnyArray& source, Count source_first, Count first,
                          Count count) const {
    const Locked held(handle_, Locked::to_queue);
    if (checked(source.handle_).core() != held.core) {
        throw ArgumentError("the arrays of a copy belong to different runtimes");
    }
    const ArrayPtr from = source.handle_->state();
    const ArrayPtr& to = held.array;
    if (from->type != to->type) {
        throw ArgumentError(fmt::format("an array of {} cannot be copied to an array of {}",
                                        from->type.name(), to->type.name()));
    }
    const Interval read = bytes_of(*from, source_first, count);
    const Interval written = bytes_of(*to, first, read.size() / from->type.size);
    if (from == to && read.overlaps(written)) {
        throw ArgumentError("the two ranges of a copy within one array overlap");
    }
    require_writable(*to);
    require_free(*from, read, {}, "a copy");
    require_free(*to, {}, written, "a copy");
    return held.event(held.core->submit(
        {{from}, {to, written}},
        [&transfers = held.core->transfers, from, to, read, written](Tasks& tasks) {
            detail::copy(transfers, *from, read, *to, written.begin, tasks);
        }));
}

Event AnyArray::prefetch(Count first, Count count) const {
    const Locked held(handle_, Locked::to_queue);
    return held.event(fetch_for_host(*held.core, held.array, bytes_of(*held.array, first, count)));
}

Event AnyArray::prefetch(const Device& device, Count first, Count count) const {
    const Locked held(handle_, Locked::to_queue);
    Core& core = *held.core;
    const auto found = std::ranges::find(core.devices, device);
    if (found == core.devices.end()) {
        throw ArgumentError(
            fmt::format("{} is not a device of the array's runtime", device.name()));
    }
    const auto index = static_cast<std::size_t>(found - core.devices.begin());
    const Interval bytes = bytes_of(*held.array, first, count);
    require_free(*held.array, bytes, {}, "a prefetch");
    if (bytes.empty() || core.works_in_place(*held.array, index, 1)) {
        return held.event(fetch_for_host(core, held.array, bytes));
    }
    const std::uint64_t size = held.array->on_granule(bytes).size();
    const std::uint64_t most = std::min(core.transfers.memory(index).capacity(),
                                        core.backends[index]->info().max_allocation);
    if (size > most) {
        throw ArgumentError(
            fmt::format("a prefetch of {} bytes does not fit {}, which may hold {} in one buffer",
                        size, device.name(), most));
    }
    const auto job = std::make_shared<Job>();
    const auto issue = [&core, job, array = held.array, index, bytes](Lock* lock) {
        // If failed work is in the way, whatever needs the bytes will fetch them.
        return core.evictor.move_in(*array, index, bytes, job->tasks, lock).has_value();
    };
    core.scheduler.submit({{{held.array}}, issue}, job);
    return held.event(job);
}

void AnyArray::resize(Count count) const {
    const ApiScope scope;
    checked(handle_).resize(count);
}

void AnyArray::set_zero_copy(bool enabled) const {
    Locked(handle_).array->zero_copy = enabled;
}

void AnyArray::release() const {
    const ApiScope scope;
    checked(handle_).release();
}

}  // namespace yoke
