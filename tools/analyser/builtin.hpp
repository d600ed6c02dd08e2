#pragma once

#include <optional>
#include <string_view>

#include <yoke/element.hpp>

namespace yoke::analyser {

/// What the mangled name of an OpenCL built-in tells.
struct Builtin {
    std::string_view name;
    /// The first parameter's type, or the type that it points to.
    ElementType type;

    [[nodiscard]] bool is_integer() const;
    [[nodiscard]] bool is_signed() const;
};

/// Gives nothing for a symbol that is not mangled. The result refers to `symbol`.
[[nodiscard]] std::optional<Builtin> demangle(std::string_view symbol);

/// Each takes its part off the front of `text`, if it is there.
bool take(std::string_view& text, std::string_view prefix);
std::optional<unsigned> take_number(std::string_view& text);

}  // namespace yoke::analyser
