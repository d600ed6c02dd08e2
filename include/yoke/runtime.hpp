#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include <yoke/argument.hpp>
#include <yoke/array.hpp>
#include <yoke/device.hpp>
#include <yoke/image.hpp>
#include <yoke/options.hpp>
#include <yoke/program.hpp>
#include <yoke/report.hpp>

namespace yoke {

namespace detail {
bool suggest_analyser(const char* path) noexcept;

// A static library cannot tell where it was installed, so its CMake package tells each program.
#ifdef YOKE_PACKAGE_ANALYSER
inline const bool analyser_is_suggested = suggest_analyser(YOKE_PACKAGE_ANALYSER);
#endif
}  // namespace detail

/// The library's version, such as "0.1.0".
[[nodiscard]] std::string_view version();

/// Several devices, used as one.
///
///     yoke::Runtime rt;
///     yoke::Kernel twice = rt.compile(source).kernel("twice");
///     yoke::Array<float> x = rt.array({1.0f, 2.0f, 3.0f});
///     twice(yoke::Range(x.size()), yoke::split(x));
///     float first = x.read()[0];
///
/// Runtime, Program, Kernel, Array and Event are shared handles, which any thread may use and which
/// may end in any order. The last one to end waits for the queued work.
class Runtime {
public:
    /// On every usable device, or those that the options or YOKE_DEVICES select.
    Runtime() : Runtime(Options{}) {}
    explicit Runtime(const Options& options);

    /// On these devices, or those of them that `options.devices` selects. YOKE_DEVICES is ignored.
    explicit Runtime(const Devices& devices, const Options& options = {});

    // There is no move, so a Runtime is never a handle to nothing.
    Runtime(const Runtime&) = default;
    Runtime& operator=(const Runtime&) = default;

    [[nodiscard]] const Devices& devices() const;

    /// Builds source for every device. Throws BuildError.
    [[nodiscard]] Program compile(std::string_view source, const BuildOptions& options = {}) const;
    [[nodiscard]] Program compile_file(const std::filesystem::path& path,
                                       const BuildOptions& options = {}) const;

    /// An array of zeros. Its host memory, allocated when first needed, is page-aligned.
    template <class T>
    [[nodiscard]] Array<T> array(Count count) const {
        return Array<T>(array(ElementType::of<T>(), count));
    }
    [[nodiscard]] AnyArray array(ElementType type, Count count) const;

    /// An array that starts as a copy of `values`.
    template <class T = void, detail::Contiguous R>
    [[nodiscard]] auto array(const R& values) const {
        using Element = std::ranges::range_value_t<R>;
        static_assert(std::is_void_v<T> || std::is_same_v<T, Element>, "the element types differ");
        return Array<Element>(copy_memory(detail::HostMemory::of(values)));
    }
    template <class T>
    [[nodiscard]] Array<T> array(std::initializer_list<T> values) const {
        return Array<T>(copy_memory(detail::HostMemory::of(values)));
    }

    /// An array on the caller's vector or span, with no copy; read-only if that is const. Until the
    /// array is released the memory must stay where it is, and be touched only through views.
    template <detail::Contiguous R>
    [[nodiscard]] auto wrap(R&& values) const {
        static_assert(std::ranges::borrowed_range<R>,
                      "a temporary cannot be wrapped: use array(values), which copies it");
        return Array<std::ranges::range_value_t<R>>(wrap_memory(detail::HostMemory::of(values)));
    }

    /// An image of zeros. Throws ArgumentError if no device has the format.
    [[nodiscard]] Image image(const ImageSize& size, ImageFormat format) const;

    /// An image that starts as a copy of `values`: its pixels or their channels, row after row.
    template <detail::Contiguous R>
    [[nodiscard]] Image image(const ImageSize& size, ImageFormat format, const R& values) const {
        return copy_pixels(size, format, detail::HostMemory::of(values));
    }

    /// An image on the caller's memory, by the rules of the other wrap().
    template <detail::Contiguous R>
    [[nodiscard]] Image wrap(const ImageSize& size, ImageFormat format, R&& values) const {
        static_assert(std::ranges::borrowed_range<R>,
                      "a temporary cannot be wrapped: use image(), which copies it");
        return wrap_pixels(size, format, detail::HostMemory::of(values));
    }

    /// Those that kernels can read or write on at least one device.
    [[nodiscard]] std::vector<ImageFormat> image_formats(ImageKind kind = ImageKind::image2d) const;

    /// Has the devices start all queued work, and waits for none. A driver may otherwise keep the
    /// last few small commands back until somebody waits for them.
    void flush() const;

    /// How many launches, fills, copies, prefetches and early uploads have yet to end. It flushes
    /// too.
    [[nodiscard]] std::size_t pending() const;

    /// Waits for all queued work and its callbacks. Throws the first failure that no other wait or
    /// read has thrown.
    void wait() const;

    /// Waits for all queued work, then gives the totals since the runtime was made, with the reason
    /// of the latest launch.
    [[nodiscard]] Report report() const;

private:
    friend struct detail::Internals;
    [[nodiscard]] AnyArray copy_memory(const detail::HostMemory& memory) const;
    [[nodiscard]] AnyArray wrap_memory(const detail::HostMemory& memory) const;
    [[nodiscard]] Image copy_pixels(const ImageSize& size, ImageFormat format,
                                    const detail::HostMemory& memory) const;
    [[nodiscard]] Image wrap_pixels(const ImageSize& size, ImageFormat format,
                                    const detail::HostMemory& memory) const;

    std::shared_ptr<detail::Core> core_;
};

}  // namespace yoke
