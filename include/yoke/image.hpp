#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <yoke/array.hpp>
#include <yoke/image_format.hpp>

namespace yoke {

/// An array of pixels, for a kernel's image parameter. Runtime makes images.
///
///     yoke::Image in = rt.image({width, height}, yoke::rgba8, pixels);
///     yoke::Image out = rt.image({width, height}, yoke::rgba8);
///     sharpen(yoke::Range(width, height), in, out, 0.5f);
///     yoke::View<const yoke::uchar4> result = out.read<yoke::uchar4>();
///
/// Pixels lie row after row with no gaps, and AnyArray's positions and counts are in pixels. Only
/// an image1d_buffer_t has parts, and none can be resized.
class Image : public AnyArray {
public:
    /// A handle to nothing, to be assigned later.
    Image() = default;

    [[nodiscard]] ImageSize image_size() const;
    [[nodiscard]] ImageFormat format() const;
    [[nodiscard]] std::size_t width() const { return image_size().extent()[0]; }
    [[nodiscard]] std::size_t height() const { return image_size().extent()[1]; }

    // As Array's. `T` is the format's pixel type, the type of one channel, or a struct of a pixel's
    // size. An `f16` is a std::uint16_t.

    template <class T>
    [[nodiscard]] View<const T> read(Count first = 0, Count count = to_end) const {
        return View<const T>(map_as(ElementType::of<T>(), detail::ViewMode::read, first, count));
    }
    template <class T>
    [[nodiscard]] View<T> write(Count first = 0, Count count = to_end) const {
        return View<T>(map_as(ElementType::of<T>(), detail::ViewMode::write, first, count));
    }
    template <class T>
    [[nodiscard]] View<T> overwrite(Count first = 0, Count count = to_end) const {
        return View<T>(map_as(ElementType::of<T>(), detail::ViewMode::overwrite, first, count));
    }
    template <class T>
    [[nodiscard]] std::vector<T> to_vector() const {
        const View<const T> view = read<T>();
        return {view.begin(), view.end()};
    }

    /// Queues setting every pixel, or those of a region, to one that is given as it is stored.
    template <class T>
    Event fill(const T& pixel, const std::optional<ImageRegion>& region = {}) const {
        return fill_region(ElementType::of<T>(), &pixel, region);
    }

    using AnyArray::copy_from;

    /// Queues a copy of a region of an image of this format. In one image the two must not overlap.
    Event copy_from(const Image& source, const ImageRegion& region, ImageRegion::Origin to) const;

    /// Queue a copy between a region and an array that has just its pixels, row after row.
    Event copy_from(const AnyArray& source, const ImageRegion& region) const;
    Event copy_to(const AnyArray& target, const ImageRegion& region) const;

private:
    friend class Runtime;
    explicit Image(AnyArray array) : AnyArray(std::move(array)) {}

    [[nodiscard]] detail::Mapping map_as(ElementType type, detail::ViewMode mode, Count first,
                                         Count count) const;
    Event fill_region(ElementType type, const void* pixel,
                      const std::optional<ImageRegion>& region) const;
};

}  // namespace yoke
