#include "device/opencl/images.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "device/opencl/codes.hpp"

namespace yoke::detail::opencl {
namespace {

FormatSet formats_for(const cl::Context& context, cl_mem_flags access) {
    FormatSet set;
    for (std::size_t kind = 0; kind < image_kinds; ++kind) {
        std::vector<cl::ImageFormat> formats;
        if (context.getSupportedImageFormats(access, object_types[kind], &formats) != CL_SUCCESS)
            continue;
        for (const cl::ImageFormat& format : formats) {
            const auto* order = std::ranges::find(order_codes, format.image_channel_order);
            const auto* type = std::ranges::find(type_codes, format.image_channel_data_type);
            if (order == order_codes.end() || type == type_codes.end()) continue;
            set.add(static_cast<ImageKind>(kind),
                    {static_cast<ChannelOrder>(order - order_codes.begin()),
                     static_cast<ChannelType>(type - type_codes.begin())});
        }
    }
    return set;
}

/// A box as OpenCL takes it, and the events of the command that moves it.
struct BoxCommand {
    std::array<std::size_t, 3> origin{};
    std::array<std::size_t, 3> region{};
    cl_uint wait_count = 0;
    const cl_event* waits = nullptr;
    cl_event* event = nullptr;
};

template <class Enqueue>
cl_int for_each_box(const Queue::Target& target, const ImageShape& image, const Box& bytes,
                    Enqueue enqueue) {
    const std::vector<TransferBox> boxes = transfer_boxes(image, bytes);
    for (const TransferBox& box : boxes) {
        BoxCommand command;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            command.origin[axis] = box.pixels[axis].begin;
            command.region[axis] = box.pixels[axis].size();
        }
        if (&box == &boxes.front() && target.after != nullptr) {
            command.wait_count = static_cast<cl_uint>(target.after->size());
            command.waits = &target.after->front()();
        }
        if (&box == &boxes.back() && target.event != nullptr) command.event = &(*target.event)();
        if (const cl_int code = enqueue(box, command); code != CL_SUCCESS) {
            // Nothing else will wait for those that are queued, which use the host's memory.
            target.queue.finish();
            return code;
        }
    }
    return CL_SUCCESS;
}

template <class Transfer, class Byte, class Function>
cl_int transfer_pixels(const Queue::Target& target, MemoryObject object, const Transfer& transfer,
                       Byte* host, Function function) {
    const std::uint64_t pitch = transfer.packed ? transfer.box.width : transfer.box.pitch;
    return for_each_box(
        target, *object.image, transfer.box, [&](const TransferBox& box, const BoxCommand& on) {
            return function(target.queue(), object.handle, CL_FALSE, on.origin.data(),
                            on.region.data(), box.spans_rows ? pitch : 0, 0,
                            host + box.row * pitch + box.column, on.wait_count, on.waits, on.event);
        });
}

}  // namespace

void query_image_support(const cl::Context& context, const cl::Device& device,
                         ImageSupport& support) {
    if (device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_FALSE) return;
    const auto limit = [&](cl_device_info name) {
        std::size_t value = 0;
        device.getInfo(name, &value);
        return static_cast<std::uint32_t>(
            std::min<std::size_t>(value, std::numeric_limits<std::int32_t>::max()));
    };
    const std::uint32_t width = limit(CL_DEVICE_IMAGE2D_MAX_WIDTH);
    const std::uint32_t height = limit(CL_DEVICE_IMAGE2D_MAX_HEIGHT);
    const std::uint32_t layers = limit(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
    support.readable = formats_for(context, CL_MEM_READ_ONLY);
    support.writable = formats_for(context, CL_MEM_WRITE_ONLY);
    support.max_extents = {
        {{width, 1, 1},
         {limit(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), 1, 1},
         {width, layers, 1},
         {width, height, 1},
         {width, height, layers},
         {limit(CL_DEVICE_IMAGE3D_MAX_WIDTH), limit(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
          limit(CL_DEVICE_IMAGE3D_MAX_DEPTH)}}};
}

cl::Memory make_image(const cl::Context& context, const ImageSupport& support,
                      const ImageShape& image, cl_mem buffer, cl_int& code) {
    const cl_image_format format{order_codes[static_cast<std::size_t>(image.format.order)],
                                 type_codes[static_cast<std::size_t>(image.format.type)]};
    cl_image_desc description{};
    description.image_type = object_types[static_cast<std::size_t>(image.kind)];
    const std::array sides{&description.image_width, &description.image_height,
                           &description.image_depth};
    const std::size_t axes = axes_of(image.kind);
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const bool is_layer = has_layers(image.kind) && axis + 1 == axes;
        (is_layer ? description.image_array_size : *sides[axis]) = image.extent[axis];
    }
    description.buffer = buffer;
    cl_mem_flags access = CL_MEM_READ_WRITE;
    if (!support.writable.has(image.kind, image.format)) access = CL_MEM_READ_ONLY;
    if (!support.readable.has(image.kind, image.format)) access = CL_MEM_WRITE_ONLY;
    return cl::Memory(clCreateImage(context(), access, &format, &description, nullptr, &code),
                      false);
}

cl::Sampler make_sampler(const cl::Context& context, Sampler sampler, cl_int& code) {
    const cl_filter_mode filter =
        sampler.filter == Filter::linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
    return {context, static_cast<cl_bool>(sampler.normalised),
            addressing_codes.at(static_cast<std::size_t>(sampler.addressing)), filter, &code};
}

cl_int enqueue_on_image(const Queue::Target& target, MemoryObject to, const Upload& upload) {
    return transfer_pixels(target, to, upload, upload.from, clEnqueueWriteImage);
}

cl_int enqueue_on_image(const Queue::Target& target, MemoryObject from, const Download& download) {
    return transfer_pixels(target, from, download, download.to, clEnqueueReadImage);
}

cl_int enqueue_on_image(const Queue::Target& target, MemoryObject to, const Fill& fill) {
    static constexpr std::array<cl_uint, 4> zeros{};
    return for_each_box(target, *to.image, {fill.bytes.begin, fill.bytes.size()},
                        [&](const TransferBox& /*box*/, const BoxCommand& on) {
                            return clEnqueueFillImage(target.queue(), to.handle, zeros.data(),
                                                      on.origin.data(), on.region.data(),
                                                      on.wait_count, on.waits, on.event);
                        });
}

cl_int enqueue_on_image(const Queue::Target& target, MemoryObject from, MemoryObject to,
                        const Copy& copy) {
    if (to.image == nullptr) {
        return for_each_box(
            target, *from.image, copy.source(), [&](const TransferBox& box, const BoxCommand& on) {
                return clEnqueueCopyImageToBuffer(target.queue(), from.handle, to.handle,
                                                  on.origin.data(), on.region.data(),
                                                  copy.at + box.row * copy.to_pitch + box.column,
                                                  on.wait_count, on.waits, on.event);
            });
    }
    return for_each_box(
        target, *to.image, copy.target(), [&](const TransferBox& box, const BoxCommand& on) {
            const std::uint64_t first = copy.bytes.begin + box.row * copy.from_pitch + box.column;
            if (from.image == nullptr) {
                return clEnqueueCopyBufferToImage(target.queue(), from.handle, to.handle, first,
                                                  on.origin.data(), on.region.data(), on.wait_count,
                                                  on.waits, on.event);
            }
            const auto [x, y, z] = from.image->pixel_at(first);
            const std::array<std::size_t, 3> origin{x.begin, y.begin, z.begin};
            return clEnqueueCopyImage(target.queue(), from.handle, to.handle, origin.data(),
                                      on.origin.data(), on.region.data(), on.wait_count, on.waits,
                                      on.event);
        });
}

}  // namespace yoke::detail::opencl
