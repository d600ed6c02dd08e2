#include "platform/boxes.hpp"
#include "platform/entry.hpp"
#include "platform/pixel.hpp"
#include "platform/transfers.hpp"

namespace yoke::detail::platform {
namespace {

void read_image(cl_command_queue queue, cl_mem handle, cl_bool is_blocking,
                const std::size_t* origin, const std::size_t* region, std::size_t row_pitch,
                std::size_t slice_pitch, void* to, cl_uint count, const cl_event* waits,
                cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_READ_IMAGE, {count, waits, event}};
    Memory& image = image_from(handle);
    const Box3 box = pixels_in(image, origin, region);
    enqueue_read(
        order, image, box, to,
        pixels_on_host(image.pixels->shape.kind, box, row_pitch, slice_pitch, CL_INVALID_VALUE),
        is_blocking);
}

void write_image(cl_command_queue queue, cl_mem handle, cl_bool is_blocking,
                 const std::size_t* origin, const std::size_t* region, std::size_t row_pitch,
                 std::size_t slice_pitch, const void* from, cl_uint count, const cl_event* waits,
                 cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_WRITE_IMAGE, {count, waits, event}};
    Memory& image = image_from(handle);
    const Box3 box = pixels_in(image, origin, region);
    enqueue_write(
        order, image, box, from,
        pixels_on_host(image.pixels->shape.kind, box, row_pitch, slice_pitch, CL_INVALID_VALUE),
        is_blocking);
}

void copy_image(cl_command_queue queue, cl_mem source, cl_mem target,
                const std::size_t* source_origin, const std::size_t* target_origin,
                const std::size_t* region, cl_uint count, const cl_event* waits, cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_COPY_IMAGE, {count, waits, event}};
    Memory& from = image_from(source);
    Memory& to = image_from(target);
    require(from.pixels->shape.format == to.pixels->shape.format, CL_IMAGE_FORMAT_MISMATCH,
            "the formats are {} and {}", from.pixels->shape.format.name(),
            to.pixels->shape.format.name());
    enqueue_copy(order, from, pixels_in(from, source_origin, region), to,
                 pixels_in(to, target_origin, region));
}

void copy_image_to_buffer(cl_command_queue queue, cl_mem source, cl_mem target,
                          const std::size_t* origin, const std::size_t* region, std::size_t offset,
                          cl_uint count, const cl_event* waits, cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_COPY_IMAGE_TO_BUFFER, {count, waits, event}};
    Memory& image = image_from(source);
    Memory& buffer = buffer_from(target);
    const Box3 box = pixels_in(image, origin, region);
    enqueue_copy(order, image, box, buffer, run_in(buffer, offset, box.size()));
}

void copy_buffer_to_image(cl_command_queue queue, cl_mem source, cl_mem target, std::size_t offset,
                          const std::size_t* origin, const std::size_t* region, cl_uint count,
                          const cl_event* waits, cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_COPY_BUFFER_TO_IMAGE, {count, waits, event}};
    Memory& buffer = buffer_from(source);
    Memory& image = image_from(target);
    const Box3 box = pixels_in(image, origin, region);
    enqueue_copy(order, buffer, run_in(buffer, offset, box.size()), image, box);
}

void fill_image(cl_command_queue queue, cl_mem handle, const void* colour,
                const std::size_t* origin, const std::size_t* region, cl_uint count,
                const cl_event* waits, cl_event* event) {
    const Order order{Queue::from(queue), CL_COMMAND_FILL_IMAGE, {count, waits, event}};
    Memory& image = image_from(handle);
    require(colour != nullptr, CL_INVALID_VALUE, "the colour is null");
    enqueue_fill(order, image, pixels_in(image, origin, region),
                 pixel_of(image.pixels->shape.format, colour));
}

}  // namespace

void add_image_command_entries(cl_icd_dispatch& table) {
    YOKE_ENTRY(table, clEnqueueReadImage, read_image);
    YOKE_ENTRY(table, clEnqueueWriteImage, write_image);
    YOKE_ENTRY(table, clEnqueueCopyImage, copy_image);
    YOKE_ENTRY(table, clEnqueueCopyImageToBuffer, copy_image_to_buffer);
    YOKE_ENTRY(table, clEnqueueCopyBufferToImage, copy_buffer_to_image);
    YOKE_ENTRY(table, clEnqueueFillImage, fill_image);
}

}  // namespace yoke::detail::platform
