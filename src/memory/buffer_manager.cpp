#include "memory/buffer_manager.hpp"

#include <algorithm>

#include "memory/staging.hpp"

namespace yoke::detail {
namespace {

/// Each staging ring may take this part of a device's capacity.
constexpr std::uint64_t ring_divisor = 16;
/// Lasting buffers that are larger than they need be may waste this part of it between them.
constexpr std::uint64_t excess_divisor = 256;

/// A new buffer takes the place of those that it overlaps.
Interval grown_bytes(std::size_t device, const BufferRequest& request) {
    const Interval asked = request.array->on_granule(request.room);
    Interval grown = asked;
    for (const AllocationPtr& old : request.array->devices[device].allocations) {
        if (old->bytes().overlaps(asked)) grown = grown.hull(old->bytes());
    }
    return grown;
}

std::uint64_t new_bytes(std::size_t device, const BufferRequest& request) {
    if (request.packing) return request.packing->size();
    const bool is_met = request.array->buffer_with(device, request.bytes) != nullptr;
    return is_met ? 0 : grown_bytes(device, request).size();
}

}  // namespace

BufferManager::BufferManager(const std::vector<std::shared_ptr<Backend>>& backends,
                             Executor& executor, AccessTracker& tracker, const Options& options,
                             const Log& log)
    : zero_copy_(options.zero_copy.value_or(true)),
      executor_(&executor),
      tracker_(&tracker),
      log_(&log) {
    for (const auto& backend : backends) {
        // The driver, and perhaps a display, need some.
        const std::uint64_t all = backend->info().global_memory;
        const std::uint64_t capacity = std::min(all, options.memory_limit.value_or(all - all / 8));
        const std::uint64_t ring =
            backend->driver().wants_pinning ? StagingRing::size_within(capacity / ring_divisor) : 0;
        const std::uint64_t pins =
            options.pin_limit.value_or(std::min(capacity, host_memory_size()) / 4);
        devices_.push_back({backend, &backend->driver(),
                            std::make_shared<DeviceMemory>(backend, capacity - 2 * ring, pins),
                            ring});
    }
}

std::uint64_t BufferManager::growth(std::size_t device, const BufferRequest& request) const {
    const std::optional<ImageShape> image = new_image(device, request);
    return image ? devices_[device].driver->images.memory_for(*image) : new_bytes(device, request);
}

std::optional<ImageShape> BufferManager::new_image(std::size_t device,
                                                   const BufferRequest& request) {
    if (!request.array->has_image_objects() || new_bytes(device, request) == 0) return std::nullopt;
    const ImageShape& image = *request.array->image;
    return image.cropped(request.packing ? request.packing->box()
                                         : image.box_around(grown_bytes(device, request)));
}

bool BufferManager::has_room(std::size_t device, std::span<const BufferRequest> requests) const {
    std::uint64_t total = 0;
    for (const BufferRequest& request : requests) {
        const std::uint64_t size = growth(device, request);
        if (size > backend(device)->info().max_allocation) return false;
        const std::optional<ImageShape> image = new_image(device, request);
        if (image && !devices_[device].driver->images.can_make(*image)) return false;
        total += size;
    }
    return total == 0 || total <= memory(device).room();
}

/// By how much the first request's buffer may be too large.
std::uint64_t BufferManager::slack_for(std::size_t device,
                                       std::span<const BufferRequest> requests) const {
    const BufferRequest::Fit fit = requests.front().fit;
    if (fit == BufferRequest::Fit::exact) return 0;
    const DeviceMemory& own = memory(device);
    std::uint64_t slack = own.room();
    for (const BufferRequest& each : requests) slack -= std::min(slack, growth(device, each));
    if (fit == BufferRequest::Fit::transient) return slack;
    const std::uint64_t allowed = own.capacity() / excess_divisor;
    return std::min(slack, allowed - std::min(allowed, own.excess()));
}

void BufferManager::carry_over(ArrayState& array, std::size_t device, const AllocationPtr& old,
                               Allocation& grown, Tasks& tasks) {
    const Region held = array.directory.current(memory_of(device), old->bytes());
    const Interval kept = held.hull();
    if (kept.empty()) return;
    const std::uint64_t from = kept.begin - old->bytes().begin;
    const TaskPtr task = executor_->device_task(
        device, array.devices[device].queue,
        Copy{old->id(), {from, from + kept.size()}, grown.id(), kept.begin - grown.bytes().begin});
    task->hold(old);
    tracker_->submit(
        task, std::array{ArrayAccess{&array, memory_of(device), &grown, held, kept, true}}, tasks);
}

Allocation& BufferManager::reserve(std::size_t device, std::span<const BufferRequest> requests,
                                   Tasks& tasks) {
    const BufferRequest& request = requests.front();
    ArrayState& array = *request.array;
    if (Allocation* const held = array.buffer_with(device, request.bytes)) {
        note_use(*held);
        return *held;
    }
    const Interval room = grown_bytes(device, request);
    const AllocationPtr grown = memory(device).allocate(
        room, slack_for(device, requests), request.packing, new_image(device, request));
    grown->is_reusable = array.host->is_reusable;  // The array may have been released by now.
    note_use(*grown);
    list(device, {array.shared_from_this(), grown});
    (*log_)(LogLevel::debug, "allocated bytes [{}, {}) of an array of {} on {}", room.begin,
            room.end, array.size, backend(device)->info().name);

    for (const AllocationPtr& old : std::vector(array.devices[device].allocations)) {
        if (!old->bytes().overlaps(room)) continue;
        carry_over(array, device, old, *grown, tasks);
        array.drop_buffer(device, *old);
    }
    array.devices[device].allocations.push_back(grown);
    return *grown;
}

void BufferManager::list(std::size_t device, const Resident& resident) {
    std::vector<Entry>& heap = devices_[device].by_age;
    if (heap.size() == heap.capacity()) {
        std::erase_if(heap, [](const Entry& entry) { return entry.buffer.expired(); });
        std::ranges::make_heap(heap, std::greater(), &Entry::last_use);
        heap.reserve(2 * heap.size());
    }
    heap.push_back({resident.buffer->last_use, resident.array, resident.buffer});
    std::ranges::push_heap(heap, std::greater(), &Entry::last_use);
}

BufferManager::Resident BufferManager::take_oldest(std::size_t device) {
    for (std::vector<Entry>& heap = devices_[device].by_age; !heap.empty();) {
        std::ranges::pop_heap(heap, std::greater(), &Entry::last_use);
        Resident resident{heap.back().array.lock(), heap.back().buffer.lock()};
        const std::uint64_t listed_use = heap.back().last_use;
        heap.pop_back();
        if (!resident.array || !resident.buffer ||
            resident.array->buffer_with(device, resident.buffer->bytes()) != resident.buffer.get())
            continue;
        if (resident.buffer->last_use == listed_use) return resident;
        list(device, resident);
    }
    return {};
}

}  // namespace yoke::detail
