#pragma once

#include <string>
#include <string_view>

namespace yoke::detail {

/// The same program, with each call of one of its macros replaced, and without the definitions that
/// are then unused. Line numbers are kept. A call stays as it is written unless every compiler is
/// sure to read its replacement the same. So does all of a text that has conditionals, pushes
/// macros, or takes too much work.
[[nodiscard]] std::string expand_macros(std::string_view text);

}  // namespace yoke::detail
