#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "program/parsed_text.hpp"
#include "program/range_prelude.hpp"

namespace yoke::detail {

/// False where add_range_parameters() is bound to fail, as when the kernel is still in a macro.
[[nodiscard]] bool may_take_range_parameters(const ParsedText& text, std::string_view kernel);

/// Gives the kernel, and each function that leads to one of their built-ins, the parameters as its
/// last ones, and passes them in each call. If it has missed a function or a call, the text does
/// not compile. Gives nothing if the program could notice the change.
[[nodiscard]] std::optional<std::string> add_range_parameters(const ParsedText& text,
                                                              std::string_view kernel,
                                                              const RangeParameters& parameters);

}  // namespace yoke::detail
