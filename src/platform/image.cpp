#include <algorithm>

#include "platform/answer.hpp"
#include "platform/boxes.hpp"
#include "platform/device_description.hpp"
#include "platform/entry.hpp"
#include "platform/process.hpp"
#include "runtime/arrays.hpp"
#include "runtime/images.hpp"
#include "support/page_buffer.hpp"

namespace yoke::detail::platform {
namespace {

/// The orders from here on are of OpenCL 2.0.
constexpr auto listed_orders = static_cast<std::size_t>(ChannelOrder::srgba);

template <class Enum, class Codes>
std::optional<Enum> decoded(const Codes& codes, cl_uint code) {
    const auto found = std::ranges::find(codes, code);
    return found != codes.end() ? std::optional(static_cast<Enum>(found - codes.begin()))
                                : std::nullopt;
}

cl_image_format encoded(ImageFormat format) {
    return {opencl::order_codes[static_cast<std::size_t>(format.order)],
            opencl::type_codes[static_cast<std::size_t>(format.type)]};
}

const ImageSupport& leads_images() {
    const Process& process = Process::get();
    return process.core->table.driver(process.lead).images;
}

bool is_supported(cl_mem_flags flags, ImageKind kind, ImageFormat format) {
    return ((flags & CL_MEM_WRITE_ONLY) != 0 || leads_images().readable.has(kind, format)) &&
           ((flags & CL_MEM_READ_ONLY) != 0 || leads_images().writable.has(kind, format));
}

ImageFormat checked_format(const cl_image_format* given) {
    require(given != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null");
    const auto order = decoded<ChannelOrder>(opencl::order_codes, given->image_channel_order);
    const auto type = decoded<ChannelType>(opencl::type_codes, given->image_channel_data_type);
    require(order && type, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "the order {:#x} and the type {:#x} make no format", given->image_channel_order,
            given->image_channel_data_type);
    const ImageFormat format{*order, *type};
    try {
        (void)format.pixel_type();
    } catch (const ArgumentError& error) {
        throw ApiError(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, error.what());
    }
    return format;
}

/// `empty` is the code for a side of 0.
ImageShape checked_shape(const cl_image_desc& description, ImageFormat format, cl_int empty) {
    const auto kind = decoded<ImageKind>(opencl::object_types, description.image_type);
    require(kind.has_value(), CL_INVALID_IMAGE_DESCRIPTOR, "{:#x} is no type of image",
            description.image_type);
    require(description.num_mip_levels == 0 && description.num_samples == 0,
            CL_INVALID_IMAGE_DESCRIPTOR, "an image has no mipmaps and no samples");
    require((description.buffer != nullptr) == (kind == ImageKind::image1d_buffer),
            CL_INVALID_IMAGE_DESCRIPTOR,
            "a buffer goes with CL_MEM_OBJECT_IMAGE1D_BUFFER, and with no other type");
    const std::size_t axes = axes_of(*kind);
    ImageSize::Extent extent{description.image_width, axes > 1 ? description.image_height : 1,
                             axes > 2 ? description.image_depth : 1};
    if (has_layers(*kind)) extent[axes - 1] = description.image_array_size;
    const PixelExtent& most = leads_images().max_extent(*kind);
    require(most[0] > 0, CL_INVALID_OPERATION, "the device has no images");
    for (std::size_t axis = 0; axis < axes; ++axis) {
        require(extent[axis] > 0, empty, "a side of the image is 0");
        require(extent[axis] <= most[axis], CL_INVALID_IMAGE_SIZE,
                "a side is {}, and the largest {} is {}", extent[axis], to_string(*kind),
                describe_extent(*kind, most));
    }
    return ImageShape::of(ImageSize(*kind, extent), format);
}

cl_mem image_on_buffer(Context& context, cl_mem_flags flags, const ImageShape& shape,
                       cl_mem handle) {
    Object* const found = Object::find(handle);
    require(found != nullptr && found->kind() == Kind::memory &&
                found->context().get() == &context && !Memory::from(handle).pixels,
            CL_INVALID_IMAGE_DESCRIPTOR, "the image's buffer is no buffer of this context");
    Memory& buffer = Memory::from(handle);
    flags = inherited_flags(flags, buffer);
    require(shape.bytes() <= buffer.bytes.size(), CL_INVALID_IMAGE_SIZE,
            "the image takes {} bytes, but its buffer has {}", shape.bytes(), buffer.bytes.size());
    require(is_supported(flags, shape.kind, shape.format), CL_IMAGE_FORMAT_NOT_SUPPORTED,
            "the device has no {} with these flags", describe(shape));
    const auto image = std::make_shared<Memory>(buffer.shared(), flags, Interval{0, shape.bytes()});
    const std::shared_ptr<Core>& core = Process::get().core;
    image->pixels = {shape, packed_layout(shape), handle_to(core, make_image(*core, shape))};
    return image->publish();
}

/// `bad_size` is the code for a side of 0 or a bad pitch.
cl_mem make_image_object(cl_context handle, cl_mem_flags given, const cl_image_format* format,
                         const cl_image_desc* description, void* host, cl_int bad_size) {
    Context& context = Context::from(handle);
    const cl_mem_flags flags = checked_flags(given);
    const ImageFormat own_format = checked_format(format);
    require(description != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, "the descriptor is null");
    const ImageShape shape = checked_shape(*description, own_format, bad_size);
    if (shape.kind == ImageKind::image1d_buffer)
        return image_on_buffer(context, given, shape, description->buffer);
    require_host_pointer(flags, host);
    require(is_supported(flags, shape.kind, shape.format), CL_IMAGE_FORMAT_NOT_SUPPORTED,
            "the device has no {} with these flags", describe(shape));
    const auto most = DeviceDescription::get().number<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    require(shape.bytes() <= most, CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "the image takes {} bytes, and the most is {} (see --memory)", shape.bytes(), most);

    const Box3 packed = packed_layout(shape);
    const std::size_t row_pitch = description->image_row_pitch;
    require(host != nullptr || row_pitch == 0, bad_size,
            "there is a row pitch, but no host pointer");
    require(row_pitch % shape.pixel_bytes == 0, bad_size,
            "the row pitch is {}, but a pixel has {} bytes", row_pitch, shape.pixel_bytes);
    const Box3 layout = host != nullptr ? pixels_on_host(shape.kind, packed, row_pitch,
                                                         description->image_slice_pitch, bad_size)
                                        : packed;
    const bool uses_host = (flags & CL_MEM_USE_HOST_PTR) != 0;
    const bool wraps = uses_host && !layout.has_gaps() && is_writable(host);
    const std::shared_ptr<Core>& core = Process::get().core;
    AnyArray array = wraps ? array_on(host, shape.format.pixel_type(), shape.bytes(), shape)
                           : handle_to(core, make_image(*core, shape));
    const auto image = std::make_shared<Memory>(context.shared(), flags, std::move(array), host);
    image->pixels = {shape, uses_host ? layout : packed};
    if (host != nullptr && !wraps) initialise_from(*image, packed, host, layout);
    return image->publish();
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                    const cl_image_desc* description, void* host) {
    return make_image_object(context, flags, format, description, host,
                             CL_INVALID_IMAGE_DESCRIPTOR);
}

// These two are of OpenCL 1.1.

cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                       std::size_t width, std::size_t height, std::size_t row_pitch, void* host) {
    const cl_image_desc description{
        CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch, 0, 0, 0, {}};
    return make_image_object(context, flags, format, &description, host, CL_INVALID_IMAGE_SIZE);
}

cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                       std::size_t width, std::size_t height, std::size_t depth,
                       std::size_t row_pitch, std::size_t slice_pitch, void* host) {
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch,
                                    slice_pitch,           0,     0,      {}};
    return make_image_object(context, flags, format, &description, host, CL_INVALID_IMAGE_SIZE);
}

void get_supported_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                           cl_uint room, cl_image_format* formats, cl_uint* count) {
    (void)Context::from(context);
    (void)checked_flags(flags);
    const auto kind = decoded<ImageKind>(opencl::object_types, type);
    require(kind.has_value(), CL_INVALID_VALUE, "{:#x} is no type of image", type);
    require(room > 0 || formats == nullptr, CL_INVALID_VALUE, "there is a list, but no room in it");
    cl_uint found = 0;
    for (std::size_t index = 0; index < listed_orders * channel_types; ++index) {
        const ImageFormat format{static_cast<ChannelOrder>(index / channel_types),
                                 static_cast<ChannelType>(index % channel_types)};
        if (!is_supported(flags, *kind, format)) continue;
        if (formats != nullptr && found < room) formats[found] = encoded(format);
        ++found;
    }
    if (count != nullptr) *count = found;
}

void get_image_info(cl_mem handle, cl_image_info name, std::size_t room, void* value,
                    std::size_t* size) {
    const Memory& image = image_from(handle);
    const ImageShape& shape = image.pixels->shape;
    const std::size_t sides = axes_of(shape.kind) - (has_layers(shape.kind) ? 1 : 0);
    const Answer answer(room, value, size);
    switch (name) {
        case CL_IMAGE_FORMAT:
            return answer.as<cl_image_format>(encoded(shape.format));
        case CL_IMAGE_ELEMENT_SIZE:
            return answer.as<std::size_t>(shape.pixel_bytes);
        case CL_IMAGE_ROW_PITCH:
            return answer.as<std::size_t>(image.pixels->host_layout.first.pitch);
        case CL_IMAGE_SLICE_PITCH:
            return answer.as<std::size_t>(image.pixels->slice_pitch());
        case CL_IMAGE_WIDTH:
            return answer.as<std::size_t>(shape.extent[0]);
        case CL_IMAGE_HEIGHT:
            return answer.as<std::size_t>(sides > 1 ? shape.extent[1] : 0);
        case CL_IMAGE_DEPTH:
            return answer.as<std::size_t>(sides > 2 ? shape.extent[2] : 0);
        case CL_IMAGE_ARRAY_SIZE:
            return answer.as<std::size_t>(has_layers(shape.kind) ? shape.extent[sides] : 0);
        case CL_IMAGE_BUFFER:
            return answer.as<cl_mem>(image.parent ? image.parent->handle() : nullptr);
        case CL_IMAGE_NUM_MIP_LEVELS:
        case CL_IMAGE_NUM_SAMPLES:
            return answer.as<cl_uint>(0);
        default:
            refuse_query(name);
    }
}

}  // namespace

void add_image_entries(cl_icd_dispatch& table) {
    YOKE_ENTRY(table, clCreateImage, create_image);
    YOKE_ENTRY(table, clCreateImage2D, create_image_2d);
    YOKE_ENTRY(table, clCreateImage3D, create_image_3d);
    YOKE_ENTRY(table, clGetSupportedImageFormats, get_supported_formats);
    YOKE_ENTRY(table, clGetImageInfo, get_image_info);
}

}  // namespace yoke::detail::platform
