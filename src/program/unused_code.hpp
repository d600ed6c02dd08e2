#pragma once

#include <string>
#include <string_view>

#include "program/parsed_text.hpp"

namespace yoke::detail {

/// The text with a prototype in place of each function that the kernel cannot reach, so that a
/// driver compiles no other kernel. With no kernel, only what the code outside functions
/// reaches is left. Line numbers are kept.
[[nodiscard]] std::string without_unused_code(const ParsedText& text, std::string_view kernel = {});

}  // namespace yoke::detail
