#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "fl/language/program.hpp"

namespace yoke::fl::detail {

/// A program's arrays, or its textures with `in` first.
[[nodiscard]] std::vector<std::string> names_of(const Program& program, Define::Kind kind);

/// Throws ArgumentError, with the nearest name, unless that is one of those.
void require_buffer(const Program& program, Define::Kind kind, std::string_view name);

}  // namespace yoke::fl::detail
