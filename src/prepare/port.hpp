#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include <yoke/argument.hpp>

#include "plan/image_shape.hpp"

namespace yoke::detail {

/// What an Input, InputValue, Link or Output is a handle to, or a round_counter().
struct Port {
    using Kind = PortKind;

    Kind kind;
    std::string name;
    ElementType type;
    std::uint64_t count = 1;         ///< Of elements. For a round counter, its period or 0.
    Bytes initial{};                 ///< Of each element of a link or an output; empty if none.
    std::optional<Argument> preset;  ///< Of a value, until an item sets it.
    std::optional<ImageShape> image{};

    [[nodiscard]] bool is_pushed() const { return kind == Kind::input || kind == Kind::value; }
};

/// Such as "input 'frame'".
inline std::string describe(const Port& port) {
    if (port.kind == Port::Kind::round) return "round_counter()";
    constexpr std::array kinds{"input", "input value", "link", "output"};
    return std::string(kinds[static_cast<std::size_t>(port.kind)]) + " '" + port.name + "'";
}

}  // namespace yoke::detail
