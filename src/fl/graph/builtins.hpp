#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fl/language/checks.hpp"

namespace yoke::fl::detail {

/// One form of a built-in kernel.
struct Builtin {
    enum class Kind : std::uint8_t {
        copy,           ///< Of its buffer.
        constant,       ///< A formula of its numbers,
        table,          ///< and of the active byte,
        operand_table,  ///< or of its one buffer's byte.
        element,        ///< An expression, which gives a byte.
        gather,  ///< A call with more arguments, which reads its buffer or else the active one.
        blur,
    };
    /// Of a byte and the first two numbers.
    using Formula = std::function<std::uint32_t(std::uint32_t, float, float)>;

    Kind kind = Kind::element;
    std::vector<Slot> slots{};
    /// OpenCL C in which $p is the active byte, $0 to $9 the arguments, $c the channel, and $k the
    /// enabled channels before it. It may use the pixel's x, y, u, v and i, and the size w and h.
    /// For a gather it is "name:arguments", and for a blur the axes.
    std::string text{};
    Formula formula{};
    std::optional<Dialect> dialect{};  ///< If the other has a form with as many arguments.

    [[nodiscard]] bool mentions(std::string_view placeholder) const {
        return text.find(placeholder) != std::string::npos;
    }
};

using Builtins = std::multimap<std::string, Builtin, std::less<>>;
[[nodiscard]] const Builtins& builtins();

/// What `rnd` and `urnd` do. Its one argument is the stream's key.
[[nodiscard]] const Builtin& random_fill(bool is_grey);

}  // namespace yoke::fl::detail
