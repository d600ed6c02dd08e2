#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <yoke/argument.hpp>

// What each item of a Pipeline has its own of. A stage's launches take these as arguments, where a
// plain launch takes an array or a number. They are shared handles, and their names serve messages.
// One that is given a size and a format is an image, and `T` is then its pixel type.

namespace yoke {
namespace detail {

class AnyPort {
public:
    operator Argument() const { return Argument(port_); }

    // There is no move, so it is never a handle to nothing.
    AnyPort(const AnyPort&) = default;
    AnyPort& operator=(const AnyPort&) = default;

    [[nodiscard]] const Port& port() const { return *port_; }

protected:
    /// `initial` is null, or one element.
    AnyPort(PortKind kind, std::string name, ElementType type, Count count, const void* initial);
    AnyPort(PortKind kind, std::string name, ElementType pixel, const ImageSize& size,
            ImageFormat format);
    AnyPort(std::string name, ElementType type, std::optional<Argument> preset);

private:
    std::shared_ptr<const Port> port_;
};

}  // namespace detail

/// An array that is pushed with each item. Kernels only read it.
template <class T>
class Input : public detail::AnyPort {
public:
    Input(std::string name, Count count)
        : AnyPort(detail::PortKind::input, std::move(name), ElementType::of<T>(), count, nullptr) {}
    Input(std::string name, const ImageSize& size, ImageFormat format)
        : AnyPort(detail::PortKind::input, std::move(name), ElementType::of<T>(), size, format) {}
};

/// A number or a struct that is pushed with each item, for a by-value parameter.
template <class T>
class InputValue : public detail::AnyPort {
public:
    explicit InputValue(std::string name)
        : AnyPort(std::move(name), ElementType::of<T>(), std::nullopt) {}

    /// It is `preset` until an item sets it.
    InputValue(std::string name, const T& preset)
        : AnyPort(std::move(name), ElementType::of<T>(), Argument(T(preset))) {}
};

/// An array that a launch writes for later ones, of its own stage or of any after it.
template <class T>
class Link : public detail::AnyPort {
public:
    /// A launch must write it before any reads it. What none writes is zero.
    Link(std::string name, Count count)
        : AnyPort(detail::PortKind::link, std::move(name), ElementType::of<T>(), count, nullptr) {}
    Link(std::string name, const ImageSize& size, ImageFormat format)
        : AnyPort(detail::PortKind::link, std::move(name), ElementType::of<T>(), size, format) {}

    /// Each item's starts with `initial` in every element, so a launch may update it in place.
    Link(std::string name, Count count, const T& initial)
        : AnyPort(detail::PortKind::link, std::move(name), ElementType::of<T>(), count, &initial) {}
};

/// A Link that is popped with its item too.
template <class T>
class Output : public detail::AnyPort {
public:
    Output(std::string name, Count count)
        : AnyPort(detail::PortKind::output, std::move(name), ElementType::of<T>(), count, nullptr) {
    }
    Output(std::string name, const ImageSize& size, ImageFormat format)
        : AnyPort(detail::PortKind::output, std::move(name), ElementType::of<T>(), size, format) {}
    Output(std::string name, Count count, const T& initial)
        : AnyPort(detail::PortKind::output, std::move(name), ElementType::of<T>(), count,
                  &initial) {}
};

}  // namespace yoke
