#include "runtime/images.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "runtime/arrays.hpp"
#include "support/text.hpp"

namespace yoke::detail {

bool has_format(const Core& core, ImageKind kind, ImageFormat format) {
    return std::ranges::any_of(core.backends, [&](const std::shared_ptr<Backend>& backend) {
        return backend->driver().images.has(kind, format);
    });
}

void require_format(const Core& core, const ImageShape& image) {
    if (has_format(core, image.kind, image.format)) return;
    std::vector<std::string> orders;
    for (std::size_t index = 0; index < channel_orders; ++index) {
        const auto order = static_cast<ChannelOrder>(index);
        if (has_format(core, image.kind, {order, image.format.type}))
            orders.emplace_back(to_string(order));
    }
    throw ArgumentError(fmt::format("no device has the format {} for an {}; with {} they have {}",
                                    image.format.name(), to_string(image.kind),
                                    to_string(image.format.type),
                                    orders.empty() ? "no order at all" : join(orders)));
}

void require_pixel_type(ImageFormat format, ElementType type, PixelTypes allowed) {
    const ElementType pixel = format.pixel_type();
    // C++ has no half, and programs hold its bits in 16-bit integers.
    const bool is_channel =
        type.scalar == pixel.scalar || (type.scalar == Scalar::u16 && pixel.scalar == Scalar::f16);
    if (type.size == pixel.size && (is_channel || type.scalar == Scalar::opaque)) return;
    if (allowed == PixelTypes::channels_too && is_channel && type.width == 1) return;
    throw ArgumentError(fmt::format("a pixel of {} is a {}, and cannot be taken as {}",
                                    format.name(), pixel.name(), type.name()));
}

ArrayPtr make_image(const Core& core, const ImageShape& image) {
    require_format(core, image);
    ArrayPtr array = make_array(core, image.format.pixel_type(), image.bytes() / image.pixel_bytes);
    array->image = image;
    return array;
}

}  // namespace yoke::detail
