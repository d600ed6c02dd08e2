#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <yoke/device.hpp>
#include <yoke/element.hpp>
#include <yoke/event.hpp>
#include <yoke/range.hpp>

namespace yoke {

/// As a count: everything up to the array's end.
inline constexpr std::uint64_t to_end = std::numeric_limits<std::uint64_t>::max();

namespace detail {
class ArrayHandle;

enum class ViewMode : std::uint8_t { read, write, overwrite };

/// Host memory that stays current for as long as `hold` lives.
struct Mapping {
    void* data = nullptr;
    std::size_t bytes = 0;
    std::shared_ptr<void> hold;
};

[[noreturn]] void throw_bad_index(std::size_t index, std::size_t size);
}  // namespace detail

/// Contiguous access to an array's current contents. A launch that would conflict with a live view
/// throws, so keep views in a scope of their own. Pointers into a view end with it.
template <class T>
class View {
public:
    using element_type = T;
    using value_type = std::remove_const_t<T>;
    using iterator = T*;
    using const_iterator = const T*;

    explicit View(detail::Mapping mapping) : mapping_(std::move(mapping)) {}

    [[nodiscard]] T* data() const { return static_cast<T*>(mapping_.data); }
    [[nodiscard]] std::size_t size() const { return mapping_.bytes / sizeof(T); }
    [[nodiscard]] bool empty() const { return size() == 0; }
    [[nodiscard]] T* begin() const { return data(); }
    [[nodiscard]] T* end() const { return data() + size(); }
    T& operator[](std::size_t index) const { return data()[index]; }

    /// As operator[], but throws if the index is past the end.
    [[nodiscard]] T& at(std::size_t index) const {
        if (index >= size()) detail::throw_bad_index(index, size());
        return data()[index];
    }

private:
    detail::Mapping mapping_;
};

template <class T>
class Array;

/// An array whose element type is known only at run time; the base of Array<T>.
/// It is a shared handle: copies name the same data. Positions and counts are in elements.
class AnyArray {
public:
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] bool empty() const { return size() == 0; }
    [[nodiscard]] ElementType element_type() const;

    /// A handle to some of the elements, with no copy. It keeps the whole array alive, and names
    /// the same positions in it after a swap or a resize. Throws ArgumentError if they do not fit.
    [[nodiscard]] AnyArray part(Count first, Count count = to_end) const;

    /// A part that has all of these bytes, as elements of another type. Throws ArgumentError unless
    /// they start and end at a multiple of its size, counted from the start of the whole array.
    [[nodiscard]] AnyArray as(ElementType type) const { return as_aligned(type, 1); }
    template <class U>
    [[nodiscard]] Array<U> as() const {
        return Array<U>(as_aligned(ElementType::of<U>(), alignof(U)));
    }

    /// Array<T>'s read(), write() and overwrite(), as bytes.
    [[nodiscard]] View<const std::byte> read_bytes(Count first = 0, Count count = to_end) const {
        return View<const std::byte>(map(detail::ViewMode::read, first, count));
    }
    [[nodiscard]] View<std::byte> write_bytes(Count first = 0, Count count = to_end) const {
        return View<std::byte>(map(detail::ViewMode::write, first, count));
    }
    [[nodiscard]] View<std::byte> overwrite_bytes(Count first = 0, Count count = to_end) const {
        return View<std::byte>(map(detail::ViewMode::overwrite, first, count));
    }

    /// Queues a copy of all of `source`, which has this array's type and size.
    Event copy_from(const AnyArray& source) const;

    /// Queues a copy of `count` elements. Within one array, the two ranges must not overlap.
    Event copy_from(const AnyArray& source, Count source_first, Count first, Count count) const;

    /// Starts bringing the contents to the host, so that a later read() need not wait.
    Event prefetch(Count first = 0, Count count = to_end) const;

    /// Starts bringing the contents to a device of the array's runtime.
    Event prefetch(const Device& device, Count first = 0, Count count = to_end) const;

    /// Keeps the contents that fit, and adds zeros. Refused for a wrap or a part, and while a view
    /// is live.
    void resize(Count count) const;

    /// Overrides Options::zero_copy for the whole array, from the next launch on.
    void set_zero_copy(bool enabled) const;

    /// Frees the memory now, for every handle; the end of the last handle keeps it for later
    /// arrays. Either way, a wrap is first waited for, written back and unpinned. Later use throws.
    /// Refused for a part that lacks some of the whole array.
    void release() const;

protected:
    [[nodiscard]] detail::Mapping map(detail::ViewMode mode, Count first, Count count) const;
    Event fill_with(const void* element, Count first, Count count) const;

private:
    friend struct detail::Internals;
    [[nodiscard]] AnyArray as_aligned(ElementType type, std::size_t alignment) const;

    std::shared_ptr<detail::ArrayHandle> handle_;
};

/// Data that follows the kernels which use it, from device to device. Runtime makes arrays.
template <class T>
class Array : public AnyArray {
public:
    using value_type = T;

    /// A handle to nothing, to be assigned later.
    Array() = default;

    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): it only keeps the type.
    [[nodiscard]] Array part(Count first, Count count = to_end) const {
        return Array(AnyArray::part(first, count));
    }

    /// Waits for the work that writes these elements, and fetches them. Throws if that failed.
    [[nodiscard]] View<const T> read(Count first = 0, Count count = to_end) const {
        return View<const T>(map(detail::ViewMode::read, first, count));
    }

    /// As read(), but waits for readers too, and the devices' copies become stale.
    [[nodiscard]] View<T> write(Count first = 0, Count count = to_end) const {
        return View<T>(map(detail::ViewMode::write, first, count));
    }

    /// As write(), but fetches nothing: the caller must set every element.
    [[nodiscard]] View<T> overwrite(Count first = 0, Count count = to_end) const {
        return View<T>(map(detail::ViewMode::overwrite, first, count));
    }

    /// Queues setting the elements to `value`, which happens wherever they are next needed.
    Event fill(const T& value, Count first = 0, Count count = to_end) const {
        return fill_with(&value, first, count);
    }

    /// A copy of the current contents.
    [[nodiscard]] std::vector<T> to_vector() const {
        const View<const T> view = read();
        return {view.begin(), view.end()};
    }

private:
    friend class AnyArray;
    friend class Runtime;
    explicit Array(AnyArray array) : AnyArray(std::move(array)) {}
};

}  // namespace yoke
