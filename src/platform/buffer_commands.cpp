#include <bit>
#include <span>

#include "platform/boxes.hpp"
#include "platform/entry.hpp"
#include "platform/transfers.hpp"

namespace yoke::detail::platform {
namespace {

void read_buffer(cl_command_queue queue, cl_mem handle, cl_bool is_blocking, std::size_t offset,
                 std::size_t size, void* to, cl_uint count, const cl_event* waits,
                 cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_READ_BUFFER, {count, waits, event}};
    Memory& buffer = buffer_from(handle);
    enqueue_read(order, buffer, run_in(buffer, offset, size), to, Box3::of({0, size}), is_blocking);
}

void write_buffer(cl_command_queue queue, cl_mem handle, cl_bool is_blocking, std::size_t offset,
                  std::size_t size, const void* from, cl_uint count, const cl_event* waits,
                  cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_WRITE_BUFFER, {count, waits, event}};
    Memory& buffer = buffer_from(handle);
    enqueue_write(order, buffer, run_in(buffer, offset, size), from, Box3::of({0, size}),
                  is_blocking);
}

void read_buffer_rect(cl_command_queue queue, cl_mem handle, cl_bool is_blocking,
                      const std::size_t* origin, const std::size_t* host_origin,
                      const std::size_t* region, std::size_t row_pitch, std::size_t slice_pitch,
                      std::size_t host_row_pitch, std::size_t host_slice_pitch, void* to,
                      cl_uint count, const cl_event* waits, cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_READ_BUFFER_RECT, {count, waits, event}};
    Memory& buffer = buffer_from(handle);
    enqueue_read(order, buffer,
                 rectangle_in(buffer, rectangle(origin, region, row_pitch, slice_pitch)), to,
                 rectangle(host_origin, region, host_row_pitch, host_slice_pitch), is_blocking);
}

void write_buffer_rect(cl_command_queue queue, cl_mem handle, cl_bool is_blocking,
                       const std::size_t* origin, const std::size_t* host_origin,
                       const std::size_t* region, std::size_t row_pitch, std::size_t slice_pitch,
                       std::size_t host_row_pitch, std::size_t host_slice_pitch, const void* from,
                       cl_uint count, const cl_event* waits, cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_WRITE_BUFFER_RECT, {count, waits, event}};
    Memory& buffer = buffer_from(handle);
    enqueue_write(order, buffer,
                  rectangle_in(buffer, rectangle(origin, region, row_pitch, slice_pitch)), from,
                  rectangle(host_origin, region, host_row_pitch, host_slice_pitch), is_blocking);
}

void copy_buffer(cl_command_queue queue, cl_mem source, cl_mem target, std::size_t source_offset,
                 std::size_t target_offset, std::size_t size, cl_uint count, const cl_event* waits,
                 cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_COPY_BUFFER, {count, waits, event}};
    Memory& from = buffer_from(source);
    Memory& to = buffer_from(target);
    enqueue_copy(order, from, run_in(from, source_offset, size), to,
                 run_in(to, target_offset, size));
}

void copy_buffer_rect(cl_command_queue queue, cl_mem source, cl_mem target,
                      const std::size_t* source_origin, const std::size_t* target_origin,
                      const std::size_t* region, std::size_t source_row_pitch,
                      std::size_t source_slice_pitch, std::size_t target_row_pitch,
                      std::size_t target_slice_pitch, cl_uint count, const cl_event* waits,
                      cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_COPY_BUFFER_RECT, {count, waits, event}};
    Memory& from = buffer_from(source);
    Memory& to = buffer_from(target);
    const Box3 read =
        rectangle_in(from, rectangle(source_origin, region, source_row_pitch, source_slice_pitch));
    const Box3 written =
        rectangle_in(to, rectangle(target_origin, region, target_row_pitch, target_slice_pitch));
    require(source != target || read.first.pitch == written.first.pitch ||
                read.slice_pitch == written.slice_pitch,
            CL_INVALID_VALUE,
            "within one buffer, both pitches differ between the source and the destination");
    enqueue_copy(order, from, read, to, written);
}

void fill_buffer(cl_command_queue queue, cl_mem handle, const void* pattern,
                 std::size_t pattern_size, std::size_t offset, std::size_t size, cl_uint count,
                 const cl_event* waits, cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_FILL_BUFFER, {count, waits, event}};
    Memory& buffer = buffer_from(handle);
    require(pattern != nullptr, CL_INVALID_VALUE, "the pattern is null");
    require(std::has_single_bit(pattern_size) && pattern_size <= Fill::max_pattern,
            CL_INVALID_VALUE, "the pattern has {} bytes, but must have a power of two up to 128",
            pattern_size);
    require(offset % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
            "the offset {} and the size {} must be multiples of the pattern's {} bytes", offset,
            size, pattern_size);
    const auto* const first = static_cast<const std::byte*>(pattern);
    // OpenCL lets only a fill be empty.
    const bool is_empty = size == 0 && offset <= buffer.bytes.size();
    enqueue_fill(order, buffer, is_empty ? Box3::of({}) : run_in(buffer, offset, size),
                 Bytes(first, first + pattern_size));
}

/// Data follows the kernels that use it, so there is nothing to do.
void migrate_objects(cl_command_queue queue, cl_uint object_count, const cl_mem* objects,
                     cl_mem_migration_flags flags, cl_uint count, const cl_event* waits,
                     cl_event* event) {
    Queue& own = Queue::from(queue);
    require(object_count > 0 && objects != nullptr, CL_INVALID_VALUE,
            "there are no objects to migrate");
    for (cl_mem object : std::span(objects, object_count))
        require_same_context(own, Memory::from(object));
    constexpr cl_mem_migration_flags known =
        CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    require((flags & ~known) == 0, CL_INVALID_VALUE, "{:#x} holds no flags of a migration",
            flags & ~known);
    Timeline::get().enqueue(own, {.type = CL_COMMAND_MIGRATE_MEM_OBJECTS}, {count, waits, event});
}

}  // namespace

void add_buffer_command_entries(cl_icd_dispatch& table) {
    YOKE_ENTRY(table, clEnqueueReadBuffer, read_buffer);
    YOKE_ENTRY(table, clEnqueueWriteBuffer, write_buffer);
    YOKE_ENTRY(table, clEnqueueReadBufferRect, read_buffer_rect);
    YOKE_ENTRY(table, clEnqueueWriteBufferRect, write_buffer_rect);
    YOKE_ENTRY(table, clEnqueueCopyBuffer, copy_buffer);
    YOKE_ENTRY(table, clEnqueueCopyBufferRect, copy_buffer_rect);
    YOKE_ENTRY(table, clEnqueueFillBuffer, fill_buffer);
    YOKE_ENTRY(table, clEnqueueMigrateMemObjects, migrate_objects);
}

}  // namespace yoke::detail::platform
