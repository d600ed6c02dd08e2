#include "platform/boxes.hpp"

#include <algorithm>
#include <array>

namespace yoke::detail::platform {
namespace {

__extension__ using Wide = unsigned __int128;

/// With no number above this, no sum of three products of two overflows a Wide.
constexpr std::uint64_t max_box_end = std::uint64_t{1} << 62;

void require_region(const std::size_t* origin, const std::size_t* region) {
    require(origin != nullptr && region != nullptr, CL_INVALID_VALUE,
            "an origin or the region is null");
    require(region[0] > 0 && region[1] > 0 && region[2] > 0, CL_INVALID_VALUE,
            "the region is {} x {} x {}, and no side may be 0", region[0], region[1], region[2]);
}

}  // namespace

Box3 run_in(const Memory& buffer, std::size_t offset, std::size_t size) {
    const std::uint64_t all = buffer.bytes.size();
    require(size > 0, CL_INVALID_VALUE, "the size is 0");
    require(offset <= all && size <= all - offset, CL_INVALID_VALUE,
            "{} bytes from {} do not fit a buffer of {}", size, offset, all);
    return Box3::of({buffer.bytes.begin + offset, buffer.bytes.begin + offset + size});
}

Box3 rectangle(const std::size_t* origin, const std::size_t* region, std::size_t row_pitch,
               std::size_t slice_pitch) {
    require_region(origin, region);
    const Wide row = row_pitch != 0 ? row_pitch : region[0];
    const Wide slice = slice_pitch != 0 ? slice_pitch : row * region[1];
    require(row >= region[0], CL_INVALID_VALUE, "the row pitch is {}, but a row has {} bytes",
            row_pitch, region[0]);
    require(slice >= row * region[1], CL_INVALID_VALUE,
            "the slice pitch is {}, which is less than its rows take", slice_pitch);
    const Wide largest = std::max<Wide>({origin[0], origin[1], origin[2], region[2], slice});
    const Wide begin = origin[0] + origin[1] * row + origin[2] * slice;
    require(largest <= max_box_end && begin + region[2] * slice <= max_box_end, CL_INVALID_VALUE,
            "the region ends past any memory");
    return {
        {static_cast<std::uint64_t>(begin), region[0], region[1], static_cast<std::uint64_t>(row)},
        region[2],
        static_cast<std::uint64_t>(slice)};
}

Box3 rectangle_in(const Memory& buffer, Box3 box) {
    require(box.hull().end <= buffer.bytes.size(), CL_INVALID_VALUE,
            "the region ends at byte {} of a buffer of {}", box.hull().end, buffer.bytes.size());
    box.first.begin += buffer.bytes.begin;
    return box;
}

Box3 pixels_in(const ImageShape& shape, const Box3& layout, const std::size_t* origin,
               const std::size_t* region) {
    require_region(origin, region);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (origin[axis] <= shape.extent[axis] && region[axis] <= shape.extent[axis] - origin[axis])
            continue;
        fail(CL_INVALID_VALUE, "a region of {} x {} x {} from ({}, {}, {}) does not fit an {}",
             region[0], region[1], region[2], origin[0], origin[1], origin[2], describe(shape));
    }
    const std::uint64_t begin = layout.first.begin + origin[0] * shape.pixel_bytes +
                                origin[1] * layout.first.pitch + origin[2] * layout.slice_pitch;
    return {{begin, region[0] * shape.pixel_bytes, region[1], layout.first.pitch},
            region[2],
            layout.slice_pitch};
}

Box3 pixels_in(const Memory& image, const std::size_t* origin, const std::size_t* region) {
    Box3 layout = packed_layout(image.pixels->shape);
    layout.first.begin = image.bytes.begin;
    return pixels_in(image.pixels->shape, layout, origin, region);
}

Box3 pixels_on_host(ImageKind kind, const Box3& box, std::size_t row_pitch, std::size_t slice_pitch,
                    cl_int invalid) {
    // The rows of an array of 1-D images are its slices.
    if (kind == ImageKind::image1d_array && slice_pitch != 0) row_pitch = slice_pitch;
    if (axes_of(kind) < 3) slice_pitch = 0;
    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> region{box.first.width, box.first.rows, box.slices};
    try {
        return rectangle(origin.data(), region.data(), row_pitch, slice_pitch);
    } catch (const ApiError& error) {
        throw ApiError(invalid, error.what());
    }
}

Box3 packed_layout(const ImageShape& shape) {
    return {{0, shape.pitch(1), shape.extent[1], shape.pitch(1)}, shape.extent[2], shape.pitch(2)};
}

}  // namespace yoke::detail::platform
