#include <array>
#include <vector>

#include <fmt/core.h>

#include <yoke/image.hpp>
#include <yoke/runtime.hpp>

#include "api/locked_array.hpp"
#include "memory/filling.hpp"
#include "runtime/images.hpp"
#include "runtime/views.hpp"

namespace yoke {
namespace detail {
namespace {

const ImageShape& shape_of(const ArrayShape& array) {
    if (!array.image) throw ArgumentError("this Image has been assigned an array");
    return *array.image;
}

void require_pixel_memory(const ImageShape& image, const HostMemory& memory) {
    require_pixel_type(image.format, memory.type, PixelTypes::channels_too);
    if (memory.count * memory.type.size == image.bytes()) return;
    throw ArgumentError(fmt::format("an {} takes {} {}, but was given {}", describe(image),
                                    image.bytes() / memory.type.size, memory.type.name(),
                                    memory.count));
}

Region bytes_of_region(const ImageShape& image, const ImageRegion& region) {
    const auto& [origin, extent] = region;
    const std::array<std::uint64_t, 3> first{origin.x, origin.y, origin.z};
    const std::array<std::uint64_t, 3> size{extent.x, extent.y, extent.z};
    PixelBox box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        box[axis] = {first[axis], first[axis] + size[axis]};
        if (first[axis] <= image.extent[axis] && size[axis] <= image.extent[axis] - first[axis])
            continue;
        throw ArgumentError(
            fmt::format("a region of {} x {} x {} from ({}, {}, {}) does not fit an {}", size[0],
                        size[1], size[2], first[0], first[1], first[2], describe(image)));
    }
    return image.region_of(box);
}

/// The bytes of an array that has just the pixels of a region of an image.
Interval packed_pixels(const ArrayHandle& array, const ImageShape& image, const Region& region) {
    require_pixel_type(image.format, array.type(), PixelTypes::channels_too);
    if (array.bytes().size() == region.size()) return array.bytes();
    throw ArgumentError(fmt::format("the region takes {} {}, but the array has {}",
                                    region.size() / array.type().size, array.type().name(),
                                    array.count()));
}

}  // namespace
}  // namespace detail

using namespace detail;

Image Runtime::image(const ImageSize& size, ImageFormat format) const {
    const ApiScope scope;
    return Image(handle_to(core_, make_image(*core_, ImageShape::of(size, format))));
}

Image Runtime::copy_pixels(const ImageSize& size, ImageFormat format,
                           const HostMemory& memory) const {
    const ApiScope scope;
    const ImageShape shape = ImageShape::of(size, format);
    require_pixel_memory(shape, memory);
    ArrayPtr array = make_image(*core_, shape);
    initialise(*core_, array, {static_cast<const std::byte*>(memory.data), shape.bytes()});
    return Image(handle_to(core_, std::move(array)));
}

Image Runtime::wrap_pixels(const ImageSize& size, ImageFormat format,
                           const HostMemory& memory) const {
    const ApiScope scope;
    const ImageShape shape = ImageShape::of(size, format);
    require_pixel_memory(shape, memory);
    require_format(*core_, shape);
    return Image(handle_to(core_, make_wrap(*core_, format.pixel_type(), memory, shape)));
}

std::vector<ImageFormat> Runtime::image_formats(ImageKind kind) const {
    (void)to_string(kind);  // Refuses what is no kind.
    std::vector<ImageFormat> formats;
    for (std::size_t index = 0; index < channel_orders * channel_types; ++index) {
        const ImageFormat candidate{static_cast<ChannelOrder>(index / channel_types),
                                    static_cast<ChannelType>(index % channel_types)};
        if (has_format(*core_, kind, candidate)) formats.push_back(candidate);
    }
    return formats;
}

ImageSize Image::image_size() const {
    const Locked held(Internals::handle(*this));
    const ImageShape& image = shape_of(*held.array);
    return {image.kind, {image.extent[0], image.extent[1], image.extent[2]}};
}

ImageFormat Image::format() const {
    return shape_of(*Locked(Internals::handle(*this)).array).format;
}

Mapping Image::map_as(ElementType type, ViewMode mode, Count first, Count count) const {
    require_pixel_type(format(), type, PixelTypes::channels_too);
    return map(mode, first, count);
}

Event Image::fill_region(ElementType type, const void* pixel,
                         const std::optional<ImageRegion>& region) const {
    const Locked held(Internals::handle(*this), Locked::to_queue);
    const ImageShape& image = shape_of(*held.array);
    require_pixel_type(image.format, type, PixelTypes::whole);
    const Region bytes = region ? bytes_of_region(image, *region) : held.array->all();
    require_writable(*held.array);
    require_free(*held.array, {}, bytes, "a fill");
    const auto* start = static_cast<const std::byte*>(pixel);
    return held.event(held.core->scheduler.submit(
        {{held.array, bytes}}, [&transfers = held.core->transfers, array = held.array, bytes,
                                value = std::vector(start, start + type.size)](Job& job) {
            detail::fill(transfers, *array, bytes, value, job.tasks);
        }));
}

Event Image::copy_from(const Image& source, const ImageRegion& region,
                       ImageRegion::Origin to) const {
    const Locked held(Internals::handle(*this), Locked::to_queue);
    const ArrayPtr& from = beside(held, source).state();
    const ImageShape& own = shape_of(*held.array);
    if (shape_of(*from).format != own.format) {
        throw ArgumentError(fmt::format("an {} cannot be copied to an {}; convert it in a kernel",
                                        describe(shape_of(*from)), describe(own)));
    }
    return queue_copy(held, from, bytes_of_region(shape_of(*from), region), held.array,
                      bytes_of_region(own, {to, region.extent}));
}

Event Image::copy_from(const AnyArray& source, const ImageRegion& region) const {
    const Locked held(Internals::handle(*this), Locked::to_queue);
    const ArrayHandle& from = beside(held, source);
    const ImageShape& own = shape_of(*held.array);
    const Region written = bytes_of_region(own, region);
    return queue_copy(held, from.state(), packed_pixels(from, own, written), held.array, written);
}

Event Image::copy_to(const AnyArray& target, const ImageRegion& region) const {
    const Locked held(Internals::handle(*this), Locked::to_queue);
    const ArrayHandle& to = beside(held, target);
    const ImageShape& own = shape_of(*held.array);
    const Region read = bytes_of_region(own, region);
    return queue_copy(held, held.array, read, to.state(), packed_pixels(to, own, read));
}

}  // namespace yoke
