#include "plan/image_shape.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace yoke::detail {
namespace {

std::uint64_t pixels_in(const PixelBox& box) {
    return box[0].size() * box[1].size() * box[2].size();
}

/// A run is at most five boxes: the rest of a row, of a slice, whole slices, rows, and pixels.
void add_run(const ImageShape& image, Interval run, std::uint64_t row,
             std::vector<TransferBox>& boxes) {
    for (std::uint64_t at = run.begin; at < run.end;) {
        PixelBox box = image.pixel_at(at);
        std::size_t axis = 0;
        for (; axis < 2 && box[axis].begin == 0 && run.end - at >= image.pitch(axis + 1); ++axis)
            box[axis].end = image.extent[axis];
        box[axis].end = std::min<std::uint64_t>(
            image.extent[axis], box[axis].begin + divide_up(run.end - at, image.pixel_bytes) /
                                                      (image.pitch(axis) / image.pixel_bytes));
        boxes.push_back({box, row, at - run.begin});
        at += pixels_in(box) * image.pixel_bytes;
    }
}

}  // namespace

ImageShape ImageShape::of(const ImageSize& size, ImageFormat format) {
    ImageShape shape{size.kind(), format, static_cast<std::uint8_t>(format.pixel_type().size)};
    for (std::size_t axis = 0; axis < 3; ++axis)
        shape.extent[axis] = static_cast<std::uint32_t>(size.extent()[axis]);
    return shape;
}

std::uint64_t ImageShape::pitch(std::size_t axis) const {
    std::uint64_t size = pixel_bytes;
    for (std::size_t lower = 0; lower < axis; ++lower) size *= extent[lower];
    return size;
}

PixelBox ImageShape::all() const {
    return {{{0, extent[0]}, {0, extent[1]}, {0, extent[2]}}};
}

PixelBox ImageShape::pixel_at(std::uint64_t byte) const {
    PixelBox box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::uint64_t at = byte / pitch(axis) % extent[axis];
        box[axis] = {at, at + 1};
    }
    return box;
}

PixelBox ImageShape::box_around(const Region& region) const {
    PixelBox box{};
    for (const Interval run : region.runs()) {
        const PixelBox first = pixel_at(run.begin);
        const PixelBox last = pixel_at(run.end - 1);
        bool wraps = false;
        for (std::size_t axis = 3; axis-- > 0;) {
            box[axis] = wraps ? all()[axis] : box[axis].hull(first[axis]).hull(last[axis]);
            wraps = wraps || first[axis] != last[axis];
        }
    }
    return box;
}

Region ImageShape::region_of(const PixelBox& box) const {
    Region region;
    const bool has_whole_rows = box[0].size() == extent[0];
    const std::uint64_t rows_per_run = has_whole_rows ? box[1].size() : 1;
    for (std::uint64_t z = box[2].begin; z < box[2].end; ++z) {
        for (std::uint64_t y = box[1].begin; y < box[1].end; y += rows_per_run) {
            const std::uint64_t first = z * pitch(2) + y * pitch(1) + box[0].begin * pitch(0);
            region.append({first, first + rows_per_run * box[0].size() * pitch(0)});
        }
    }
    return region;
}

ImageShape ImageShape::cropped(const PixelBox& box) const {
    ImageShape part = *this;
    for (std::size_t axis = 0; axis < 3; ++axis)
        part.extent[axis] = static_cast<std::uint32_t>(box[axis].size());
    return part;
}

std::string describe_extent(ImageKind kind, const PixelExtent& extent) {
    return fmt::format("{}", fmt::join(std::span(extent).first(axes_of(kind)), " x "));
}

std::string describe(const ImageShape& image) {
    return fmt::format("{} of {} {}", to_string(image.kind),
                       describe_extent(image.kind, image.extent), image.format.name());
}

std::vector<TransferBox> transfer_boxes(const ImageShape& image, const Box& bytes) {
    std::vector<TransferBox> boxes;
    // Drivers differ on which pitch is that of the layers of a one-dimensional array.
    const bool is_column = bytes.rows > 1 && bytes.pitch == image.pitch(1) &&
                           bytes.begin % bytes.pitch + bytes.width <= bytes.pitch &&
                           image.kind != ImageKind::image1d_array;
    for (std::uint64_t row = 0; row < bytes.rows;) {
        const std::uint64_t first = bytes.begin + row * bytes.pitch;
        if (!is_column) {
            add_run(image, {first, first + bytes.width}, row++, boxes);
            continue;
        }
        PixelBox box = image.pixel_at(first);
        box[0].end = box[0].begin + bytes.width / image.pixel_bytes;
        box[1].end = std::min<std::uint64_t>(image.extent[1], box[1].begin + bytes.rows - row);
        boxes.push_back({box, row, 0, true});
        row += box[1].size();
    }
    const auto size_of = [](const TransferBox& box) { return pixels_in(box.pixels); };
    if (!boxes.empty()) std::swap(*std::ranges::max_element(boxes, {}, size_of), boxes.back());
    return boxes;
}

}  // namespace yoke::detail
