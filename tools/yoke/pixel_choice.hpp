#pragma once

#include <yoke/element.hpp>
#include <yoke/reach.hpp>

#include "io/image_size.hpp"

namespace yoke::cli {

/// An image, as it lies in memory.
struct Picture {
    io::ImageSize size;
    io::PixelFormat format;

    [[nodiscard]] std::uint64_t bytes() const { return size.bytes(format); }

    friend bool operator==(const Picture&, const Picture&) = default;
};

/// The most that a pointer to `type` gets of a picture that is stored so.
[[nodiscard]] io::PixelFormat widest_format(ElementType type, io::PixelFormat stored);

/// What a pointer to a scalar gets, since its type does not say how many channels a pixel has.
/// `reach` is the launch's into `widest`.
[[nodiscard]] io::PixelFormat format_for_reach(const Picture& widest, io::PixelFormat stored,
                                               ArgumentReach reach);

/// Whether a launch that gets RGBA seems to expect fewer channels.
[[nodiscard]] bool seems_to_expect_fewer(const Picture& given, ArgumentReach reach);

}  // namespace yoke::cli
