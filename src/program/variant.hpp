#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "plan/grid.hpp"

namespace yoke::detail {

/// Where a kernel reads the size and the offset of the whole range, best first.
enum class RangeSource : std::uint8_t {
    driver,            ///< The command is the whole range, or the kernel never asks.
    arguments,         ///< Hidden parameters, which the kernel hands on to its helpers.
    spare_dimensions,  ///< The offsets of dimensions that the range does not have.
    constants,         ///< The text, so that each new value takes a build.
};

/// Makes some parameters of a kernel take packed buffers, in a text with no macros of its own. That
/// takes a compiler's syntax tree, so the analyser does it. It throws BuildError.
using PackingRewrite =
    std::function<std::string(std::string_view text, std::string_view flags,
                              std::string_view kernel, std::uint64_t parameters)>;

/// How a kernel is changed to run part of a launch. It is the key to a build. The default is no
/// change, and a field that makes no difference to the text is zero.
struct Variant {
    RangeSource range = RangeSource::driver;
    bool has_size = false;       ///< Whether the source gives the range's size.
    bool has_offset = false;     ///< The same, of its offset.
    bool rebased = false;        ///< See rebase_pointers().
    bool image_windows = false;  ///< See add_image_windows().
    std::uint8_t dimensions = 0;
    std::uint8_t spare_bits = 0;   ///< Of each value in a spare dimension.
    std::uint8_t window_bits = 0;  ///< LargeOffsets::low_bits, if it runs in windows.
    std::uint64_t packed = 0;      ///< A bit for each parameter that takes a packed buffer.
    Sizes size{};                  ///< For constants.
    Sizes offset{};

    /// The values that spare dimensions carry: the sizes, if it has them, and then the offsets.
    [[nodiscard]] std::size_t spare_values() const {
        return (has_size ? dimensions : 0U) + (has_offset ? dimensions : 0U);
    }

    struct SpareField {
        std::size_t dimension = 0;
        std::size_t shift = 0;
    };
    /// Where one of those lies.
    [[nodiscard]] SpareField spare_field(std::size_t value) const {
        const std::size_t spares = 3U - dimensions;
        return {dimensions + value % spares, value / spares * spare_bits};
    }

    friend bool operator==(const Variant&, const Variant&) = default;
};

}  // namespace yoke::detail
