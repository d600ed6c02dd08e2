#include "platform/boxes.hpp"
#include "platform/entry.hpp"
#include "platform/process.hpp"
#include "platform/transfers.hpp"
#include "support/page_buffer.hpp"

namespace yoke::detail::platform {
namespace {

ViewMode mode_of(const Memory& memory, cl_map_flags flags) {
    constexpr cl_map_flags read_write = CL_MAP_READ | CL_MAP_WRITE;
    require((flags & ~read_write) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE,
            "{:#x} are no flags of a map", flags);
    memory.require_host_access((flags & CL_MAP_READ) != 0, (flags & ~CL_MAP_READ) != 0);
    if (flags == CL_MAP_WRITE_INVALIDATE_REGION) return ViewMode::overwrite;
    return flags == CL_MAP_READ ? ViewMode::read : ViewMode::write;
}

/// Whether the client is given the array's own memory. An object on memory that
/// could not be wrapped is copied there instead, unless that is read-only and so cannot differ.
bool maps_in_place(const Memory& memory) {
    return memory.host_pointer == nullptr || memory.state->kind == ArrayState::Kind::wrapped;
}

/// What the boxes on the host are counted from.
std::byte* map_base(const Memory& memory) {
    if (!maps_in_place(memory)) return memory.host_pointer;
    try {
        return host_address(*Process::get().core, *memory.state);
    } catch (const Error& error) {
        throw ApiError(CL_MAP_FAILURE, error.what());
    }
}

void* enqueue_map(const Order& order, Memory& memory, const Box3& box, const Box3& host,
                  cl_map_flags flags, cl_bool is_blocking) {
    QueuedCommand command{.type = order.type};
    memory.add_to(command, order.queue);
    const ViewMode mode = mode_of(memory, flags);
    std::byte* const base = map_base(memory);
    const auto in_place = maps_in_place(memory)
                              ? std::make_shared<HostMap>(memory.state, box.region(), mode)
                              : nullptr;
    command.host = {{addresses_of(base, host), HostAccess::Kind::write, memory.state.get()}};
    if (in_place) {
        command.enter = [in_place](Jobs dependencies) {
            return HostMap::begin(*Process::get().core, in_place, std::move(dependencies));
        };
    } else if (is_writable(base)) {
        command.enter = [array = memory.state, box, base, host](Jobs dependencies) {
            return read_box(*Process::get().core, array, box, base, host, std::move(dependencies));
        };
    }
    Timeline::get().enqueue(order.queue, std::move(command), order.events,
                            is_blocking != CL_FALSE ? Blocking::until_ended : Blocking::no);
    memory.add_map(base + host.first.begin, {in_place, box, host, mode != ViewMode::read});
    return base + host.first.begin;
}

void* map_buffer(cl_command_queue queue, cl_mem handle, cl_bool is_blocking, cl_map_flags flags,
                 std::size_t offset, std::size_t size, cl_uint count, const cl_event* waits,
                 cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_MAP_BUFFER, {count, waits, event}};
    Memory& buffer = buffer_from(handle);
    const Box3 box = run_in(buffer, offset, size);
    return enqueue_map(order, buffer, box, box, flags, is_blocking);
}

void* map_image(cl_command_queue queue, cl_mem handle, cl_bool is_blocking, cl_map_flags flags,
                const std::size_t* origin, const std::size_t* region, std::size_t* row_pitch,
                std::size_t* slice_pitch, cl_uint count, const cl_event* waits, cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_MAP_IMAGE, {count, waits, event}};
    Memory& image = image_from(handle);
    const auto& [shape, layout, stand_in] = *image.pixels;
    const Box3 box = pixels_in(image, origin, region);
    require(row_pitch != nullptr && (slice_pitch != nullptr || image.pixels->slice_pitch() == 0),
            CL_INVALID_VALUE, "there is no room for a pitch");
    *row_pitch = layout.first.pitch;
    if (slice_pitch != nullptr) *slice_pitch = image.pixels->slice_pitch();
    return enqueue_map(order, image, box,
                       maps_in_place(image) ? box : pixels_in(shape, layout, origin, region), flags,
                       is_blocking);
}

void unmap(cl_command_queue queue, cl_mem handle, void* address, cl_uint count,
           const cl_event* waits, cl_event* event) {
    Queue& own = Queue::from(queue);
    Memory& memory = Memory::from(handle);
    QueuedCommand command{.type = CL_COMMAND_UNMAP_MEM_OBJECT};
    memory.add_to(command, own);
    const Memory::Map map = memory.take_map(address);
    std::byte* const base = static_cast<std::byte*>(address) - map.host.first.begin;
    // Afterwards the memory may change, so all that uses it must come first.
    command.host = {{addresses_of(base, map.host), HostAccess::Kind::write, memory.state.get()}};
    if (map.in_place || map.writes) {
        command.enter = [map, array = memory.state, base](Jobs dependencies) {
            Core& core = *Process::get().core;
            return map.in_place
                       ? HostMap::end(core, map.in_place, std::move(dependencies))
                       : write_box(core, array, map.box, base, map.host, std::move(dependencies));
        };
    }
    try {
        Timeline::get().enqueue(own, std::move(command), {count, waits, event});
    } catch (const ApiError&) {
        memory.add_map(address, map);
        throw;
    }
}

}  // namespace

void add_map_entries(cl_icd_dispatch& table) {
    YOKE_ENTRY(table, clEnqueueMapBuffer, map_buffer);
    YOKE_ENTRY(table, clEnqueueMapImage, map_image);
    YOKE_ENTRY(table, clEnqueueUnmapMemObject, unmap);
}

}  // namespace yoke::detail::platform
