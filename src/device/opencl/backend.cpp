#include "device/opencl/backend.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <yoke/error.hpp>

#include "device/compiler_lifetime.hpp"
#include "support/page_buffer.hpp"

namespace yoke::detail::opencl {
namespace {

using Triple = std::array<std::size_t, 3>;

/// A box's start, as a column and a row, since drivers check that a row fits its pitch.
Triple origin_of(const Box& box) {
    return {box.begin % box.pitch, box.begin / box.pitch, 0};
}

Triple extent_of(const Box& box) {
    return {box.width, box.rows, 1};
}

cl::NDRange to_range(const Sizes& sizes, std::size_t dimensions) {
    if (dimensions == 1) return {sizes[0]};
    if (dimensions == 2) return {sizes[0], sizes[1]};
    return {sizes[0], sizes[1], sizes[2]};
}

/// What PoCL compiles a kernel anew for: the group, a zero offset, and a narrow range.
std::tuple<Sizes, bool, bool> shape_of(const Tile& tile) {
    constexpr std::uint64_t min_wide_range = 65535;
    return {tile.group, tile.offset == Sizes{}, std::ranges::max(tile.size) < min_wide_range};
}

/// If two of NVIDIA's contexts pin the same memory at once, the next transfer faults.
std::mutex& pinning_mutex() {
    static auto* const mutex = new std::mutex;
    return *mutex;
}

}  // namespace

OpenclBackend::OpenclBackend(cl::Device device, DeviceInfo info)
    : device_(std::move(device)),
      info_(std::move(info)),
      quirks_(quirks_of(device_, info_)),
      clock_(device_) {
    const auto entered = enter_driver();
    cl_int code = CL_SUCCESS;
    context_ = cl::Context(device_, nullptr, nullptr, nullptr, &code);
    check(code, "clCreateContext", info_.name);
    query_image_support(context_, device_, quirks_.driver.images);
    while (queues_.size() < max_queues) {
        queues_.emplace_back(
            context_, device_, info_.name, quirks_, clock_,
            [this](const Target& target, const Run& run) { enqueue(target, run); });
    }
    pin_queue_ = cl::CommandQueue(context_, device_, 0, &code);
    check(code, "clCreateCommandQueue", info_.name);
    if (driver().in_place_alignment != 0) find_in_place_rule();
    if (quirks_.reads_slowly_unless_pinned) attach_bounce_buffer();
}

OpenclBackend::~OpenclBackend() {
    const auto entered = enter_driver();
    queues_.clear();
    if (bounce_pin_ != BufferId::none) OpenclBackend::release(bounce_pin_);
    pin_queue_ = {};
    samplers_.clear();
    context_ = {};
}

std::unique_lock<std::recursive_mutex> OpenclBackend::enter_driver() const {
    if (quirks_.driver_lock == nullptr) return {};
    return std::unique_lock(*quirks_.driver_lock);
}

void OpenclBackend::attach_bounce_buffer() {
    bounce_memory_.emplace(BounceBuffer::size);
    try {
        bounce_pin_ = OpenclBackend::pin({bounce_memory_->data(), BounceBuffer::size});
        bounce_.attach(bounce_memory_->data());
    } catch (const DeviceError&) {
        bounce_memory_.reset();  // Downloads are slower without it, and no less right.
    }
}

/// Some drivers share memory only if its address and its size are multiples of a cache line, or of
/// a page. This takes the laxest rule that holds.
void OpenclBackend::find_in_place_rule() {
    constexpr std::size_t cache_line = 64;
    DriverTraits& driver = quirks_.driver;
    const std::size_t min_alignment = std::exchange(driver.in_place_alignment, 0);
    for (const std::size_t multiple : {std::size_t{1}, cache_line, host_alignment}) {
        const std::size_t alignment = std::max(min_alignment, multiple);
        if (!shares_memory_coherently(alignment, multiple)) continue;
        driver.in_place_alignment = alignment;
        driver.in_place_size_multiple = multiple;
        return;
    }
}

/// OpenCL lets a driver keep its own copy of a CL_MEM_USE_HOST_PTR buffer until it is mapped.
/// Working in place needs one that does not, so each side must see the other's writes unaided.
/// The address and the size are odd multiples, so that neither passes by being rounder than asked.
bool OpenclBackend::shares_memory_coherently(std::size_t alignment, std::size_t multiple) const {
    const std::size_t size = (2002 / multiple | 1) * multiple;
    const std::size_t half = size / 2;
    std::vector<unsigned char> storage(size + 3 * alignment);
    void* start = storage.data();
    std::size_t space = storage.size();
    auto* memory =
        static_cast<unsigned char*>(std::align(2 * alignment, size + alignment, start, space)) +
        alignment;

    cl_int code = CL_SUCCESS;
    const cl::Buffer buffer(context_, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size, memory, &code);
    for (unsigned char round = 1; round <= 2; ++round) {
        std::fill_n(memory, half, round);
        if (code != CL_SUCCESS ||
            pin_queue_.enqueueCopyBuffer(buffer, buffer, 0, half, half) != CL_SUCCESS ||
            pin_queue_.finish() != CL_SUCCESS ||
            !std::equal(memory, memory + half, memory + half)) {
            return false;
        }
    }
    return true;
}

cl::Buffer OpenclBackend::create_buffer(std::uint64_t bytes, void* host) const {
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (host != nullptr ? CL_MEM_USE_HOST_PTR : 0);
    cl_int code = CL_SUCCESS;
    cl::Buffer buffer(context_, flags, bytes, host, &code);
    if (code != CL_SUCCESS) check(code, fmt::format("allocating {} bytes", bytes), info_.name);
    return buffer;
}

BufferId OpenclBackend::allocate(std::uint64_t bytes) {
    const auto entered = enter_driver();
    return buffers_.add(std::make_unique<Buffer>(Buffer{create_buffer(bytes, nullptr)}));
}

BufferId OpenclBackend::allocate_image(const ImageShape& image) {
    const auto entered = enter_driver();
    cl_int code = CL_SUCCESS;
    Buffer made{{}, nullptr, make_image(context_, driver().images, image, nullptr, code), image};
    if (code != CL_SUCCESS) check(code, "allocating an " + describe(image), info_.name);
    return buffers_.add(std::make_unique<Buffer>(std::move(made)));
}

MemoryObject OpenclBackend::object(BufferId id) {
    const Buffer& own = buffers_[id];
    return own.image() != nullptr ? MemoryObject{own.image(), &own.shape}
                                  : MemoryObject{own.handle()};
}

BufferId OpenclBackend::adopt(std::span<std::byte> memory) {
    const auto entered = enter_driver();
    return buffers_.add(
        std::make_unique<Buffer>(Buffer{create_buffer(memory.size(), memory.data())}));
}

/// A mapped buffer over the memory keeps it page-locked. The map invalidates, so that the driver
/// has no reason to copy anything into memory that is in use.
BufferId OpenclBackend::pin(std::span<std::byte> memory) {
    const auto entered = enter_driver();
    const std::lock_guard lock(pinning_mutex());
    Buffer pinned{create_buffer(memory.size(), memory.data())};
    cl_int code = CL_SUCCESS;
    pinned.mapping = pin_queue_.enqueueMapBuffer(
        pinned.handle, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
        quirks_.pins_beyond_mapping ? 1 : memory.size(), nullptr, nullptr, &code);
    check(code, "pinning host memory", info_.name);
    return buffers_.add(std::make_unique<Buffer>(std::move(pinned)));
}

void OpenclBackend::release(BufferId id) noexcept {
    const auto entered = enter_driver();
    std::unique_ptr<Buffer> released = buffers_.remove(id);
    if (released->mapping != nullptr) {
        const std::lock_guard lock(pinning_mutex());
        // An unmap reads the memory, which many programs free before they release its buffer.
        if (is_writable(released->mapping))
            pin_queue_.enqueueUnmapMemObject(released->handle, released->mapping);
        pin_queue_.finish();
        released.reset();
    }
}

void OpenclBackend::enqueue(const Target& target, const Upload& upload) {
    if (const MemoryObject to = object(upload.buffer); to.image != nullptr)
        return check(enqueue_on_image(target, to, upload), "clEnqueueWriteImage", info_.name);
    const Box& box = upload.box;
    const cl::Buffer& to = buffer(upload.buffer);
    check(box.rows == 1 ? target.queue.enqueueWriteBuffer(to, CL_FALSE, box.begin, box.width,
                                                          upload.from, target.after, target.event)
                        : target.queue.enqueueWriteBufferRect(
                              to, CL_FALSE, origin_of(box), {}, extent_of(box), box.pitch, 0,
                              upload.packed ? box.width : box.pitch, 0, upload.from, target.after,
                              target.event),
          "clEnqueueWriteBuffer", info_.name);
}

void OpenclBackend::enqueue(const Target& target, const Download& download) {
    if (const MemoryObject from = object(download.buffer); from.image != nullptr)
        return check(enqueue_on_image(target, from, download), "clEnqueueReadImage", info_.name);
    const Box& box = download.box;
    const cl::Buffer& source = buffer(download.buffer);
    check(box.rows == 1 ? target.queue.enqueueReadBuffer(source, CL_FALSE, box.begin, box.width,
                                                         download.to, target.after, target.event)
                        : target.queue.enqueueReadBufferRect(
                              source, CL_FALSE, origin_of(box), {}, extent_of(box), box.pitch, 0,
                              download.packed ? box.width : box.pitch, 0, download.to, target.after,
                              target.event),
          "clEnqueueReadBuffer", info_.name);
}

void OpenclBackend::enqueue(const Target& target, const Copy& copy) {
    const MemoryObject from = object(copy.from);
    const MemoryObject to = object(copy.to);
    if (from.image != nullptr || to.image != nullptr)
        return check(enqueue_on_image(target, from, to, copy), "copying an image", info_.name);
    check(copy.rows == 1 ? target.queue.enqueueCopyBuffer(
                               buffer(copy.from), buffer(copy.to), copy.bytes.begin, copy.at,
                               copy.bytes.size(), target.after, target.event)
                         : target.queue.enqueueCopyBufferRect(
                               buffer(copy.from), buffer(copy.to), origin_of(copy.source()),
                               origin_of(copy.target()), extent_of(copy.source()), copy.from_pitch,
                               0, copy.to_pitch, 0, target.after, target.event),
          "clEnqueueCopyBuffer", info_.name);
}

void OpenclBackend::enqueue(const Target& target, const Fill& fill) {
    if (const MemoryObject to = object(fill.buffer); to.image != nullptr)
        return check(enqueue_on_image(target, to, fill), "clEnqueueFillImage", info_.name);
    // The bindings take only patterns whose size is known at compile time.
    const Events* after = target.after;
    check(clEnqueueFillBuffer(target.queue(), buffer(fill.buffer)(), fill.pattern.data(),
                              fill.pattern.size(), fill.bytes.begin, fill.bytes.size(),
                              after != nullptr ? static_cast<cl_uint>(after->size()) : 0,
                              after != nullptr ? &after->front()() : nullptr,
                              target.event != nullptr ? &(*target.event)() : nullptr),
          "clEnqueueFillBuffer", info_.name);
}

cl_int OpenclBackend::set_argument(cl::Kernel& kernel, cl_uint index,
                                   const KernelArgument& argument) {
    const auto set_memory = [&](cl_mem memory) {
        return kernel.setArg(index, sizeof(cl_mem), static_cast<const void*>(&memory));
    };
    cl_int code = CL_SUCCESS;
    if (const auto* id = std::get_if<BufferId>(&argument))
        return set_memory(*id == BufferId::none ? nullptr : object(*id).handle);
    if (const auto* on = std::get_if<ImageOnBuffer>(&argument)) {
        const std::lock_guard lock(objects_mutex_);
        Buffer& under = buffers_[on->buffer];
        cl::Memory& image = under.images_on_it[on->image];
        if (image() == nullptr)
            image = make_image(context_, driver().images, on->image, under.handle(), code);
        return code == CL_SUCCESS ? set_memory(image()) : code;
    }
    if (const auto* part = std::get_if<SubBuffer>(&argument)) {
        const std::lock_guard lock(objects_mutex_);
        Buffer& whole = buffers_[part->buffer];
        cl::Buffer& own = whole.sub_buffers[{part->bytes.begin, part->bytes.end}];
        const cl_buffer_region region{part->bytes.begin, part->bytes.size()};
        if (own() == nullptr)
            own = whole.handle.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
        return code == CL_SUCCESS ? set_memory(own()) : code;
    }
    if (const auto* bits = std::get_if<SamplerBits>(&argument)) {
        const std::lock_guard lock(objects_mutex_);
        cl::Sampler& sampler = samplers_[*bits];
        if (sampler() == nullptr)
            sampler = make_sampler(context_, sampler_of(static_cast<std::uint32_t>(*bits)), code);
        return code == CL_SUCCESS ? kernel.setArg(index, sampler) : code;
    }
    if (const auto* local = std::get_if<LocalBytes>(&argument)) {
        return kernel.setArg(index, cl::Local(local->size));
    }
    const auto& bytes = std::get<Bytes>(argument);
    return kernel.setArg(index, bytes.size(), bytes.data());
}

void OpenclBackend::enqueue(const Target& target, const Run& run) {
    Kernel& kernel = kernels_[run.kernel];
    const std::lock_guard lock(kernel.mutex);
    if (quirks_.driver.compiles_per_group_size && !kernel.shapes.contains(shape_of(run.tile))) {
        require_compiler(info_.name);
        kernel.shapes.insert(shape_of(run.tile));
    }
    if (run.arguments.empty() && kernel.parameters == 1)
        check(kernel.handle.setArg(0, cl_int{0}), "setting the filler argument", info_.name);
    kernel.arguments.resize(run.arguments.size());
    for (cl_uint i = 0; i < run.arguments.size(); ++i) {
        if (kernel.arguments[i] == run.arguments[i]) continue;
        kernel.arguments[i].reset();
        const cl_int code = set_argument(kernel.handle, i, run.arguments[i]);
        if (code != CL_SUCCESS) check(code, fmt::format("setting argument {}", i + 1), info_.name);
        kernel.arguments[i] = run.arguments[i];
    }
    check(
        target.queue.enqueueNDRangeKernel(
            kernel.handle,
            run.tile.offset == Sizes{} ? cl::NullRange : to_range(run.tile.offset, run.dimensions),
            to_range(run.tile.size, run.dimensions), to_range(run.tile.group, run.dimensions),
            target.after, target.event),
        "clEnqueueNDRangeKernel", info_.name);
}

void OpenclBackend::wait_for(Fence fence, std::size_t queue, Events& waits) {
    if (fence.queue == queue) return;
    cl::Event event = queues_[fence.queue].event_after(fence.position);
    if (event() != nullptr) waits.push_back(std::move(event));
}

Fence OpenclBackend::submit_run(std::size_t queue, const Run& run, Events& waits,
                                Tracking tracking) {
    Kernel& which = kernels_[run.kernel];
    const auto submit = [&] {
        if (tracking == Tracking::none_short && waits.empty()) {
            if (const std::uint64_t position = queues_[queue].push(run))
                return Fence{queue, position};
        }
        return Fence{queue,
                     queues_[queue].submit(waits, tracking, false,
                                           [&](const Target& target) { enqueue(target, run); })};
    };
    if (which.serialiser == nullptr) return submit();
    return which.serialiser->take(run.tile, [&](const ShapeSerialiser::Positions& earlier) {
        for (std::size_t other = 0; other < max_queues; ++other) {
            if (earlier[other] != 0) wait_for({other, earlier[other]}, queue, waits);
        }
        return submit();
    });
}

template <class Move>
Fence OpenclBackend::submit_move(std::size_t queue, const Move& move, Events& waits,
                                 Tracking tracking) {
    const auto is_image = [&](BufferId id) { return object(id).image != nullptr; };
    bool moves_image = false;
    if constexpr (std::is_same_v<Move, Copy>) {
        moves_image = is_image(move.from) || is_image(move.to);
    } else {
        moves_image = is_image(move.buffer);
    }
    return {queue, queues_[queue].submit(waits, tracking, moves_image,
                                         [&](const Target& target) { enqueue(target, move); })};
}

Fence OpenclBackend::submit(std::size_t queue, const Command& command, std::span<const Fence> after,
                            Tracking tracking) {
    const auto entered = enter_driver();
    Events waits;
    for (const Fence fence : after) wait_for(fence, queue, waits);
    return std::visit(
        [&]<class Which>(const Which& which) -> Fence {
            if constexpr (std::is_same_v<Which, Run>) {
                return submit_run(queue, which, waits, tracking);
            } else if constexpr (std::is_same_v<Which, Send> || std::is_same_v<Which, Receive>) {
                throw DeviceError(info_.name + " is on no network", CL_INVALID_OPERATION);
            } else if constexpr (std::is_same_v<Which, Download>) {
                return bounce_.submit(which, [&](const Download& download) {
                    return submit_move(queue, download, waits, tracking);
                });
            } else {
                return submit_move(queue, which, waits, tracking);
            }
        },
        command);
}

Timing OpenclBackend::collect(Fence fence) {
    try {
        const Timing timing = queues_[fence.queue].collect(fence.position);
        bounce_.deliver(fence, true);
        return timing;
    } catch (const DeviceError&) {
        bounce_.deliver(fence, false);
        throw;
    }
}

}  // namespace yoke::detail::opencl
