#include "pixel_choice.hpp"

namespace yoke::cli {

io::PixelFormat widest_format(ElementType type, io::PixelFormat stored) {
    return {type.width == 2 && stored.channels == 2 ? 2U : 4U,
            type.scalar == Scalar::u16 ? stored.bits : 8U};
}

io::PixelFormat format_for_reach(const Picture& widest, io::PixelFormat stored,
                                 ArgumentReach reach) {
    const io::PixelFormat rgba = widest.format;
    const io::PixelFormat grey{1, rgba.bits};
    const io::PixelFormat own{stored.channels, rgba.bits};
    if (stored.is_grey() && reach.end <= widest.size.bytes(grey)) return grey;
    const std::uint64_t own_bytes = widest.size.bytes(own);
    if (rgba.bits == 16) return reach.step == rgba.bytes() && reach.end > own_bytes ? rgba : own;

    // A launch over a part of an RGBA image stays within these bytes too.
    const bool fits = reach.end <= own_bytes && reach.step != rgba.bytes();
    return fits && (reach.step == own.bytes() || reach.end > own_bytes - own.bytes()) ? own : rgba;
}

bool seems_to_expect_fewer(const Picture& given, ArgumentReach reach) {
    const io::PixelFormat rgb{3, given.format.bits};
    return given.format.channels == 4 && reach.end <= given.size.bytes(rgb) &&
           reach.step % given.format.bytes() != 0;
}

}  // namespace yoke::cli
